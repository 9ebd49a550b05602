//go:build compare

package checker

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/testbed/cluster"
	"terraform.local/asplanned/internal/testbed/tools"
	"terraform.local/asplanned/internal/testbed/vault"
)

var (
	typeBudget    = flag.Duration("type-budget", time.Minute, "the search's time for each type on a real backend")
	confirmLimit  = flag.Duration("confirm-limit", DefaultConfirmLimit, "the time for confirming the findings of a run")
	searchOnly    = flag.Bool("search-only", false, "measure the coverage on real backends without shrinking or confirming findings")
	typeScenarios = flag.Int("type-scenarios", 0, "end the search of each type on a real backend after so many scenarios")
)

// A backend starts a server for one test. It returns the options that lead a check to it,
// and a function that lists the server's objects of the types in the examples.
type backend func(t *testing.T) (target Target, objects func() []string)

func onVault(t *testing.T) (Target, func() []string) {
	server := vault.New(t)
	// Roles and keys go with their mounts, and a secret's metadata stays unless all versions are deleted.
	paths := []string{
		"sys/mounts", "sys/auth", "sys/policies/acl?list=true", "auth/token/roles?list=true",
		"identity/entity/name?list=true", "identity/group/name?list=true",
	}
	return disposable(t, tools.VaultProvider, "vault", fmt.Sprintf("provider \"vault\" {%s}\n", server.Arguments())), func() (objects []string) {
		for _, path := range paths {
			for _, name := range listInVault(t, server, path) {
				objects = append(objects, path+" "+name)
			}
		}
		return objects
	}
}

func listInVault(t *testing.T, server *vault.Server, path string) (names []string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/v1/"+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("X-Vault-Token", vault.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct{ Data map[string]json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		t.Fatal(err)
	}
	if json.Unmarshal(reply.Data["keys"], &names) != nil {
		return slices.Collect(maps.Keys(reply.Data))
	}
	return names
}

func onCluster(t *testing.T) (Target, func() []string) {
	c, err := cluster.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Stop)
	const core, rbac = "/api/v1/namespaces/default/", "/apis/rbac.authorization.k8s.io/v1/namespaces/default/"
	paths := []string{
		core + "configmaps", core + "secrets", core + "services", core + "limitranges", rbac + "roles", rbac + "rolebindings", "/apis/apps/v1/deployments",
		"/apis/autoscaling/v1/horizontalpodautoscalers", "/apis/networking.k8s.io/v1/networkpolicies", "/apis/scheduling.k8s.io/v1/priorityclasses",
	}
	providerBlock := fmt.Sprintf("provider \"kubernetes\" {\n  config_path = %q\n}\n", c.Kubeconfig)
	return disposable(t, tools.KubernetesProvider, "kubernetes", providerBlock), func() (objects []string) {
		for _, path := range paths {
			list, err := c.Get(t.Context(), path)
			if err != nil {
				t.Fatal(err)
			}
			items, _ := list["items"].([]any)
			for _, item := range items {
				objects = append(objects, fmt.Sprint(path, " ", cluster.At(item, "metadata.name")))
			}
		}
		return objects
	}
}

func onLocalFiles(t *testing.T) (Target, func() []string) {
	return Target{Provider: binaryOf(t, tools.LocalProvider), Apply: true}, nil
}

func disposable(t *testing.T, provider tools.Tool, examples, providerBlock string) Target {
	dir := t.TempDir()
	err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", examples)))
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "provider.tf"), []byte(providerBlock), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return Target{Provider: binaryOf(t, provider), Examples: dir, Apply: true, Disposable: true, Env: []string{"HOME=" + t.TempDir()}}
}

func checkType(t *testing.T, target Target, resource string, seed uint64) *report.Report {
	t.Helper()
	result := run(t, Options{
		Target: target, Resources: []string{resource}, Seed: seed, Budget: *typeBudget, Scenarios: *typeScenarios, ShrinkLimit: *typeBudget / 3,
	})
	t.Log(text(t, result))
	expectNothingFalse(t, result)
	return result
}

