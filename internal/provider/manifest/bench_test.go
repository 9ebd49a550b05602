package manifest_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// BenchmarkManifests200 applies 200 manifests and plans them again, on each
// provider and on terraform_data, which is the floor: the CLI's own cost.
func BenchmarkManifests200(b *testing.B) {
	results := race(b, 200, 5, floor, ours, kubectl, official)
	for _, peer := range []contender{kubectl, official} {
		b.ReportMetric(ratio(results[ours.name].plan, results[peer.name].plan), "plan-cpu/"+peer.name)
	}
}

// BenchmarkManifests2000 shows whether the ratio to the floor holds at ten times
// the size. It is slow: the CLI writes the whole state after each resource.
func BenchmarkManifests2000(b *testing.B) { race(b, 2000, 1, floor, ours) }

type contender struct {
	name string
	// setUp installs the provider, and returns its configuration and a resource
	// in which each.value is a manifest.
	setUp func(testing.TB, *clitest.Module, string) string
	// slow has it plan only once.
	slow bool
}

const eachManifest = `
resource "kubernetes_manifest" "all" {
  for_each = local.manifests
  manifest = each.value
}`

var (
	floor = contender{"floor", func(testing.TB, *clitest.Module, string) string {
		return "resource \"terraform_data\" \"all\" {\n for_each = local.manifests\n input = each.value\n}"
	}, false}
	ours = contender{"ours", func(_ testing.TB, m *clitest.Module, kubeconfig string) string {
		m.MirrorOurs()
		return cli.Requiring("kubernetes") + fmt.Sprintf("provider \"kubernetes\" {\n kubernetes { config_path = %q }\n}", kubeconfig) + eachManifest
	}, false}
	official = contender{"official", func(_ testing.TB, m *clitest.Module, kubeconfig string) string {
		m.MirrorOfficial(tools.KubernetesProvider)
		return fmt.Sprintf("provider \"kubernetes\" { config_path = %q }", kubeconfig) + eachManifest
	}, true}
	kubectl = contender{"alekc", func(t testing.TB, m *clitest.Module, kubeconfig string) string {
		must(t, m.MirrorTool("alekc", tools.KubectlProvider))
		return fmt.Sprintf(`
			terraform {
			  required_providers {
			    kubectl = { source = "alekc/kubectl" }
			  }
			}
			provider "kubectl" { config_path = %q }
			resource "kubectl_manifest" "all" {
			  for_each          = local.manifests
			  yaml_body         = yamlencode(each.value)
			  server_side_apply = true
			  wait_for_rollout  = false
			}`, kubeconfig)
	}, false}
)

type cost struct {
	apply, plan time.Duration // CPU of the CLI and its providers
	memoryMB    float64       // the provider's peak
}

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }

func race(b *testing.B, count, rounds int, contenders ...contender) map[string]cost {
	must(b, startShared())
	modules, results, plans := map[string]*clitest.Module{}, map[string]cost{}, map[string][]time.Duration{}
	for _, c := range contenders {
		namespace := fmt.Sprintf("bench%d", namespaces.Add(1))
		_, err := shared.Create(b.Context(), "/api/v1/namespaces", "metadata: {name: "+namespace+"}")
		must(b, err)
		m := clitest.NewUntunedModule(b)
		m.Write("main.tf", c.setUp(b, m, shared.Kubeconfig))
		m.Write("manifests.tf", clitest.ReadFile(b, "testdata/bench/manifests.tf"))
		m.Write("terraform.tfvars", fmt.Sprintf("namespace = %q\ntotal = %d\n", namespace, count))
		m.Run("init")
		cpu, memory := measure(b, m, "apply", "-auto-approve")
		modules[c.name], results[c.name] = m, cost{apply: cpu, memoryMB: memory}
	}
	// The plans take turns, so that a busy moment does not fall on one of them.
	for round := range rounds {
		for _, c := range contenders {
			if round == 0 || !c.slow {
				cpu, memory := measure(b, modules[c.name], "plan", "-detailed-exitcode")
				plans[c.name] = append(plans[c.name], cpu)
				results[c.name] = cost{apply: results[c.name].apply, memoryMB: max(memory, results[c.name].memoryMB)}
			}
		}
	}
	for _, c := range contenders {
		result := results[c.name]
		result.plan = slices.Sorted(slices.Values(plans[c.name]))[len(plans[c.name])/2]
		results[c.name] = result
		state := clitest.ReadFile(b, filepath.Join(modules[c.name].Dir, cli.StateFile))
		b.Logf("%-8s apply %6.1f s CPU, empty plan %5.2f s CPU, provider %3.0f MB, state %4.1f MB",
			c.name, result.apply.Seconds(), result.plan.Seconds(), result.memoryMB, float64(len(state))/1e6)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ratio(results[ours.name].apply, results[floor.name].apply), "apply-cpu/floor")
	b.ReportMetric(ratio(results[ours.name].plan, results[floor.name].plan), "plan-cpu/floor")
	b.ReportMetric(results[ours.name].memoryMB, "provider-MB")
	b.ReportMetric(float64(requestsOfAPlan(modules[ours.name])), "requests/plan")
	return results
}

func requestsOfAPlan(m *clitest.Module) int {
	proxy := shared.NewProxy()
	defer proxy.Close()
	m.Env = append(m.Env, "KUBE_HOST="+proxy.URL)
	m.ExpectEmptyPlan()
	return len(proxy.TakeRequests())
}

// measure runs a command that must succeed, and returns its CPU time and the
// peak memory of its providers.
func measure(b *testing.B, m *clitest.Module, args ...string) (cpu time.Duration, memoryMB float64) {
	var output bytes.Buffer
	cmd := m.Command(b.Context(), args...)
	cmd.Stdout, cmd.Stderr = &output, &output
	must(b, cmd.Start())
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			if err != nil {
				b.Fatalf("%v: %v\n%s", args, err, output.Bytes()[max(0, output.Len()-4000):])
			}
			return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), memoryMB
		case <-time.After(50 * time.Millisecond):
			memoryMB = max(memoryMB, peakOfProviders(cmd.Process.Pid))
		}
	}
}

// peakOfProviders reads Linux's /proc, and gives 0 elsewhere. A process may end
// while it is being read, so errors are passed over.
func peakOfProviders(parent int) (megabytes float64) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			// Between fork and exec, a child still has the CLI's memory.
			if program, _ := os.ReadFile("/proc/" + child + "/cmdline"); !bytes.Contains(program, []byte("terraform-provider-")) {
				continue
			}
			status, _ := os.ReadFile("/proc/" + child + "/status")
			_, peak, _ := strings.Cut(string(status), "VmHWM:")
			var kibibytes float64
			if _, err := fmt.Sscan(peak, &kibibytes); err == nil {
				megabytes = max(megabytes, kibibytes*1024/1e6)
			}
		}
	}
	return megabytes
}
