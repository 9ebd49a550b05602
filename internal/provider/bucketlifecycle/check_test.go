package bucketlifecycle_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

// A faultyRule is a rule's content, and the one diagnostic that it must get.
type faultyRule struct{ summary, content string }

func glacier(timing ...string) string {
	return block("transition", append(timing, `storage_class = "GLACIER"`)...)
}

func oldVersionsTo(class string, days int) string {
	return block("noncurrent_version_transition", fmt.Sprintf("storage_class = %q", class), fmt.Sprint("noncurrent_days = ", days))
}

const (
	tagged   = "filter {\ntag {\nkey = \"k\"\nvalue = \"v\"\n}\n}\n"
	midnight = `date = "2040-01-01T00:00:00Z"`
	oneDay   = "\nexpiration { days = 1 }\n"
)

// expectDiagnostics takes a run with -json of rules named r0, r1 and so on.
func expectDiagnostics(t *testing.T, result cli.Result, severity string, rules []faultyRule) {
	t.Helper()
	found := map[string][]string{}
	for line := range strings.Lines(result.Stdout) {
		var message struct {
			Diagnostic struct{ Severity, Summary, Detail string }
		}
		if err := json.Unmarshal([]byte(line), &message); err != nil {
			t.Fatal(err)
		}
		if d := message.Diagnostic; strings.HasPrefix(d.Detail, "Rule ") {
			id := strings.Fields(d.Detail)[1]
			found[id] = append(found[id], d.Severity+": "+d.Summary)
		}
	}
	for i, r := range rules {
		if got := found[fmt.Sprintf(`"r%d"`, i)]; len(got) != 1 || got[0] != severity+": "+r.summary {
			t.Errorf("got %q, want the %s %q for:\n%s", got, severity, r.summary, r.content)
		}
	}
}

// oneEach gives each rule a resource of its own.
func oneEach(bucket string, rules []faultyRule) string {
	var config string
	for i, r := range rules {
		config += block(fmt.Sprintf(`resource "aws_s3_bucket_lifecycle_configuration" "x%d"`, i),
			fmt.Sprintf("bucket = %q", bucket), rule(fmt.Sprint("r", i), r.content))
	}
	return config
}

func TestValuesThatAreWrongByThemselvesAreRefused(t *testing.T) {
	t.Parallel()
	rules := []faultyRule{
		{"Too many filter blocks", "filter {}\nfilter {}" + oneDay},
		{"Too many and blocks", block("filter", "and {}", "and {}") + oneDay},
		{"Too many expiration blocks", oneDay + oneDay},
		{"Number out of range", expireAfter(-1)},
		{"Number out of range", "filter { object_size_less_than = 0 }" + oneDay},
		{"Number out of range", block("filter", "and { object_size_greater_than = -1 }") + oneDay},
		{"Number out of range", "noncurrent_version_expiration { noncurrent_days = 0 }"},
		{"Number out of range", block("noncurrent_version_expiration", "noncurrent_days = 1", "newer_noncurrent_versions = 0")},
		{"Number out of range", "abort_incomplete_multipart_upload { days_after_initiation = 0 }"},
		{"Number out of range", glacier("days = -1")},
		{"Number out of range", "expiration { days = 4294967297 }"},
		{"Number out of range", "expiration { days = 365.25 }"},
		{"Number out of range", block("noncurrent_version_transition", "noncurrent_days = 0.5", `storage_class = "GLACIER"`)},
		{"Number out of range", "filter { object_size_greater_than = 1e30 }" + oneDay},
		{"Invalid date", `expiration { date = "2040-01-01" }`},
		{"Date is not at midnight UTC", glacier(`date = "2040-01-01T00:00:00+01:00"`)},
		{"Invalid storage class", `transition { storage_class = "STANDARD" }`},
	}
	b := newBed(t)
	b.Write("main.tf", oneEach("bucket", rules))
	expectDiagnostics(t, b.Fail("plan", "-json"), "error", rules)

	b.Write("main.tf", block(`resource "aws_s3_bucket_lifecycle_configuration" "empty"`,
		`bucket = "arn:aws:s3:::bucket"`, `expected_bucket_owner = "me"`, `transition_default_minimum_object_size = "128K"`)+
		configuration(block("rule", `id = ""`, `status = "enabled"`, oneDay)))
	clitest.ExpectText(t, b.Fail("validate"), "Invalid bucket name", "Invalid account id", "Invalid minimum object size", "Wrong number of rules",
		"Rule number 1 needs an id", `has the status "enabled"`)
}

