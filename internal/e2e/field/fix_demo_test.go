//go:build compare

package field_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// A demo is one fault of `make demo` on its official provider, after an apply that has done no harm yet.
type demo struct {
	*clitest.Module
	t *testing.T
}

func newDemo(t *testing.T, provider tools.Tool, file, providerBlock string) demo {
	t.Helper()
	m := clitest.NewModule(t)
	m.MirrorOfficial(provider)
	clitest.Build(t, cli.ProviderPackage)
	search := []string{filepath.Dir(clitest.Build(t, "cmd/asplanned")), clitest.CLI().BinDir(), os.Getenv("PATH")}
	m.Env = append(m.Env, "PATH="+strings.Join(search, string(os.PathListSeparator)))
	m.Write("main.tf", providerBlock+clitest.ReadFile(t, "../../provider/"+file))
	m.Run("init")
	return demo{m, t}
}

func (d demo) asplanned(exitCode int, args ...string) cli.Result {
	d.t.Helper()
	result, _ := d.RunProgram(d.t.Context(), append([]string{"asplanned"}, args...)...)
	if d.t.Log(result.Output()); result.ExitCode != exitCode {
		d.t.Fatalf("asplanned %v: exit code %d, want %d", args, result.ExitCode, exitCode)
	}
	return result
}

// apply has the exit code 0 only if the next plan is empty.
func (d demo) apply(exitCode int) {
	d.t.Helper()
	d.asplanned(exitCode, "run", "--verify", "--", d.CLI.Program, "apply", "-auto-approve")
}

func TestCompareFixOnTheFaultsOfTheDemo(t *testing.T) {
	t.Run("past-anchor", func(t *testing.T) {
		d := newDemo(t, tools.TimeProvider, "times/testdata/cases/past-anchor.tf", "")
		d.apply(2)
		d.asplanned(0, "fix", "--yes")
		d.apply(0)
	})
	t.Run("unknown-period", func(t *testing.T) {
		d := newDemo(t, tools.TimeProvider, "times/testdata/cases/unknown-period.tf", "")
		d.Apply()
		d.apply(1)
		d.asplanned(0, "fix", "--yes")
		d.apply(2) // the module calls timestamp(), so no plan of it is empty
	})
	t.Run("certificate", func(t *testing.T) {
		d := newDemo(t, tools.KubernetesProvider, "manifest/testdata/cases/certificate/main.tf", "")
		d.Env = append(d.Env, "KUBE_CONFIG_PATH="+clitest.SharedCluster(t).Kubeconfig)
		d.apply(1)
		d.asplanned(0, "fix", "--approve", "kubernetes_manifest.x")
		d.apply(0)
	})
	onModel := func(t *testing.T, file string) (demo, *awsmodel.Model) {
		model := awsmodel.Start(awsmodel.Options{AnyName: true})
		t.Cleanup(model.Close)
		d := newDemo(t, tools.OldAWSProvider, file, `provider "aws" {`+model.Arguments(awsmodel.Region)+"}\n")
		d.Apply()
		d.Env = append(d.Env, "TF_VAR_step=2")
		return d, model
	}
	t.Run("recurrence-change", func(t *testing.T) {
		d, model := onModel(t, "schedule/testdata/recurrence-change.tf")
		d.asplanned(0, "run", "--", d.CLI.Program, "plan")
		d.asplanned(0, "fix", "--approve", "aws_autoscaling_schedule.x")
		d.apply(0)
		if action, _ := model.Action("group", "action"); action.StartTime.Hour() != 8 {
			t.Errorf("the next run is at %v", action.StartTime)
		}
	})
	// This version's rules cannot be routed, so the cure is to adopt them.
	// The failed update has stored rules that never arrived.
	t.Run("rule-insertion", func(t *testing.T) {
		d, _ := onModel(t, "bucketlifecycle/testdata/rule-insertion.tf")
		d.apply(1)
		fixed := d.asplanned(0, "fix", "--approve", "aws_s3_bucket_lifecycle_configuration.x")
		clitest.ExpectText(t, fixed, "asplanned adopt --write")
		d.asplanned(2, "run", "--", d.CLI.Program, "plan", "-detailed-exitcode")
		d.MirrorOurs()
		d.asplanned(0, "adopt", "--write")
		d.Run("init")
		d.apply(0)
	})
}
