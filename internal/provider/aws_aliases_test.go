package provider_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
)

const (
	onOther        = "provider = aws.other\n"
	destroyingLast = "lifecycle { create_before_destroy = true }\n"
	noAccount      = "skip_credentials_validation = true\nskip_requesting_account_id = true\n"
)

func startModel(t *testing.T, options awsmodel.Options) *awsmodel.Model {
	options.AnyName = true
	model := awsmodel.Start(options)
	t.Cleanup(model.Close)
	return model
}

// newAliases returns a bed with the shipped provider, so that each alias is a process.
// Its default configuration and aws.other reach one account, with different keys.
func newAliases(t *testing.T) *awstest.Bed {
	model := startModel(t, awsmodel.Options{})
	block := model.Arguments(awsmodel.Region)
	return newAliasesWith(t, model, block, block+keyOf("other"))
}

func newAliasesWith(t *testing.T, model *awsmodel.Model, first, other string) *awstest.Bed {
	b := awstest.NewShipped(t, model)
	b.Write("provider.tf", awstest.Ours(first)+"provider \"aws\" {\nalias = \"other\"\naws {"+other+"}\n}\n")
	b.Run("init")
	return b
}

func keyOf(tenant string) string { return "access_key = \"" + tenant + "\"\nsecret_key = \"fake\"\n" }

func expectNoWarning(t *testing.T, result cli.Result) {
	t.Helper()
	if strings.Contains(result.Text(), "Warning") {
		t.Errorf("there is a warning:\n%s", result.Output())
	}
}

// gate is a resource that each step updates. Through it, a test orders a create and a delete.
func gate(step, argument string) string {
	return "resource \"terraform_data\" \"gate\" {\ninput = " + step + "\n" + argument + "\n}\n"
}

const afterGate = "depends_on = [terraform_data.gate]\n"

func TestARenameToAnotherAliasLosesNothing(t *testing.T) {
	t.Parallel()
	afterY := "depends_on = [aws_autoscaling_schedule.y, aws_s3_bucket_lifecycle_configuration.y]"
	for name, test := range map[string]struct {
		before, after string
		deletes       int
	}{
		"delete first": {named("x", afterGate), gate("2", "") + named("y", onOther+afterGate), 2},
		"create first": {named("x", afterGate+destroyingLast), gate("2", afterY) + named("y", onOther), 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newAliases(t)
			b.Converge(gate("1", "") + test.before)
			b.Write("main.tf", test.after)
			// Only JSON shows every warning. The apply, which plans again, adds none of these.
			expectForBoth(t, b.Apply("-json", "-parallelism=1"), "If this is a rename, add a moved block")
			expectBothServed(t, b, false)
			if deletes := len(b.Model.Requests("Delete")); deletes != test.deletes {
				t.Errorf("deleted %d times, want %d", deletes, test.deletes)
			}
			b.ExpectEmptyPlan()
		})
	}
}

func TestCaseTwoResourcesUnderTwoAliasesAreAnError(t *testing.T) {
	t.Parallel()
	b := newAliases(t)
	b.Write("main.tf", named("x", "")+named("y", onOther))
	expectForBoth(t, b.FailApply(), twoResources)
	if writes := len(b.Model.Writes()); writes != 2 {
		t.Errorf("wrote %d times, want once for each type", writes)
	}
	expectForBoth(t, b.Fail("plan", "-parallelism=1"), twoResources)
}

func TestRemovingOneOfTwoResourcesUnderTwoAliasesDeletesNothing(t *testing.T) {
	t.Parallel()
	b := newAliases(t)
	b.Converge(named("x", ""))
	awstest.DuplicateInState(t, b.Module, "other")
	b.ExpectNoWrite(func() {
		expectForBoth(t, b.FailApply(), "destroys one resource")
		expectForBoth(t, b.Fail("apply", "-auto-approve", "-refresh=false"), "destroys one resource")
		expectForBoth(t, runtest.Wrap(t, b.Module).Fail("apply", "-auto-approve"), "destroys one resource")
		b.Write("main.tf", named("x", "")+named("y", onOther))
		expectForBoth(t, b.Fail("plan"), twoResources)
	})
}

func TestTheSameNamesElsewhereAreOtherObjects(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		// The second model serves the requests whose signature holds mark, at the first one's address unless that is "".
		mark, account, region, both, other string
	}{
		"account":  {mark: "tenant", account: "210987654321", region: awsmodel.Region, other: keyOf("tenant")},
		"region":   {mark: "eu-west-1", region: "eu-west-1"},
		"tenant":   {mark: "tenant", region: awsmodel.Region, both: noAccount, other: keyOf("tenant")},
		"endpoint": {region: awsmodel.Region},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			first, second := startModel(t, awsmodel.Options{}), startModel(t, awsmodel.Options{Account: test.account})
			firstBlock, secondBlock := first.Arguments(awsmodel.Region), second.Arguments(test.region)
			if test.mark != "" {
				front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if strings.Contains(r.Header.Get("Authorization"), test.mark) {
						second.ServeHTTP(w, r)
					} else {
						first.ServeHTTP(w, r)
					}
				}))
				t.Cleanup(front.Close)
				firstBlock, secondBlock = strings.ReplaceAll(firstBlock, first.URL, front.URL), strings.ReplaceAll(secondBlock, second.URL, front.URL)
			}
			b := newAliasesWith(t, first, firstBlock+test.both, secondBlock+test.both+test.other)
			expectNoWarning(t, b.Converge(named("x", "")+named("y", onOther)))
			expectNoWarning(t, b.Converge(named("x", "")))
			expectBothServed(t, b, false)
			if deletes := len(second.Requests("Delete")); deletes != 2 {
				t.Errorf("the second model got %d deletes, want 2", deletes)
			}
		})
	}
}

