package provider_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
	"terraform.local/asplanned/internal/testbed/clitest"
)

const (
	scheduleX  = "aws_autoscaling_schedule.x"
	lifecycleX = "aws_s3_bucket_lifecycle_configuration.x"
)

// bothResources returns one of each, with one more argument.
func bothResources(argument string) string {
	return `
resource "aws_autoscaling_schedule" "x" {
  autoscaling_group_name = "group"
  scheduled_action_name  = "action"
  recurrence             = "0 10 * * SAT"
  desired_capacity       = 2
  ` + argument + `
}

resource "aws_s3_bucket_lifecycle_configuration" "x" {
  bucket = "bucket"
  ` + argument + `
  rule {
    id     = "r"
    status = "Enabled"
    expiration { days = 30 }
  }
}
`
}

func TestNoFaultOfTheConnectionPassesAsADeletion(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{})
	b.Converge(bothResources(""))
	usual := b.Model.Arguments(awsmodel.Region)
	expectRefusal := func(arguments string, phrases ...string) {
		t.Helper()
		b.Connect(arguments)
		clitest.ExpectText(t, b.Fail("apply", "-refresh-only", "-auto-approve"), phrases...)
		b.ExpectResources(scheduleX, lifecycleX)
		b.Model.ClearFaults()
	}
	both := []string{"Cannot read the scheduled action", "Cannot read the lifecycle rules"}

	for code, cause := range map[string]string{"AccessDenied": "Access was denied", "ExpiredToken": "The credentials have expired", "ValidationError": "injected fault"} {
		b.Model.Inject(awsmodel.Fault{Operation: awsmodel.DescribeActions, Status: 400, Code: code})
		b.Model.Inject(awsmodel.Fault{Operation: awsmodel.GetLifecycle, Status: 400, Code: code})
		expectRefusal(usual, append(both, cause)...)
	}
	expectRefusal(usual+`assume_role { role_arn = "arn:aws:iam::999999999999:role/other" }`,
		"the action is in account 123456789012, but the credentials belong to 999999999999", "Access was denied")

	const unchecked = "skip_credentials_validation = true\nskip_requesting_account_id = true\n"
	stranger := httptest.NewServer(http.NotFoundHandler())
	elsewhere := strings.ReplaceAll(usual, b.Model.URL, stranger.URL)
	expectRefusal(elsewhere+unchecked, both...)
	stranger.Close()
	expectRefusal(elsewhere+unchecked, append(both, "The endpoint could not be reached")...)
}

func TestAResourceStaysInItsRegion(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{})
	b.Converge(bothResources(""))
	b.Connect(b.Model.Arguments("eu-west-1"))
	if text := b.Fail("plan").Text(); strings.Count(text, "This resource is in us-east-1, but the provider's region is eu-west-1") != 2 {
		t.Errorf("want the error for both resources, got: %s", text)
	}
	b.Write("main.tf", bothResources(`region = "us-east-1"`))
	b.ExpectEmptyPlan()

	b.Write("main.tf", bothResources(`region = "eu-west-1"`))
	b.ExpectPlan(map[string]string{scheduleX: "delete,create", lifecycleX: "delete,create"})
	b.FailApply("The bucket is in another region", "Group group not found")
	b.Model.AddBucket("bucket", "eu-west-1")
	b.Model.AddGroup("group", "eu-west-1")
	b.Connect(b.Model.Arguments(awsmodel.Region))
	b.Converge(bothResources(`region = "eu-west-1"`))
}

func TestAStateWithNoRegionIsNotLookedForInTheWrongOne(t *testing.T) {
	t.Parallel()
	b := officialBed(t, "st51000", false)
	b.Connect(b.Model.Arguments("eu-west-1"))
	b.OpenOfficialState(clitest.ReadFile(t, "testdata/aws/state-5.100.0.tfstate"))
	clitest.ExpectText(t, b.Fail("plan"), "This resource is in us-east-1", "The bucket is in another region")
}

func TestAnAWSBlockThatIsUnknownAtPlanIsUsedOnlyOnceKnown(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{})
	b.Connect(strings.Replace(b.Model.Arguments(awsmodel.Region), `"us-east-1"`, "terraform_data.later.output.region", 1) +
		"default_tags { tags = { at = timestamp() } }")
	later := func(run string) string {
		return `resource "terraform_data" "later" { input = { run = ` + run + `, region = "us-east-1" } }`
	}
	b.Converge(bothResources("") + later("1"))
	if result := b.ExpectEmptyPlan(); strings.Contains(result.Text(), "Not refreshed") {
		t.Errorf("an unknown default tag held up the refresh:\n%s", result.Output())
	}

	changed := strings.NewReplacer("= 2", "= 3", "= 30", "= 60").Replace(bothResources("")) + later("2")
	b.Write("main.tf", changed)
	calls := len(b.Model.Requests())
	plan := b.ExpectPlan(map[string]string{scheduleX: "update", lifecycleX: "update", "terraform_data.later": "update"})
	clitest.ExpectText(t, plan.Result, "Not refreshed")
	if extra := b.Model.Requests()[calls:]; len(extra) > 0 {
		t.Errorf("called %s on a guess", extra[0].Operation)
	}
	b.Converge(changed)
}

func TestAnUnusedAWSBlockOpensNoConnection(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{})
	b.Connect(b.Model.Arguments(awsmodel.Region) + `profile = "missing"`)
	b.Converge(`resource "time_static" "x" { provider = aws }`)
	if requests := b.Model.Requests(); len(requests) > 0 {
		t.Errorf("called %s", requests[0].Operation)
	}
}
