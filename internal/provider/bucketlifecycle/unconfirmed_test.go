package bucketlifecycle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
)

func TestRulesThatCannotBeReadBackDoNotStay(t *testing.T) {
	denied := func(operation string, after, times int) awsmodel.Fault {
		return awsmodel.Fault{Operation: operation, After: after, Times: times, Status: 403, Code: "AccessDenied"}
	}
	var (
		readsFail = denied(awsmodel.GetLifecycle, readsBeforeCreate, 0)
		lostReply = awsmodel.Fault{Operation: awsmodel.PutLifecycle, Status: 504, Code: "GatewayTimeout", TakesEffect: true}
		// widened is what is left of the rule on a store that drops its prefix.
		widened  = []string{ruleXML("logs", "", daysXML(30))}
		commands = "aws s3api delete-bucket-lifecycle --bucket bucket --region us-east-1 --endpoint-url http://127.0.0.1:"
	)
	for name, c := range map[string]struct {
		dropsPrefix    bool
		faults         []awsmodel.Fault
		phrases, rules []string
	}{
		"reads come back": {
			faults: []awsmodel.Fault{denied(awsmodel.GetLifecycle, readsBeforeCreate, 5)}, rules: []string{logsXML(30)},
		},
		"reads come back and lack the filter": {
			dropsPrefix: true, faults: []awsmodel.Fault{denied(awsmodel.GetLifecycle, readsBeforeCreate, 5)},
			phrases: []string{"dropped filter.prefix", "earlier rules were put back"},
		},
		"reads never come back": {
			dropsPrefix: true, faults: []awsmodel.Fault{readsFail},
			phrases: []string{"could not be read back", "earlier rules were put back"},
		},
		"the restore fails at first": {
			dropsPrefix: true, faults: []awsmodel.Fault{readsFail, denied(awsmodel.DeleteLifecycle, 0, 5)},
			phrases: []string{"earlier rules were put back"},
		},
		"the write gets no reply": {
			dropsPrefix: true, faults: []awsmodel.Fault{lostReply},
			phrases: []string{"dropped filter.prefix", "earlier rules were put back"},
		},
		"the restore fails": {
			dropsPrefix: true, faults: []awsmodel.Fault{denied(awsmodel.DeleteLifecycle, 0, 0)}, rules: widened,
			phrases: []string{"dropped filter.prefix", "THE NEW RULES MAY BE LIVE", commands},
		},
		"both fail": {
			dropsPrefix: true, faults: []awsmodel.Fault{readsFail, denied(awsmodel.DeleteLifecycle, 0, 0)}, rules: widened,
			phrases: []string{"could not be read back", "THE NEW RULES MAY BE LIVE", commands},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var options awsmodel.Options
			if c.dropsPrefix {
				options.Drops = []string{"Prefix"}
			}
			awstest.Simulate(t, typeName, options, func(t *testing.T, terraform *awstest.Simulator, model *awsmodel.Model) {
				for _, fault := range c.faults {
					model.Inject(fault)
				}
				run := terraform.Plan(logsJSON(30))
				run.Apply()
				isMissing := func(phrase string) bool { return !strings.Contains(fmt.Sprint(run.Errors), phrase) }
				if slices.ContainsFunc(c.phrases, isMissing) || len(run.Errors) != min(len(c.phrases), 1) {
					t.Errorf("the errors are %q, want %q", run.Errors, c.phrases)
				}
				if rules := model.Rules("bucket"); !slices.Equal(rules, c.rules) || len(terraform.State) != len(c.rules) {
					t.Errorf("the rules are %q, and the state has %d resources; want %q", rules, len(terraform.State), c.rules)
				}
			})
		})
	}
}

func TestAnUpdateThatCannotBeReadBackIsUndone(t *testing.T) {
	awstest.Simulate(t, typeName, awsmodel.Options{}, func(t *testing.T, terraform *awstest.Simulator, model *awsmodel.Model) {
		terraform.Plan(logsJSON(30)).Apply()
		run := terraform.Plan(logsJSON(1))
		const readsBeforeUpdate = 20
		model.Inject(awsmodel.Fault{Operation: awsmodel.GetLifecycle, After: readsBeforeUpdate, Status: 500, Code: "InternalError"})
		run.Apply()
		if rules := model.Rules("bucket"); len(model.Writes()) != 3 || len(run.Errors) != 1 || rules[0] != logsXML(30) {
			t.Errorf("the rules are %q after %d writes and the errors %q", rules, len(model.Writes()), run.Errors)
		}
	})
}
