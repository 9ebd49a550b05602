package provider_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

// officialConfig is the configuration behind the official states. Its bucket
// and its group have one name.
func officialConfig(t *testing.T, name string) string {
	return strings.ReplaceAll(clitest.ReadFile(t, "testdata/aws/main.tf"), "BUCKET", name)
}

// officialBed holds what the official provider sent for officialConfig, on the
// day that it wrote the states. Version 4.8.0 differs in the empty filters, and
// in leaving out the size of 0.
func officialBed(t *testing.T, name string, old bool) *awstest.Bed {
	b := awstest.NewAt(t, "2026-12-25T00:00:00Z", awsmodel.Options{})
	emptyBlock, noBlock, zero := "<Prefix></Prefix>", "", "<ObjectSizeGreaterThan>0</ObjectSizeGreaterThan>"
	if old {
		emptyBlock, noBlock, zero = noBlock, emptyBlock, ""
	}
	const (
		enabled = "<Status>Enabled</Status>"
		tag     = "<Tag><Key>k</Key><Value>v</Value></Tag>"
		nine    = "<Expiration><Days>9</Days></Expiration>"
		glacier = "<StorageClass>GLACIER</StorageClass>"
	)
	b.Model.AddBucket(name, awsmodel.Region)
	b.Must(b.Model.SetRules(name,
		"<ID>empty-filter</ID><Filter>"+emptyBlock+"</Filter>"+enabled+"<Expiration><ExpiredObjectDeleteMarker>true</ExpiredObjectDeleteMarker></Expiration>"+
			"<AbortIncompleteMultipartUpload><DaysAfterInitiation>2</DaysAfterInitiation></AbortIncompleteMultipartUpload>",
		"<ID>no-filter</ID><Filter>"+noBlock+"</Filter><Status>Disabled</Status><NoncurrentVersionExpiration><NoncurrentDays>5</NoncurrentDays>"+
			"</NoncurrentVersionExpiration>",
		"<ID>prefix</ID><Filter><Prefix>p/</Prefix></Filter>"+enabled+"<Expiration><Date>2035-01-01T00:00:00Z</Date></Expiration>"+
			"<Transition><Date>2030-01-01T00:00:00Z</Date>"+glacier+"</Transition>",
		"<ID>size</ID><Filter><ObjectSizeGreaterThan>500</ObjectSizeGreaterThan></Filter>"+enabled+"<Transition><Days>0</Days>"+glacier+"</Transition>"+
			"<NoncurrentVersionTransition><NoncurrentDays>3</NoncurrentDays>"+
			"<NewerNoncurrentVersions>2</NewerNoncurrentVersions>"+glacier+"</NoncurrentVersionTransition>",
		"<ID>tag</ID><Filter>"+tag+"</Filter>"+enabled+nine,
		"<ID>and</ID><Filter><And><Prefix>q/</Prefix>"+tag+zero+"</And></Filter>"+enabled+nine,
	))
	b.Model.AddBucket(name+"-v1", awsmodel.Region)
	b.Must(b.Model.SetRules(name+"-v1", "<ID>old</ID><Prefix>p/</Prefix>"+enabled+nine))
	b.Model.AddGroup(name, awsmodel.Region)
	b.Must(b.Model.SetAction(name, "r", map[string]string{"Recurrence": "0 10 * * SAT", "MaxSize": "4", "DesiredCapacity": "0"}))
	b.Must(b.Model.SetAction(name, "o", map[string]string{"StartTime": "2030-01-01T00:00:00Z", "MinSize": "0", "MaxSize": "0", "DesiredCapacity": "0"}))
	b.Write("main.tf", officialConfig(t, name))
	return b
}

func TestCaseOfficialAWSStatesPlanNoChange(t *testing.T) {
	t.Parallel()
	for version, name := range map[string]string{"4.8.0": "st480", "5.100.0": "st51000", "6.46.0": "st6460", "6.46.0-with-identity": "st6460"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			b := officialBed(t, name, version == "4.8.0")
			b.OpenOfficialState(clitest.ReadFile(t, "testdata/aws/state-"+version+".tfstate"))
			b.ExpectNoWrite(func() {
				b.ExpectEmptyPlan("-refresh=false")
				b.ExpectEmptyPlan()
				b.Apply()
			})
			for _, address := range []string{"aws_autoscaling_schedule.once", "aws_s3_bucket_lifecycle_configuration.all"} {
				b.ExpectAttributes(address, map[string]string{"region": awsmodel.Region})
			}
		})
	}
}