func mentions(f finding.Finding, text string) bool {
	return strings.Contains(fmt.Sprint(f.Summary, f.Steps, f.Details), text)
}

func TestCompareCheckerFindsKnownFaultsOnRealBackends(t *testing.T) {
	for _, fault := range []struct {
		resource string
		backend  backend
		is       func(finding.Finding) bool
	}{
		{"vault_pki_secret_backend_role", onVault, func(f finding.Finding) bool { return f.Rule == contract.Converge && f.Path == "max_ttl" }},
		{"vault_kv_secret_v2", onVault, func(f finding.Finding) bool { return f.Rule == contract.ApplyResult && f.Path == "metadata.version" }},
		{"kubernetes_deployment_v1", onCluster, func(f finding.Finding) bool { return f.Rule == contract.Recovery && mentions(f, "Identity") }},
		{"kubernetes_limit_range_v1", onCluster, func(f finding.Finding) bool { return f.Rule == contract.Crash && mentions(f, "{}") }},
		{"kubernetes_config_map_v1", onCluster, func(f finding.Finding) bool {
			return strings.HasPrefix(f.Path, "metadata[0].labels") && mentions(f, "unknown until apply")
		}},
		{"local_file", onLocalFiles, func(f finding.Finding) bool {
			return f.Rule == contract.Converge && mentions(f, "create_before_destroy")
		}},
	} {
		t.Run(fault.resource, func(t *testing.T) {
			target, _ := fault.backend(t)
			for _, seed := range []uint64{1, 2, 3} {
				t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { expectConfirmed(t, checkType(t, target, fault.resource, seed), fault.is) })
			}
		})
	}
}

// isListed reports whether the configuration of a leftover holds the name of a backend's object.
func isListed(result *report.Report, object string) bool {
	_, name, _ := strings.Cut(strings.TrimSuffix(object, "/"), " ")
	return slices.ContainsFunc(result.Leftovers, func(left report.Leftover) bool {
		return strings.Contains(fmt.Sprint(left.Configs), strconv.Quote(name))
	})
}

// The shares are means over the types, so that one large schema does not decide them.
func TestCompareCheckerCoversTypesOnRealBackends(t *testing.T) {
	for name, start := range map[string]backend{"vault": onVault, "kubernetes": onCluster} {
		t.Run(name, func(t *testing.T) {
			const types = 10
			target, objects := start(t)
			before := objects()
			options := Options{Target: target, Seed: 1, Budget: types * *typeBudget, Scenarios: *typeScenarios, ShrinkLimit: types * *typeBudget / 3}
			options.ConfirmLimit = types * *confirmLimit
			if *searchOnly {
				t.Setenv("PATH", t.TempDir())
				options.ShrinkLimit = time.Nanosecond
			}
			result := run(t, options)
			logFully(t, result)
			if !*searchOnly {
				expectNothingFalse(t, result)
			}
			unlisted := slices.DeleteFunc(objects(), func(object string) bool { return slices.Contains(before, object) || isListed(result, object) })
			if len(unlisted) > 0 {
				t.Errorf("the server still holds %q, which the report does not list", unlisted)
			}
			var set, rejected float64
			for _, r := range result.Resources {
				arguments := len(r.Exercised) + len(r.NeverExercised)
				t.Logf("%s: %d scenarios, %d rejected, %d of %d arguments, never %v",
					r.Resource, r.Scenarios, r.Rejected, len(r.Exercised), arguments, r.NeverExercised)
				set += float64(len(r.Exercised)) / float64(max(arguments, 1)) / types
				rejected += r.RejectedShare / types
			}
			t.Logf("%.0f%% of the arguments were set, and %.0f%% of the scenarios rejected", 100*set, 100*rejected)
			if len(result.Resources) != types || set < 0.9 || rejected >= 0.35 {
				t.Error("want ten types, at least 90% set and under 35% rejected")
			}
			if slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.Flaky }) {
				t.Error("a finding is flaky, as if another scenario had spoilt it")
			}
		})
	}
}
