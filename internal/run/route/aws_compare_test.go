//go:build compare

package route

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

const routeAWS = `route "aws_*" {}`

// forEachRelease gives a test an empty module under each CLI, for each large AWS provider.
func forEachRelease(t *testing.T, test func(*testing.T, *clitest.Module, tools.Tool), clis ...tools.Tool) {
	t.Parallel() // the official provider sleeps for a minute after it writes lifecycle rules
	forEachVersion(t, func(t *testing.T, provider tools.Tool) {
		for _, program := range clis {
			t.Run(program.Program, func(t *testing.T) {
				m := clitest.NewModule(t)
				m.Workspace = runtest.Must(cli.NewWorkspace(t.TempDir(), program))
				test(t, m, provider)
			})
		}
	}, tools.AWSProvider5, tools.AWSProvider)
}

func TestCompareRoutesCureAWSFaultsInAGitModule(t *testing.T) {
	forEachRelease(t, func(t *testing.T, plain *clitest.Module, provider tools.Tool) {
		model, providerBlock := newModel(t)
		rules := gitModule(t, "rules", providerCase(t, "bucketlifecycle/testdata/rule-insertion.tf"), "step = var.step")
		routed := setUp(t, plain, provider, routeAWS, providerBlock+stepVariable+scheduleModule(t)+rules)
		routed.Apply()
		routed.Apply("-var=step=2")
		expectNextRun(t, model, "Saturday 08:00")
		isLogs := func(rule string) bool { return strings.HasPrefix(rule, "<ID>logs</ID><Filter><Prefix>logs/</Prefix>") }
		if live := model.Rules("bucket"); len(live) != 6 || !slices.ContainsFunc(live, isLogs) {
			t.Errorf("the bucket has %v", live)
		}
		routed.ExpectEmptyPlan("-var=step=2")
		expectOfficialState(t, plain)
		// The official provider reads a filter that we sent in a smaller form as a change.
		clitest.ExpectText(t, plain.Run("plan", "-var=step=2"), "lifecycle_configuration.x will be updated in-place", "0 to add, 1 to change, 0 to destroy")
	}, tools.Terraform, tools.OpenTofu)
}

func TestCompareRoutesChangeHandsWithAWS(t *testing.T) {
	forEachRelease(t, func(t *testing.T, plain *clitest.Module, provider tools.Tool) {
		model, providerBlock := newModel(t)
		config := strings.ReplaceAll(clitest.ReadFile(t, "../../provider/testdata/aws/main.tf"), "BUCKET", "bucket")
		config = providerBlock + strings.Replace(config, `start_time             = "2030`, `start_time = "2130`, 1)
		routed := setUp(t, plain, provider, routeAWS, config)
		plain.Apply()
		writes := len(model.Writes())
		clitest.ExpectText(t, routed.Apply(), "0 added, 0 changed, 0 destroyed")
		if extra := model.Writes()[writes:]; len(extra) > 0 {
			t.Errorf("taking over wrote %v", extra)
		}

		target := `id = "group/imported"`
		if provider.Version == tools.AWSProvider.Version {
			target = `identity = { autoscaling_group_name = "group", scheduled_action_name = "imported" }`
		}
		if err := model.SetAction("group", "imported", map[string]string{"Recurrence": "0 9 * * MON", "MaxSize": "2"}); err != nil {
			t.Fatal(err)
		}
		plain.Write("import.tf", "import {\n  to = aws_autoscaling_schedule.imported\n  "+target+"\n}\n")
		routed.Run("plan", "-generate-config-out=generated.tf")
		// An empty filter is among those that we send in a smaller form.
		edit := strings.NewReplacer("days = 9", "days = 10", "filter {}", `filter { prefix = "e/" }`, "max_size               = 4", "max_size = 5")
		plain.Write("main.tf", edit.Replace(config))
		clitest.ExpectText(t, routed.Apply(), "1 imported, 0 added, 3 changed, 0 destroyed")
		state := clitest.ReadFile(t, filepath.Join(plain.Dir, cli.StateFile))
		for _, onlyInVersion6 := range []string{`"region":`, `"identity":`} {
			if strings.Contains(state, onlyInVersion6) != (provider.Version == tools.AWSProvider.Version) {
				t.Errorf("%s is wrongly present or absent:\n%s", onlyInVersion6, state)
			}
		}
		plain.ExpectEmptyPlan()
	}, tools.Terraform)
}

func TestCompareRoutesOpenAStateOfVersion4(t *testing.T) {
	t.Parallel()
	plain := clitest.NewModule(t)
	_, providerBlock := newModel(t)
	config := providerBlock + providerCase(t, "bucketlifecycle/testdata/rule-insertion.tf")
	old, _ := newModule(t, tools.OldAWSProvider, "", config)
	old.Apply()
	plain.Write(cli.StateFile, clitest.ReadFile(t, filepath.Join(old.Dir, cli.StateFile)))
	routed := setUp(t, plain, tools.AWSProvider5, routeAWS, config)
	clitest.ExpectText(t, routed.Apply(), "0 added, 0 changed, 0 destroyed")
	plain.Run("plan")
}