func TestTheFirstWriteDropsTheSizeThatTheOfficialProviderInvented(t *testing.T) {
	t.Parallel()
	b := officialBed(t, "st6460", false)
	b.OpenOfficialState(clitest.ReadFile(t, "testdata/aws/state-6.46.0.tfstate"))
	withDays := func(run, days int) string {
		return strings.Replace(officialConfig(t, "st6460"), "noncurrent_days = 5", "noncurrent_days = terraform_data.later.output[1]", 1) +
			fmt.Sprintf(`resource "terraform_data" "later" { input = [%d, %d] }`, run, days)
	}
	b.ExpectNoWrite(func() { b.Converge(withDays(1, 5)) })
	b.Converge(withDays(2, 6))
	if sent := b.LastWrite().Body; strings.Contains(sent, "<ObjectSizeGreaterThan>0<") || !strings.Contains(sent, "<NoncurrentDays>6<") {
		t.Errorf("sent %s", sent)
	}
}

func TestRulesOlderThanTheMinimumSizeKeepTheirsUntilTheFirstWrite(t *testing.T) {
	t.Parallel()
	b := officialBed(t, "st480", true)
	b.Model.SetMinimumSize("st480", "varies_by_storage_class")
	b.OpenOfficialState(clitest.ReadFile(t, "testdata/aws/state-4.8.0.tfstate"))
	b.ExpectNoWrite(func() { b.Converge(officialConfig(t, "st480")) })
	clitest.ExpectText(t, b.Converge(strings.Replace(officialConfig(t, "st480"), "noncurrent_days = 5", "noncurrent_days = 6", 1)),
		`+ transition_default_minimum_object_size = "all_storage_classes_128K"`)
}

func TestAnAdoptedStartStaysAsWrittenOnceItHasPassed(t *testing.T) {
	t.Parallel()
	b := officialBed(t, "st6460", false)
	b.OpenOfficialState(clitest.ReadFile(t, "testdata/aws/state-6.46.0.tfstate"))
	b.Clock.Advance(4 * 365 * 24 * time.Hour) // past the one-off too
	const written = "2026-12-26T10:00:00Z"
	b.ExpectNoWrite(func() {
		b.Converge(strings.Replace(officialConfig(t, "st6460"), "max_size", `start_time = "`+written+"\"\nmax_size", 1))
	})
	b.ExpectAttributes("aws_autoscaling_schedule.recurring", map[string]string{"start_time": written})
}

func TestAWSImportsPlanNoChange(t *testing.T) {
	t.Parallel()
	forms := map[string][4]string{"by ID": {`id = "b"`, `id = "b-v1,123456789012@us-east-1"`, `id = "b/r"`, `id = "b/o@us-east-1"`}}
	if awstest.HasIdentity() {
		forms["by identity"] = [4]string{
			`identity = { bucket = "b", account_id = "123456789012" }`, `id = "b-v1,123456789012"`,
			`identity = { autoscaling_group_name = "b", scheduled_action_name = "r" }`,
			`identity = { autoscaling_group_name = "b", scheduled_action_name = "o", region = "us-east-1" }`,
		}
	}
	for name, form := range forms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := officialBed(t, "b", false)
			var imports string
			for i, address := range []string{
				"aws_s3_bucket_lifecycle_configuration.all", "aws_s3_bucket_lifecycle_configuration.legacy",
				"aws_autoscaling_schedule.recurring", "aws_autoscaling_schedule.once",
			} {
				imports += fmt.Sprintf("import {\nto = %s\n%s\n}\n", address, form[i])
			}
			b.Write("import.tf", imports)
			clitest.ExpectText(t, b.Apply(), "4 imported, 0 added, 0 changed, 0 destroyed")
			b.ExpectEmptyPlan()
			if state := strings.Join(strings.Fields(clitest.ReadFile(t, filepath.Join(b.Dir, cli.StateFile))), ""); awstest.HasIdentity() &&
				!strings.Contains(state, `"identity":{"account_id":"123456789012","bucket":"b","region":"us-east-1"}`) {
				t.Errorf("the state lacks the identity: %s", state)
			}
		})
	}
}