// One command plans an instance in up to three processes, each of which sees what the earlier ones have recorded.
func TestCaseAnInstanceIsNoDuplicateOfItself(t *testing.T) {
	t.Parallel()
	b := newAliases(t)
	apply := func(config string, args ...string) {
		t.Helper()
		b.Write("main.tf", config)
		awstest.DropPrivateState(t, b.Module)
		expectNoWarning(t, b.Apply(args...))
	}
	b.Converge(withOtherValues(named("x", "")))
	apply(named("x", ""), "-refresh=false")
	apply(withOtherValues(named("x", onOther)))
	apply(named("x", ""), "-replace="+scheduleX, "-replace="+lifecycleX, "-refresh=false")
	expectBothServed(t, b, false)
	apply(named("x", ""), "-destroy")

	b.Apply()
	b.Run("taint", scheduleX)
	b.Run("taint", lifecycleX)
	apply(named("x", ""), "-destroy")
	if _, ok := b.Model.Action("group", "action"); ok || len(b.Model.Rules("bucket")) > 0 {
		t.Error("the destroy left something behind")
	}
}

func TestAReplacementThatCreatesFirstIsNoDuplicateOfItself(t *testing.T) {
	t.Parallel()
	// The plan of the new lifecycle resource does not know its bucket, and that of the old one shows no change.
	lateBucket := func(step string) string {
		config := named("x", "lifecycle {\ncreate_before_destroy = true\nignore_changes = all\n}")
		return gate(step, "") + strings.Replace(config, `= "bucket"`, `= terraform_data.gate.output > 0 ? "bucket" : "none"`, 1)
	}
	b := newAliases(t)
	b.Converge(lateBucket("1"))
	b.Write("main.tf", lateBucket("2"))
	if result := b.Apply("-json", "-replace="+scheduleX, "-replace="+lifecycleX); strings.Contains(result.Text(), renameWarning) {
		t.Errorf("a replacement was taken for a rename:\n%s", result.Output())
	}
	expectBothServed(t, b, false)
}

func TestTheRunsOfATestFileDoNotConflict(t *testing.T) {
	t.Parallel()
	b := newAliases(t)
	b.Write("main.tf", "variable \"name\" { default = \"a\" }\n"+named("x", "for_each = toset([var.name])"))
	b.Write("main.tftest.hcl", `
run "create" {}
run "plan_a_rename" {
  command = plan
  variables { name = "b" }
}
run "keep" {}
run "plan_another_rename" {
  command = plan
  variables { name = "c" }
}`)
	b.Run("test")
	if _, ok := b.Model.Action("group", "action"); ok || len(b.Model.Rules("bucket")) > 0 {
		t.Error("the test left something behind")
	}
}

func TestAnApplyNeedsNoSharedFolder(t *testing.T) {
	t.Parallel()
	b := newAliases(t)
	notAFolder := filepath.Join(t.TempDir(), "file")
	b.Must(os.WriteFile(notAFolder, nil, 0o600))
	b.Env = append(b.Env, "ASPLANNED_COMMAND_DIR="+notAFolder)
	expectNoWarning(t, b.Converge(named("x", "")))
	b.Write("main.tf", named("x", "")+named("y", ""))
	expectForBoth(t, b.Fail("plan"), twoResources)
}

func TestADefaultRuleThatCameAfterThePlanStopsTheCreate(t *testing.T) {
	t.Parallel()
	const rule = "<ID>late</ID><Filter></Filter><Status>Enabled</Status>" +
		"<AbortIncompleteMultipartUpload><DaysAfterInitiation>7</DaysAfterInitiation></AbortIncompleteMultipartUpload>"
	for name, hadBucket := range map[string]bool{"added to the bucket": true, "came with the bucket": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var model *awsmodel.Model
			// Only the apply writes the action, and the lifecycle resource waits for that.
			model = awsmodel.Start(awsmodel.Options{OnRequest: func(request awsmodel.Request) {
				if request.Operation == awsmodel.PutAction {
					model.AddBucket("bucket", awsmodel.Region)
					if err := model.SetRules("bucket", rule); err != nil {
						t.Error(err)
					}
				}
			}})
			t.Cleanup(model.Close)
			model.AddGroup("group", awsmodel.Region)
			b := newAliasesWith(t, model, model.Arguments(awsmodel.Region), model.Arguments(awsmodel.Region))
			b.Write("main.tf", strings.Replace(named("x", ""), "rule {", "depends_on = ["+scheduleX+"]\nrule {", 1))
			if hadBucket {
				model.AddBucket("bucket", awsmodel.Region)
				b.FailApply(`"late"`, "plan again")
				if puts := model.Requests(awsmodel.PutLifecycle); len(puts) > 0 {
					t.Errorf("wrote %s", puts[0].Body)
				}
			}
			clitest.ExpectText(t, b.Apply(), "existing rule will be replaced")
			expectBothServed(t, b, false)
		})
	}
}
