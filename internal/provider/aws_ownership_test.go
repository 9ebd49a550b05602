package provider_test

import (
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
	"terraform.local/asplanned/internal/testbed/cli"
)

const (
	twoResources  = "Two resources manage the same object"
	renameWarning = "renamed without a moved block"
)

// named returns bothResources under another name.
func named(name, argument string) string {
	return strings.ReplaceAll(bothResources(argument), `"x"`, `"`+name+`"`)
}

func withOtherValues(config string) string {
	return strings.NewReplacer("= 2", "= 5", "= 30", "= 60").Replace(config)
}

// expectBothServed requires the objects of bothResources, or those of withOtherValues.
func expectBothServed(t *testing.T, b *awstest.Bed, otherValues bool) {
	t.Helper()
	size, days := 2, "<Days>30<"
	if otherValues {
		size, days = 5, "<Days>60<"
	}
	if action, ok := b.Model.Action("group", "action"); !ok || *action.DesiredCapacity != size {
		t.Errorf("the action is %+v, want one of size %d", action, size)
	}
	if rules := b.Model.Rules("bucket"); len(rules) != 1 || !strings.Contains(rules[0], days) {
		t.Errorf("the rules are %q, want one with %s", rules, days)
	}
}

// expectForBoth requires a phrase once for each type.
func expectForBoth(t *testing.T, result cli.Result, phrase string) {
	t.Helper()
	if strings.Count(result.Text(), phrase) != 2 {
		t.Errorf("want %q twice in:\n%s", phrase, result.Output())
	}
}

func slowDeletes(request awsmodel.Request) {
	if strings.HasPrefix(request.Operation, "Delete") {
		time.Sleep(500 * time.Millisecond)
	}
}

func TestCaseARenameWithoutMovedWarnsAndLosesNothing(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{OnRequest: slowDeletes})
	b.Write("main.tf", named("x", ""))
	b.Apply()
	b.Write("main.tf", named("y", ""))
	// Only JSON shows every warning.
	expectForBoth(t, b.Run("plan", "-json", "-out="+cli.SavedPlan), "If this is a rename, add a moved block")
	b.Apply(cli.SavedPlan)
	expectBothServed(t, b, false)

	b.Converge(withOtherValues(named("z", "")))
	expectBothServed(t, b, true)

	moved := "moved {\nfrom = TYPE.z\nto = TYPE.x\n}\n"
	b.Write("main.tf", withOtherValues(named("x", ""))+
		strings.ReplaceAll(moved, "TYPE", scheduleKind.typeName)+strings.ReplaceAll(moved, "TYPE", lifecycleKind.typeName))
	b.ExpectNoWrite(func() {
		if result := b.Apply(); strings.Contains(result.Text(), "Warning") {
			t.Errorf("a rename with moved warns:\n%s", result.Output())
		}
	})
}

func TestCaseCreateBeforeDestroyKeepsTheObject(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{})
	b.Write("main.tf", bothResources("lifecycle { create_before_destroy = true }"))
	b.Apply()
	if result := b.Apply("-replace="+scheduleX, "-replace="+lifecycleX); strings.Contains(result.Text(), renameWarning) {
		t.Errorf("a replacement was taken for a rename:\n%s", result.Output())
	}
	expectBothServed(t, b, false)
	b.Run("destroy", "-auto-approve")
	if _, ok := b.Model.Action("group", "action"); ok || len(b.Model.Rules("bucket")) > 0 {
		t.Error("the destroy left something behind")
	}
}

func TestCaseTwoResourcesForOneObjectAreAnError(t *testing.T) {
	t.Parallel()
	for name, second := range map[string]string{"equal": named("y", ""), "different": withOtherValues(named("y", ""))} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := awstest.New(t, awsmodel.Options{})
			b.Write("main.tf", named("x", "")+second)
			expectForBoth(t, b.FailApply(), twoResources)
			if writes := len(b.Model.Writes()); writes != 2 {
				t.Errorf("wrote %d times, want once for each type", writes)
			}
			// Now one of each pair is in the state.
			expectForBoth(t, b.Fail("plan"), twoResources)
		})
	}
}