func TestBadAWSImportsAreExplained(t *testing.T) {
	t.Parallel()
	b := officialBed(t, "b", false)
	const lifecycle, schedule = "aws_s3_bucket_lifecycle_configuration.all", "aws_autoscaling_schedule.once"
	clitest.ExpectText(t, b.Fail("import", schedule, "o"), "Write GROUP/ACTION")
	clitest.ExpectText(t, b.Fail("import", schedule, "b/missing"), "non-existent")
	clitest.ExpectText(t, b.Fail("import", lifecycle, "b,me"), "Write BUCKET or BUCKET,ACCOUNT_ID")
	clitest.ExpectText(t, b.Fail("import", lifecycle, "b@eu-west-1"), `The bucket is in another region. Set region = "us-east-1"`)
	if awstest.HasIdentity() {
		b.Write("import.tf", "import {\nto = "+lifecycle+"\nidentity = { bucket = \"b\", account_id = \"999999999999\" }\n}")
		clitest.ExpectText(t, b.Fail("plan"), "The identity names account 999999999999")
	}
}

func TestTheAWSSchemasAreTheOfficialOnes(t *testing.T) {
	t.Parallel()
	var official tfjson.ProviderSchema
	b := awstest.New(t, awsmodel.Options{})
	b.Must(json.Unmarshal([]byte(clitest.ReadFile(t, "testdata/aws/schema-6.46.0.json")), &official))
	b.Must(json.Unmarshal([]byte(clitest.ReadFile(t, "testdata/aws/provider-schema-6.46.0.json")), &official.ConfigSchema))
	ours := b.OurSchema()
	awsBlock := &tfjson.Schema{Block: ours.ConfigSchema.Block.NestedBlocks["aws"].Block}
	if diff := cmp.Diff(clitest.Outline(official.ConfigSchema), clitest.Outline(awsBlock)); diff != "" {
		t.Errorf("the aws block (-official +ours):\n%s", diff)
	}
	for _, name := range []string{"aws_autoscaling_schedule", "aws_s3_bucket_lifecycle_configuration"} {
		// The older SDK calls every id optional, and then refuses one that is set.
		official.ResourceSchemas[name].Block.Attributes["id"].Optional = false
		if diff := cmp.Diff(clitest.Outline(official.ResourceSchemas[name]), clitest.Outline(ours.ResourceSchemas[name])); diff != "" {
			t.Errorf("%s (-official +ours):\n%s", name, diff)
		}
		if awstest.HasIdentity() {
			if diff := cmp.Diff(identityOutline(official.ResourceIdentitySchemas[name]), identityOutline(ours.ResourceIdentitySchemas[name])); diff != "" {
				t.Errorf("the identity of %s (-official +ours):\n%s", name, diff)
			}
		}
	}
}

func identityOutline(schema *tfjson.IdentitySchema) []string {
	lines := []string{fmt.Sprint("version ", schema.Version)}
	for name, attribute := range schema.Attributes {
		lines = append(lines, fmt.Sprintf("%s %#v required=%t", name, attribute.IdentityType, attribute.RequiredForImport))
	}
	slices.Sort(lines)
	return lines
}

func TestTheAWSExamplesApply(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{AnyName: true})
	b.Write("provider.tf", cli.Requiring("asplanned")+"provider \"asplanned\" {\nalias = \"aws\"\naws {"+b.Model.Arguments(awsmodel.Region)+"}\n}\n")
	b.Converge(clitest.ReadFile(t, "../../examples/resources/aws_autoscaling_schedule/resource.tf") +
		clitest.ReadFile(t, "../../examples/resources/aws_s3_bucket_lifecycle_configuration/resource.tf"))
	if writes := len(b.Model.Writes()); writes != 3 {
		t.Errorf("wrote %d times, want 3", writes)
	}
}
