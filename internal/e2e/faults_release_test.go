//go:build release

package e2e_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestReleaseCuresEachFaultWithNoHandEdit(t *testing.T) {
	clitest.SkipIfShort(t)
	origin := commitWorkingTree(t)
	t.Run("from the archive", func(t *testing.T) { cureEachFault(t, makeDist(t, clone(t, origin)).programs) })
	t.Run("from a git URL", func(t *testing.T) {
		installed, checkout := t.TempDir(), clone(t, origin)
		buildScript(t, checkout, `GOBIN="$1" go install ./cmd/...`, installed)
		must(t, os.RemoveAll(checkout))
		cureEachFault(t, installed)
	})
}

// types runs a command that must end with an exit code, and print each phrase.
func (u user) types(exitCode, command string, phrases ...string) {
	u.t.Helper()
	u.says(`code=0; `+command+` || code=$?; test $code = `+exitCode, phrases...)
}

// verifiedApply has the exit code 0 only if the next plan is empty.
const verifiedApply = "asplanned run --verify -- $CLI apply -auto-approve"

// cureEachFault plays a plan that is never empty, a failed saved plan, and the five faults of `make demo`.
func cureEachFault(t *testing.T, programs string) {
	start := func(t *testing.T, provider tools.Tool, config string) user {
		u := newUser(t, programs)
		u.Env = append(u.Env, "TF_CLI_ARGS=-no-color")
		if provider.String() != tools.TimeProvider.String() {
			u.MirrorOfficial(provider)
		}
		u.Write("main.tf", config)
		u.Run("init")
		return u
	}
	read := func(name string) string { return clitest.ReadFile(t, filepath.Join(repository, name)) }
	const cases = "internal/provider/"
	t.Run("never-empty", func(t *testing.T) {
		u := start(t, tools.RandomProvider, read("examples/never-empty/main.tf"))
		u.Apply()
		u.types("0", "asplanned why")
		u.types("0", "asplanned fix --approve time_rotating.quarter")
		u.types("0", verifiedApply)
	})
	t.Run("saved-plan", func(t *testing.T) {
		u := start(t, tools.RandomProvider, `resource "random_pet" "name" { prefix = "" }`)
		u.Run("plan", "-out=saved")
		u.types("1", "asplanned run -- $CLI apply saved", "inconsistent result after apply")
		u.types("0", "asplanned fix --yes")
		u.types("0", verifiedApply)
	})
	t.Run("past-anchor", func(t *testing.T) {
		u := start(t, tools.TimeProvider, read(cases+"times/testdata/cases/past-anchor.tf"))
		u.types("2", verifiedApply)
		u.types("0", "asplanned fix --yes")
		u.types("0", verifiedApply)
	})
	t.Run("unknown-period", func(t *testing.T) {
		u := start(t, tools.TimeProvider, read(cases+"times/testdata/cases/unknown-period.tf"))
		u.Apply()
		u.types("1", verifiedApply, "inconsistent final plan")
		u.types("0", "asplanned fix --approve time_rotating.r")
		u.types("0", verifiedApply)
	})
	t.Run("certificate", func(t *testing.T) {
		// Both installations use one cluster.
		name := `name = "` + strings.ToLower(rand.Text()) + `"`
		u := start(t, tools.KubernetesProvider, strings.Replace(read(cases+"manifest/testdata/cases/certificate/main.tf"), `name = "x"`, name, 1))
		u.Env = append(u.Env, "KUBE_CONFIG_PATH="+clitest.SharedCluster(t).Kubeconfig)
		u.types("1", verifiedApply, "inconsistent result after apply")
		u.types("0", "asplanned fix --approve kubernetes_manifest.x")
		u.types("0", verifiedApply)
	})
	// AWS is our model. The second step is the change that goes wrong.
	onModel := func(t *testing.T, file string) (user, *awsmodel.Model) {
		model := awsmodel.Start(awsmodel.Options{AnyName: true})
		t.Cleanup(model.Close)
		u := start(t, tools.OldAWSProvider, `provider "aws" {`+model.Arguments(awsmodel.Region)+"}\n"+read(cases+file))
		u.Apply()
		u.Env = append(u.Env, "TF_VAR_step=2")
		return u, model
	}
	t.Run("recurrence-change", func(t *testing.T) {
		u, model := onModel(t, "schedule/testdata/recurrence-change.tf")
		u.types("0", "asplanned run -- $CLI plan")
		u.types("0", "asplanned fix --approve aws_autoscaling_schedule.x")
		u.types("0", verifiedApply)
		if action, _ := model.Action("group", "action"); action.StartTime.Hour() != 8 {
			t.Errorf("the next run is at %v", action.StartTime)
		}
	})
	// This version's rules cannot be routed, so the cure is to adopt them.
	t.Run("rule-insertion", func(t *testing.T) {
		u, _ := onModel(t, "bucketlifecycle/testdata/rule-insertion.tf")
		u.types("1", verifiedApply, "MalformedXML", "terraform-provider-asplanned install", "asplanned adopt --write")
		// The failed update has stored rules that never arrived, and no cure may hide that.
		u.types("0", "asplanned fix --approve aws_s3_bucket_lifecycle_configuration.x")
		u.types("2", "asplanned run -- $CLI plan -detailed-exitcode")
		u.types("0", "terraform-provider-asplanned install")
		u.types("0", "asplanned adopt --write")
		u.types("0", "$CLI init")
		u.types("0", verifiedApply)
	})
}