func TestCombinationsThatS3RefusesFailAtPlan(t *testing.T) {
	t.Parallel()
	rules := []faultyRule{
		{"Rule has no action", "filter {}"},
		{"Rule has both prefix and filter", "prefix = \"a\"\n" + tagged + oneDay},
		{"Filter has several predicates", block("filter", `prefix = "a"`, "object_size_less_than = 9") + oneDay},
		{"Filter has several predicates", block("filter", `prefix = "a"`, `and { tags = { k = "v" } }`) + oneDay},
		{"No object can match the sizes", block("filter", block("and", "object_size_greater_than = 9", "object_size_less_than = 9")) + oneDay},
		{"Tag has no key", block("filter", `and { tags = { "" = "v" } }`) + oneDay},
		{"Expiration sets both days and a date", block("expiration", "days = 1", midnight)},
		{"Expiration sets both a time and the delete marker", block("expiration", midnight, "expired_object_delete_marker = true")},
		{"Delete markers have no tags or size", tagged + "expiration { expired_object_delete_marker = true }"},
		{"Uploads have no tags or size", "filter { object_size_greater_than = 0 }\n" + abort},
		{"Transition sets both days and a date", glacier("days = 1", midnight)},
		{"Rule mixes dates and days", glacier(midnight) + oneDay},
		{"Storage class used twice", glacier("days = 1") + glacier("days = 2")},
		{"Newer versions need a filter", "prefix = \"a\"\n" + block("noncurrent_version_expiration", "noncurrent_days = 1", "newer_noncurrent_versions = 1")},
		{"Rules mix prefix and filter", "prefix = \"a\"" + oneDay + "}\nrule {\nid = \"modern\"\nstatus = \"Enabled\"" + oneDay},
		{"Duplicate rule id", oneDay + "}\nrule {\nid = \"r15\"\nstatus = \"Disabled\"" + oneDay},
	}
	b := newBed(t)
	b.Write("main.tf", oneEach("bucket", rules))
	expectDiagnostics(t, b.Fail("plan", "-json"), "error", rules)

	const unavailable = "Not available on a directory bucket"
	rules = []faultyRule{
		{unavailable, tagged + oneDay}, {unavailable, glacier()}, {unavailable, "noncurrent_version_expiration { noncurrent_days = 1 }"},
		{unavailable, block("expiration", midnight)},
	}
	b.Write("main.tf", oneEach("fast--use1-az4--x-s3", rules)+
		strings.Replace(configuration(`expected_bucket_owner = "123456789012"`, logs(30)), `"bucket"`, `"owned--use1-az4--x-s3"`, 1))
	result := b.Fail("plan", "-json")
	expectDiagnostics(t, result, "error", rules)
	clitest.ExpectText(t, result, "Remove expected_bucket_owner")
}

func TestWhatTheSourcesDisagreeOnIsAWarning(t *testing.T) {
	t.Parallel()
	rules := []faultyRule{
		{"S3 may refuse a move to infrequent access within 30 days", block("transition", "days = 29", `storage_class = "STANDARD_IA"`)},
		{"S3 may refuse more than 100 newer versions", block("noncurrent_version_expiration", "noncurrent_days = 1", "newer_noncurrent_versions = 101")},
		{"S3 may refuse an empty expiration here", tagged + "expiration {}"},
		{"Objects expire before they move", glacier("days = 1") + oneDay},
		{"Objects expire before they move", "noncurrent_version_expiration { noncurrent_days = 5 }\n" + oldVersionsTo("GLACIER", 5)},
		{"Transitions are out of order", glacier("days = 40") + block("transition", "days = 50", `storage_class = "STANDARD_IA"`)},
		{"Transitions are out of order", glacier(midnight) + block("transition", midnight, `storage_class = "DEEP_ARCHIVE"`)},
		{"Transitions are out of order", oldVersionsTo("DEEP_ARCHIVE", 5) + oldVersionsTo("GLACIER_IR", 200)},
	}
	b := newBed(t)
	b.Write("main.tf", oneEach("bucket", rules))
	expectDiagnostics(t, b.Run("plan", "-json"), "warning", rules)
}
