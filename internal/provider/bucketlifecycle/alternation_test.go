package bucketlifecycle_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
)

const typeName = "aws_s3_bucket_lifecycle_configuration"

// logsJSON is logs for a Simulator.
func logsJSON(days int) map[string]awstest.Resource {
	return map[string]awstest.Resource{"x": {JSON: fmt.Sprintf(
		`{"bucket": "bucket", "rule": [{"id": "logs", "status": "Enabled", "filter": [{"prefix": "logs/"}], "expiration": [{"days": %d}]}]}`, days)}}
}

// Another run has deleted rules that are the new ones without their prefix. They come
// back only after the put, and then in every read for as long as S3 is known to lag.
func TestAWriteIsNotUndoneOverDeletedRulesThatComeBack(t *testing.T) {
	for _, timeout := range []string{"3m", "2s"} {
		simulateWiderStaleReads(t, func(t *testing.T, terraform *awstest.Simulator, model *awsmodel.Model) {
			config := strings.Replace(logsJSON(30)["x"].JSON, "{", fmt.Sprintf(`{"timeouts": {"create": %q}, `, timeout), 1)
			run := terraform.Plan(map[string]awstest.Resource{"x": {JSON: config}})
			run.Apply()
			if rules := model.Rules("bucket"); len(run.Errors)+len(run.Warnings) > 0 || len(rules) != 1 || rules[0] != logsXML(30) {
				t.Errorf("with a timeout of %s, the rules are %q after %q and %q", timeout, rules, run.Errors, run.Warnings)
			}
		})
	}
}

// simulateWiderStaleReads answers the reads after a put with the rule logs less its prefix.
func simulateWiderStaleReads(t *testing.T, play func(*testing.T, *awstest.Simulator, *awsmodel.Model)) {
	t.Helper()
	var model *awsmodel.Model
	const staleReads = 22 // which take 33 s
	options := awsmodel.Options{OnRequest: func(request awsmodel.Request) {
		if request.Operation == awsmodel.PutLifecycle {
			if err := model.SetRules("bucket", ruleXML("logs", "", daysXML(30))); err != nil {
				t.Error(err)
			}
			model.Lag("bucket", staleReads)
		}
	}}
	awstest.Simulate(t, typeName, options, func(t *testing.T, terraform *awstest.Simulator, m *awsmodel.Model) {
		model = m
		play(t, terraform, m)
	})
}

// Stale reads from before the create find no rules, just as if the delete had worked.
func TestADeleteThatFailedIsNotBelievedOverAStaleRead(t *testing.T) {
	options := awsmodel.Options{Alternate: rand.New(rand.NewPCG(1, 0))}
	awstest.Simulate(t, typeName, options, func(t *testing.T, terraform *awstest.Simulator, model *awsmodel.Model) {
		terraform.Plan(logsJSON(30)).Apply()
		model.Inject(awsmodel.Fault{Operation: awsmodel.DeleteLifecycle, Status: 504, Code: "GatewayTimeout"})
		run := terraform.Plan(nil)
		run.Apply()
		if len(run.Errors) != 1 || len(terraform.State) != 1 {
			t.Errorf("the state has %d resources after the errors %q", len(terraform.State), run.Errors)
		}
	})
}

func TestAnUpdateWithNoReplyIsNotHiddenByAStaleRead(t *testing.T) {
	for seed := range uint64(8) {
		options := awsmodel.Options{Alternate: rand.New(rand.NewPCG(seed, 0))}
		awstest.Simulate(t, typeName, options, func(t *testing.T, terraform *awstest.Simulator, model *awsmodel.Model) {
			terraform.Plan(logsJSON(30)).Apply()
			time.Sleep(time.Minute)
			model.Inject(awsmodel.Fault{Operation: awsmodel.PutLifecycle, Times: 1, Status: 504, Code: "GatewayTimeout", TakesEffect: true})
			model.Inject(awsmodel.Fault{Operation: awsmodel.PutLifecycle, Times: 1, Status: 403, Code: "AccessDenied"})
			terraform.Plan(logsJSON(1)).Apply()
			if back := terraform.Plan(logsJSON(30)); len(back.Changes) != 1 {
				t.Errorf("seed %d: going back plans %v, while the server has %q", seed, back.Changes, model.Rules("bucket"))
			}
		})
	}
}

func TestALoneRuleAddedAfterThePlanIsNotHiddenByAStaleRead(t *testing.T) {
	for seed := range uint64(8) {
		options := awsmodel.Options{Alternate: rand.New(rand.NewPCG(seed, 0))}
		awstest.Simulate(t, typeName, options, func(t *testing.T, terraform *awstest.Simulator, model *awsmodel.Model) {
			run, late := terraform.Plan(logsJSON(30)), ruleXML("late", "", abortXML)
			if err := model.SetRules("bucket", late); err != nil {
				t.Fatal(err)
			}
			run.Apply()
			if rules := model.Rules("bucket"); len(run.Errors) != 1 || rules[0] != late {
				t.Errorf("seed %d: the rules are %q after the errors %q", seed, rules, run.Errors)
			}
		})
	}
}

func TestAnswersThatNeverAgreeEndInAnError(t *testing.T) {
	var model *awsmodel.Model
	days := 100
	options := awsmodel.Options{OnRequest: func(awsmodel.Request) {
		days++
		if err := model.SetRules("bucket", logsXML(days)); err != nil {
			t.Error(err)
		}
	}}
	awstest.Simulate(t, typeName, options, func(t *testing.T, terraform *awstest.Simulator, m *awsmodel.Model) {
		model = m
		run := terraform.Plan(logsJSON(30))
		run.Apply()
		if !strings.Contains(fmt.Sprint(run.Errors), "answers keep changing") || len(model.Writes()) > 0 {
			t.Errorf("wrote %d times, with the errors %q", len(model.Writes()), run.Errors)
		}
	})
}
