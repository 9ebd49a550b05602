package manifest_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// BenchmarkManifests200 applies 200 manifests and plans them again, on ours, on
// alekc/kubectl and on terraform_data, which is the floor: the CLI's own cost.
func BenchmarkManifests200(b *testing.B) {
	subjects := generated(b, 200, onFloor, onOurs, onKubectl)
	comparePlans(b, turns, subjects[0], subjects[1], narrowed(b, subjects[1]), subjects[2])
	b.ReportMetric(float64(requestsOfAPlan(subjects[1].Module)), "requests/plan")
}

// BenchmarkManifestsOfficial is the same for hashicorp/kubernetes, which takes minutes for one turn.
func BenchmarkManifestsOfficial(b *testing.B) {
	comparePlans(b, 1, generated(b, 200, onFloor, onOfficial)...)
}

// BenchmarkManifests2000 shows whether the ratio to the floor holds at ten times
// the size. It is slow: the CLI writes the whole state after each resource.
func BenchmarkManifests2000(b *testing.B) { comparePlans(b, 1, generated(b, 2000, onFloor, onOurs)...) }

// BenchmarkManifestsCorpus takes the root module that ASPLANNED_CORPUS names, or
// else a small stack of our own.
func BenchmarkManifestsCorpus(b *testing.B) {
	newNamespace(b)
	corpus := corpusFolder(b)
	floor, ours := newBenchSubject(b, "floor"), newBenchSubject(b, "ours")
	must(b, os.CopyFS(floor.Dir, os.DirFS(corpus)))
	must(b, os.CopyFS(ours.Dir, os.DirFS(corpus)))
	files, _ := filepath.Glob(filepath.Join(floor.Dir, "*.tf"))
	for _, file := range files {
		config := regexp.MustCompile(`(?m)^( *)manifest( *=)`).ReplaceAllString(clitest.ReadFile(b, file), "${1}input$2")
		floor.Write(filepath.Base(file), replaceAll(config, "kubernetes_manifest", "terraform_data"))
	}
	ours.MirrorOurs()
	ours.Write(providerFile, ourProvider(""))
	floor.install(b)
	ours.install(b)
	comparePlans(b, turns, floor, ours, narrowed(b, ours))
}

func corpusFolder(t testing.TB) string {
	corpus := cmp.Or(os.Getenv("ASPLANNED_CORPUS"), "testdata/cases/crd-with-its-resource")
	t.Logf("corpus: %s", corpus)
	return corpus
}

const providerFile = "bench_provider.tf"

const eachManifest = `
resource "kubernetes_manifest" "all" {
  for_each = local.manifests
  manifest = each.value
}`

func ourProvider(argument string) string {
	return cli.Requiring("kubernetes") + fmt.Sprintf("provider \"kubernetes\" {\n kubernetes {\n config_path = %q\n %s\n }\n}", shared.Kubeconfig, argument)
}

// A benchSubject is one applied module, with what it has cost.
type benchSubject struct {
	*clitest.Module
	name     string
	apply    time.Duration // CPU of the CLI and its providers
	plans    []time.Duration
	memoryMB float64 // the provider's peak
}

func newBenchSubject(b *testing.B, name string) *benchSubject {
	return &benchSubject{Module: clitest.NewUntunedModule(b), name: name}
}

func (s *benchSubject) install(b *testing.B) {
	s.Run("init")
	s.apply, s.memoryMB = measure(b, s.Module, "apply", "-auto-approve")
}

// These return a module that manages each of local.manifests.

func onFloor(b *testing.B) *benchSubject {
	s := newBenchSubject(b, "floor")
	s.Write("main.tf", "resource \"terraform_data\" \"all\" {\n for_each = local.manifests\n input = each.value\n}")
	return s
}

func onOurs(b *testing.B) *benchSubject {
	s := newBenchSubject(b, "ours")
	s.MirrorOurs()
	s.Write(providerFile, ourProvider(""))
	s.Write("main.tf", eachManifest)
	return s
}

func onOfficial(b *testing.B) *benchSubject {
	s := newBenchSubject(b, "official")
	s.MirrorOfficial(tools.KubernetesProvider)
	s.Write("main.tf", fmt.Sprintf("provider \"kubernetes\" { config_path = %q }", shared.Kubeconfig)+eachManifest)
	return s
}

func onKubectl(b *testing.B) *benchSubject {
	s := newBenchSubject(b, "alekc")
	must(b, s.MirrorTool("alekc", tools.KubectlProvider))
	s.Write("main.tf", fmt.Sprintf(`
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
		}`, shared.Kubeconfig))
	return s
}

// generated applies count manifests in each module.
func generated(b *testing.B, count int, modules ...func(*testing.B) *benchSubject) (subjects []*benchSubject) {
	for _, module := range modules {
		namespace := newNamespace(b)
		s := module(b)
		s.Write("manifests.tf", clitest.ReadFile(b, "testdata/bench/manifests.tf"))
		s.Write("terraform.tfvars", fmt.Sprintf("namespace = %q\ntotal = %d\n", namespace, count))
		s.install(b)
		subjects = append(subjects, s)
	}
	return subjects
}

// narrowed returns a copy of our module, for the same objects, with object_fields = [].
func narrowed(b *testing.B, ours *benchSubject) *benchSubject {
	s := newBenchSubject(b, "narrowed")
	must(b, os.CopyFS(s.Dir, os.DirFS(ours.Dir)))
	s.MirrorOurs()
	s.Write(providerFile, ourProvider("object_fields = []"))
	s.Run("init")
	s.Apply("-refresh-only")
	return s
}

// comparePlans reports the CPU time of each subject's empty plan against the first one's.
func comparePlans(b *testing.B, turns int, subjects ...*benchSubject) {
	for range turns {
		for _, s := range subjects {
			cpu, memory := measure(b, s.Module, "plan", "-detailed-exitcode")
			s.plans, s.memoryMB = append(s.plans, cpu), max(s.memoryMB, memory)
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, s := range subjects {
		state := clitest.ReadFile(b, filepath.Join(s.Dir, cli.StateFile))
		b.Logf("%-8s apply %6.1f s CPU, empty plan %5.2f s CPU, provider %3.0f MB, state %4.1f MB",
			s.name, s.apply.Seconds(), slices.Sorted(slices.Values(s.plans))[turns/2].Seconds(), s.memoryMB, float64(len(state))/1e6)
		if i > 0 {
			b.ReportMetric(medianRatio(s.plans, subjects[0].plans), s.name+"/floor")
		}
		if s.name == "alekc" {
			b.ReportMetric(medianRatio(subjects[1].plans, s.plans), subjects[1].name+"/alekc")
		}
	}
}

func requestsOfAPlan(m *clitest.Module) int {
	proxy := shared.NewProxy()
	defer proxy.Close()
	m.Env = append(m.Env, "KUBE_HOST="+proxy.URL)
	m.ExpectEmptyPlan()
	return len(proxy.TakeRequests())
}
