//go:build compare

package manifest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
	"terraform.local/asplanned/internal/testbed/tools"
)

// TestCompareCorpus applies a root module of kubernetes_manifest resources to an
// empty cluster, on our provider and on the official one. Without a corpus it
// takes a small stack of our own.
func TestCompareCorpus(t *testing.T) {
	corpus := corpusFolder(t)

	t.Run("asplanned", func(t *testing.T) {
		m := onEmptyCluster(t, corpus)
		m.MirrorOurs()
		m.Write("compare.tf", cli.Requiring("kubernetes"))
		m.Run("init")
		if !reportApply(t, m, "apply") || !reportPlan(t, m) {
			t.Error("the corpus did not converge in one run")
		}
	})
	t.Run("hashicorp", func(t *testing.T) {
		m := onEmptyCluster(t, corpus)
		m.MirrorOfficial(tools.KubernetesProvider)
		m.Run("init")
		if !reportApply(t, m, "apply") {
			// What its users do: a run of its own for the definitions.
			reportApply(t, m, "apply of the definitions alone", "-target=kubernetes_manifest.setup", "-target=kubernetes_manifest.crd")
			reportApply(t, m, "second apply")
		}
		reportPlan(t, m)
	})
}

func onEmptyCluster(t *testing.T, corpus string) *clitest.Module {
	empty, err := cluster.Start(t.Context())
	must(t, err)
	t.Cleanup(empty.Stop)
	m := clitest.NewUntunedModule(t)
	if files, _ := filepath.Glob(filepath.Join(corpus, "*.tf")); len(files) == 0 {
		t.Fatalf("CORPUS must be a folder with .tf files, and %s has none", corpus)
	}
	must(t, os.CopyFS(m.Dir, os.DirFS(corpus)))
	m.Env = append(m.Env, "KUBE_CONFIG_PATH="+empty.Kubeconfig)
	return m
}

func reportApply(t *testing.T, m *clitest.Module, step string, args ...string) bool {
	result, err := m.Workspace.Apply(t.Context(), args...)
	state, _ := m.State() // there is none if the plan failed
	t.Logf("%s: %d objects in the state, %s (%.0f s)", step, len(state), errorsOf(result), result.Wall.Seconds())
	return err == nil
}

func reportPlan(t *testing.T, m *clitest.Module) bool {
	result, err := m.Workspace.Run(t.Context(), "plan", "-detailed-exitcode")
	outcome := regexp.MustCompile(`(?m)^(Plan: [^.]*|No changes)`).FindString(result.Stdout)
	t.Logf("next plan: %s, %s (%.0f s)", outcome, errorsOf(result), result.Wall.Seconds())
	return err == nil
}

// errorsOf counts a run's errors by their summary.
func errorsOf(result cli.Result) string {
	counts := map[string]int{}
	var summaries []string
	for line := range strings.Lines(result.Stderr) {
		if summary, ok := strings.CutPrefix(strings.TrimSpace(line), "Error: "); ok {
			counts[summary]++
			if counts[summary] == 1 {
				summaries = append(summaries, summary)
			}
		}
	}
	if len(summaries) == 0 {
		return "no errors"
	}
	for i, summary := range summaries {
		summaries[i] = fmt.Sprintf("%d × %q", counts[summary], summary)
	}
	return strings.Join(summaries, ", ")
}
