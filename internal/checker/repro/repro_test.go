package repro

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/plugin/locate"
	"terraform.local/asplanned/internal/wire/schema"
)

var thing = &schema.Resource{Name: "a_thing", Object: schema.NewObject(
	&schema.Field{Name: "name", Type: cty.String, Optional: true},
	&schema.Field{Name: "rule", Block: true, Nesting: schema.List, Nested: schema.NewObject(&schema.Field{Name: "n", Type: cty.Number, Required: true})})}

func object(name string, v scenario.Value) scenario.Value {
	return scenario.Object(map[string]scenario.Value{name: v})
}

func reproOf(configs ...scenario.Value) Repro {
	return Repro{Resource: thing, Scenario: scenario.Applying(thing.Name, configs...), Provider: locate.Provider{Name: "a"}}
}

func TestEachStepOfTheConfigurationEvaluatesToThatOfTheScenario(t *testing.T) {
	rule := func(n string) scenario.Value { return object("n", scenario.Num(n)) }
	configs := []scenario.Value{
		object("name", scenario.Text("${not} %{a template}\"\n")),
		object("rule", scenario.List(rule("1"), rule("2"))),
		object("rule", scenario.List(rule("3"))),
	}
	r, dir := reproOf(configs...), t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(r.MainTF()), 0o600); err != nil {
		t.Fatal(err)
	}
	for i, want := range configs {
		t.Setenv("TF_VAR_step", strconv.Itoa(i+1))
		set, err := examples.Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		if found := set.Of(thing); len(found) != 1 || !found[0].Config.Equal(want) {
			t.Errorf("step %d: got %v (skipped %v) from\n%s", i+1, found, set.Skipped, r.MainTF())
		}
	}
}

func TestUnknownsAndSecretsAreNotWrittenAsLiterals(t *testing.T) {
	unknown := reproOf(object("name", scenario.Value{Kind: scenario.String, Text: "a", Unknown: true})).MainTF()
	if !strings.Contains(unknown, "name = terraform_data.later.output.name") || !strings.Contains(unknown, `name = "a"`) {
		t.Errorf("the unknown does not pass through terraform_data:\n%s", unknown)
	}
	secret := reproOf(object("name", scenario.Value{Kind: scenario.String, Text: "hunter2", Secret: true})).MainTF()
	if strings.Contains(secret, "hunter2") || !strings.Contains(secret, "name = var.secret_1") {
		t.Errorf("the secret does not come from a variable:\n%s", secret)
	}
}

func TestTheCommandsLeaveOutEmptyPlansAndWaitForTheClock(t *testing.T) {
	events := []trace.Event{
		{Command: trace.Apply, Action: contract.Create},
		{Command: trace.Plan, Action: contract.NoOp},
		{Step: 1, Command: trace.Apply, Action: contract.Update, Jump: 48 * time.Hour, Failed: true},
		{Step: 1, Command: trace.Destroy},
	}
	got := reproOf(scenario.Object(nil), scenario.Object(nil)).Commands(EventsToShow(events, trace.Violation{Event: 2}))
	want := []string{
		"terraform init -plugin-dir=terraform.d/plugins", "terraform apply -auto-approve -var=step=1",
		"terraform plan -out=saved.tfplan -var=step=2", "sleep 172800 # 2 days", "terraform apply saved.tfplan",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheCLIsOwnSignOfARuleConfirmsIt(t *testing.T) {
	inconsistent := Result{ExitCode: 1, Output: "Error: Provider produced inconsistent final plan\n"}
	apply := []trace.Event{{Command: trace.Apply}}
	applyAndPlan := []trace.Event{{Command: trace.Apply}, {Command: trace.Plan, Action: contract.Update}}
	replace := []trace.Event{{Command: trace.Plan, Action: contract.Replace}}
	for name, c := range map[string]struct {
		rule    contract.Rule
		events  []trace.Event
		results []Result
		want    bool
	}{
		"its error":            {contract.FinalPlan, apply, []Result{inconsistent}, true},
		"another rule's error": {contract.ApplyResult, apply, []Result{inconsistent}, false},
		"an ordinary error":    {contract.FinalPlan, apply, []Result{{ExitCode: 1, Output: "Error: Refused"}}, false},
		"a plan with changes":  {contract.Converge, applyAndPlan, []Result{{}, {ExitCode: planHasChanges}}, true},
		"an empty plan":        {contract.Converge, applyAndPlan, []Result{{}, {}}, false},
		"a failed apply":       {contract.Converge, applyAndPlan, []Result{inconsistent}, false},
		"the same action":      {contract.Upgrade, replace, []Result{{Output: "# a_thing.example must be replaced"}}, true},
		"another action":       {contract.Upgrade, replace, []Result{{Output: "# a_thing.example will be updated in-place"}}, false},
	} {
		if got, _ := Confirms(trace.Violation{Violation: contract.Violation{Rule: c.rule}}, c.events, c.results); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
