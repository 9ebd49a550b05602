package route

import (
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// newModel returns a model of AWS, and a provider block that leads to it.
func newModel(t *testing.T) (model *awsmodel.Model, providerBlock string) {
	model = awsmodel.Start(awsmodel.Options{AnyName: true})
	t.Cleanup(model.Close)
	return model, `provider "aws" {` + model.Arguments(awsmodel.Region) + "}\n"
}

const stepVariable = "variable \"step\" { default = 1 }\n"

func scheduleModule(t *testing.T) string {
	return gitModule(t, "schedule", providerCase(t, "schedule/testdata/recurrence-change.tf"), "step = var.step")
}

func expectNextRun(t *testing.T, model *awsmodel.Model, want string) {
	t.Helper()
	if action, _ := model.Action("group", "action"); action.StartTime.Format("Monday 15:04") != want {
		t.Errorf("the next run is at %s, want %s", action.StartTime, want)
	}
}

// Version 4.8.0 has the legacy SDK's private state, no region, no identity, and no plan_destroy.
func TestCaseScheduleInAGitModuleIsCuredUnderVersion4(t *testing.T) {
	model, providerBlock := newModel(t)
	plain, routed := newModule(t, tools.OldAWSProvider, `route "aws_autoscaling_schedule" {}`, providerBlock+stepVariable+scheduleModule(t))
	plain.Apply()
	routed.ExpectEmptyPlan()
	routed.Apply("-var=step=2")
	expectNextRun(t, model, "Saturday 08:00")
	plain.ExpectEmptyPlan("-var=step=2")
	routed.Apply("-var=step=2", "-destroy")
	if _, exists := model.Action("group", "action"); exists {
		t.Error("the destroy left the action")
	}
}

func TestRemovingOneOfTwoRoutedResourcesDeletesNothingUnderVersion4(t *testing.T) {
	model, providerBlock := newModel(t)
	schedule := providerCase(t, "schedule/testdata/recurrence-change.tf")
	otherAlias := strings.Replace(providerBlock, "{", "{\n  alias = \"other\"", 1)
	plain, routed := newModule(t, tools.OldAWSProvider, `route "aws_autoscaling_schedule" {}`, providerBlock+otherAlias+schedule)
	routed.Apply()
	for _, alias := range []string{"", "other"} {
		awstest.DuplicateInState(t, plain, alias)
		clitest.ExpectText(t, routed.Fail("apply", "-auto-approve"), "destroys one resource", "terraform state rm")
		plain.Run("state", "rm", "aws_autoscaling_schedule.y")
	}
	if _, exists := model.Action("group", "action"); !exists {
		t.Error("the action was deleted")
	}
}

func TestAnUnroutedTypeIsStillDestroyedUnderVersion4(t *testing.T) {
	_, providerBlock := newModel(t)
	plain, routed := newModule(t, tools.OldAWSProvider, `route "aws_autoscaling_schedule" {}`, providerBlock)
	plain.Write(cli.StateFile, `{"version": 4, "serial": 1, "lineage": "test", "resources": [{
		"mode": "managed", "type": "aws_s3_bucket_lifecycle_configuration", "name": "x", "provider": "provider[\"registry.terraform.io/hashicorp/aws\"]",
		"instances": [{"attributes": {"id": "bucket", "bucket": "bucket"}}]}]}`)
	clitest.ExpectText(t, routed.Apply("-refresh=false"), "1 destroyed")
}

func TestWhatVersion4CannotRouteIsRefused(t *testing.T) {
	model, providerBlock := newModel(t)
	plain, routed := newModule(t, tools.OldAWSProvider, "\n"+`route "aws_*" {}`, providerBlock+providerCase(t, "schedule/testdata/recurrence-change.tf"))
	expectMistake(t, routed, "asplanned.hcl:2",
		"aws_s3_bucket_lifecycle_configuration cannot be routed under hashicorp/aws 4.8.0", "Upgrade", "asplanned adopt")
	if requests := model.Requests(); len(requests) > 0 {
		t.Errorf("the refusal came after %v", requests)
	}

	plain.Write("asplanned.hcl", `route "aws_autoscaling_schedule" {}`)
	plain.Write("import.tf", "import {\n  to = aws_autoscaling_schedule.x\n  id = \"group/action@eu-west-1\"\n}\n")
	clitest.ExpectText(t, routed.Fail("plan"), "an import ID cannot name one")

	plain.Write("import.tf", "")
	plain.Write("main_override.tf", strings.Replace(providerBlock, "{", "{\n  shared_credentials_file = \"other\"", 1))
	clitest.ExpectText(t, routed.Fail("apply", "-auto-approve"), "sets shared_credentials_file, which our provider does not honour")
	if writes := model.Writes(); len(writes) > 0 {
		t.Errorf("the refusal came after %v", writes)
	}
}
