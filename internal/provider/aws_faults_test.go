package provider_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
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

	for code, cause := range map[string]string{
		"AccessDenied": "Access was denied", "ExpiredToken": "The credentials have expired", "ValidationError": "injected fault",
	} {
		b.Model.Inject(awsmodel.Fault{Operation: awsmodel.DescribeActions, Status: 400, Code: code})
		b.Model.Inject(awsmodel.Fault{Operation: awsmodel.GetLifecycle, Status: 400, Code: code})
		expectRefusal(usual, append(both, cause)...)
	}
	expectRefusal(usual+`assume_role { role_arn = "arn:aws:iam::999999999999:role/other" }`,
		"the action is in account 123456789012, but the credentials belong to 999999999999", "Access was denied")

	const unchecked = "skip_credentials_validation = true\nskip_requesting_account_id = true\n"
	var status atomic.Int32
	otherService := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/xml")
		w.WriteHeader(int(status.Load()))
		if r.Method == http.MethodGet { // as a store does that cannot find the bucket's name in the host's
			fmt.Fprint(w, "<ListAllMyBucketsResult></ListAllMyBucketsResult>")
		}
	}))
	elsewhere := strings.ReplaceAll(usual, b.Model.URL, otherService.URL)
	status.Store(http.StatusNotFound)
	expectRefusal(elsewhere+unchecked, both...)
	status.Store(http.StatusOK)
	expectRefusal(elsewhere+unchecked, append(both, "did not answer as the service does")...)
	otherService.Close()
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
	if text := b.Fail("plan").Text(); strings.Count(text, "This resource is in us-east-1") != 4 {
		t.Errorf("want the error for all four resources, got: %s", text)
	}
	// The remedy that the error offers.
	b.Write("main.tf", strings.ReplaceAll(officialConfig(t, "st51000"), "\" {\n", "\" {\nregion = \"us-east-1\"\n"))
	b.ExpectEmptyPlan()
}

func TestAnActionOfTheSameNameInAnotherAccountIsLeftAlone(t *testing.T) {
	t.Parallel()
	b := officialBed(t, "st6460", false)
	b.OpenOfficialState(strings.ReplaceAll(clitest.ReadFile(t, "testdata/aws/state-6.46.0.tfstate"), ":123456789012:", ":999999999999:"))
	const refusal = "the action is in account 999999999999"
	b.ExpectNoWrite(func() {
		// One action is changed and one is replaced.
		b.Write("main.tf", strings.NewReplacer("= 4", "= 5", `"o"`, `"renamed"`).Replace(officialConfig(t, "st6460")))
		clitest.ExpectText(t, b.Fail("apply", "-auto-approve", "-refresh=false"), refusal, "Cannot update", "Cannot delete")
		b.Connect(b.Model.Arguments(awsmodel.Region) + "skip_credentials_validation = true\nskip_requesting_account_id = true")
		clitest.ExpectText(t, b.Fail("plan"), refusal)
	})
}

func TestAForbiddenAccountFailsThePlanOfACreate(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{})
	b.Connect(b.Model.Arguments(awsmodel.Region) + `allowed_account_ids = ["999999999999"]`)
	b.Write("main.tf", bothResources(""))
	clitest.ExpectText(t, b.Fail("plan"), "not in allowed_account_ids")
}

func TestACreateThatEndsInAServerErrorIsRecorded(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{})
	b.Connect(b.Model.Arguments(awsmodel.Region) + "max_retries = 1")
	for _, operation := range []string{awsmodel.PutAction, awsmodel.PutLifecycle} {
		b.Model.Inject(awsmodel.Fault{Operation: operation, Status: 504, Code: "GatewayTimeout", TakesEffect: true})
	}
	b.Write("main.tf", bothResources(""))
	b.FailApply("GatewayTimeout")
	b.ExpectResources(scheduleX, lifecycleX)
}

func TestACreateIsRecordedIfAnyAttemptMayHaveArrived(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{})
	for _, operation := range []string{awsmodel.PutAction, awsmodel.PutLifecycle} {
		b.Model.Inject(awsmodel.Fault{Operation: operation, Times: 1, Status: 504, Code: "GatewayTimeout", TakesEffect: true})
		b.Model.Inject(awsmodel.Fault{Operation: operation, Status: 403, Code: "AccessDenied"})
	}
	b.Write("main.tf", bothResources(""))
	b.FailApply("Access was denied")
	b.ExpectResources(scheduleX, lifecycleX)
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