func TestCaseRemovingOneOfTwoResourcesDeletesNothing(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{})
	b.Write("main.tf", named("x", ""))
	b.Apply()
	awstest.DuplicateInState(t, b.Module, "")
	b.ExpectNoWrite(func() {
		b.Write("main.tf", named("x", "")+named("y", ""))
		expectForBoth(t, b.Fail("plan"), twoResources)
		b.Write("main.tf", named("x", ""))
		expectForBoth(t, b.FailApply("terraform state rm"), "destroys one resource")
		b.Run("state", "rm", scheduleKind.typeName+".y", lifecycleKind.typeName+".y")
		b.ExpectEmptyPlan()

		// A rename by import has the same shape.
		b.Write("main.tf", named("z", "")+"import {\nto = "+scheduleKind.typeName+".z\nid = \"group/action\"\n}\n"+
			"import {\nto = "+lifecycleKind.typeName+".z\nid = \"bucket\"\n}\n")
		expectForBoth(t, b.FailApply(), "destroys one resource")
	})
}

// A rename with other content, whose create runs long before its delete.
func TestADeleteIsHeldBackIfItsSuccessorWasRefused(t *testing.T) {
	for _, kind := range []historyKind{lifecycleKind, scheduleKind} {
		awstest.Simulate(t, kind.typeName, awsmodel.Options{}, func(t *testing.T, terraform *awstest.Simulator, model *awsmodel.Model) {
			terraform.Plan(map[string]awstest.Resource{"x": {JSON: kind.variants[0].json}}).Apply()
			run := terraform.Plan(map[string]awstest.Resource{"y": {JSON: kind.variants[1].json}})
			delay := 2 * time.Minute
			terraform.Delay = func() time.Duration {
				delay -= time.Minute // x, then y
				return delay
			}
			run.Apply()
			if len(run.Errors) != 2 || !strings.Contains(run.Errors[1], "moved {") || kind.served(model) != kind.variants[0].served {
				t.Errorf("the server has %q after the errors %q", kind.served(model), run.Errors)
			}
		})
	}
}

// The two aliases are two processes. If the old resource stayed in the state, the next
// apply would delete what the new one has created.
func TestARenameToAnotherAliasSurvivesALateDeleteWithNoReply(t *testing.T) {
	for _, kind := range []historyKind{lifecycleKind, scheduleKind} {
		for _, variant := range kind.variants[:2] {
			awstest.Simulate(t, kind.typeName, awsmodel.Options{}, func(t *testing.T, terraform *awstest.Simulator, model *awsmodel.Model) {
				terraform.Plan(map[string]awstest.Resource{"x": {JSON: kind.variants[0].json}}).Apply()
				run := terraform.Plan(map[string]awstest.Resource{"y": {Alias: "other", JSON: variant.json}})
				model.Inject(awsmodel.Fault{Operation: kind.delete, Status: 504, Code: "GatewayTimeout", TakesEffect: true})
				delay := 18 * time.Second
				terraform.Delay = func() time.Duration {
					delay -= 9 * time.Second // x, then y
					return delay
				}
				run.Apply()
				if len(run.Errors) > 0 || len(terraform.State) != 1 || kind.served(model) != variant.served {
					t.Errorf("the server has %q and the state %d resources, after the errors %q", kind.served(model), len(terraform.State), run.Errors)
				}
			})
		}
	}
}

// `asplanned check --from` keeps one process for many scenarios, and another creates their objects.
func TestAFailedCreateDoesNotHoldBackTheDeleteOfALaterRun(t *testing.T) {
	awstest.Simulate(t, scheduleKind.typeName, awsmodel.Options{}, func(t *testing.T, terraform *awstest.Simulator, model *awsmodel.Model) {
		config := map[string]awstest.Resource{"x": {JSON: scheduleKind.variants[0].json}}
		terraform.KeepsProviders = true
		model.Inject(awsmodel.Fault{Operation: awsmodel.PutAction, Times: 1, Status: 403, Code: "AccessDenied"})
		terraform.Plan(config).Apply()
		terraform.Plan(map[string]awstest.Resource{"x": {Alias: "old", JSON: config["x"].JSON}}).Apply()
		terraform.State["x"] = awstest.Instance{Value: terraform.State["x"].Value}
		terraform.Plan(config).Apply()
		run := terraform.Plan(nil)
		run.Apply()
		if served := scheduleKind.served(model); len(run.Errors) > 0 || served != "" {
			t.Errorf("the server has %q after the errors %q", served, run.Errors)
		}
	})
}
