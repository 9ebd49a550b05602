package bucketlifecycle_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
	"terraform.local/asplanned/internal/testbed/clitest"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

const address = "aws_s3_bucket_lifecycle_configuration.x"

var (
	create = map[string]string{address: "create"}
	update = map[string]string{address: "update"}
)

func newBed(t *testing.T) *awstest.Bed { return awstest.New(t, awsmodel.Options{}) }

// block returns a block with one argument or inner block on each line.
func block(header string, content ...string) string {
	return header + " {\n" + strings.Join(content, "\n") + "\n}\n"
}

// configuration returns the resource x, on the bucket "bucket".
func configuration(content ...string) string {
	return block(`resource "aws_s3_bucket_lifecycle_configuration" "x"`, append([]string{`bucket = "bucket"`}, content...)...)
}

func rule(id string, content ...string) string {
	return block("rule", append([]string{fmt.Sprintf("id = %q", id), `status = "Enabled"`}, content...)...)
}

func expireAfter(days int) string { return fmt.Sprintf("expiration { days = %d }", days) }

// logs is a plain rule, and logsXML what the server makes of it.
func logs(days int, more ...string) string {
	return rule("logs", append([]string{`filter { prefix = "logs/" }`, expireAfter(days)}, more...)...)
}

func logsXML(days int) string { return ruleXML("logs", "<Prefix>logs/</Prefix>", daysXML(days)) }

func ruleXML(id, filter, actions string) string {
	return "<ID>" + id + "</ID><Filter>" + filter + "</Filter><Status>Enabled</Status>" + actions
}

func daysXML(days int) string { return fmt.Sprintf("<Expiration><Days>%d</Days></Expiration>", days) }

const (
	abort        = "abort_incomplete_multipart_upload { days_after_initiation = 7 }"
	abortXML     = "<AbortIncompleteMultipartUpload><DaysAfterInitiation>7</DaysAfterInitiation></AbortIncompleteMultipartUpload>"
	tagXML       = "<Tag><Key>k</Key><Value>v</Value></Tag>"
	nothingXML   = "<Expiration><ExpiredObjectDeleteMarker>false</ExpiredObjectDeleteMarker></Expiration>"
	shortTimeout = "timeouts {\ncreate = \"1s\"\nupdate = \"1s\"\n}"
)

func expectRules(t *testing.T, b *awstest.Bed, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, b.Model.Rules("bucket")); diff != "" {
		t.Errorf("the server's rules (-want +got):\n%s", diff)
	}
}

// expectDaysInState requires the days of the first rule's expiration in the state.
func expectDaysInState(t *testing.T, b *awstest.Bed, want int) {
	t.Helper()
	first := b.Instance(address).Attributes["rule"].([]any)[0].(map[string]any)
	if got := first["expiration"].([]any)[0].(map[string]any)["days"]; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the state has %v days, want %d", got, want)
	}
}
