package route

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

const routeManifests = `route "kubernetes_manifest" {}`

// configMap declares kubernetes_manifest.NAME.
func configMap(name, value string) string {
	return fmt.Sprintf(`
resource "kubernetes_manifest" %[1]q {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = %[1]q, namespace = "default" }
    data       = { key = %[2]q }
  }
}
`, name, value)
}

func holds(t *testing.T, c *cluster.Cluster, name string) bool {
	t.Helper()
	_, err := c.Get(t.Context(), "/api/v1/namespaces/default/configmaps/"+name)
	if status, ok := errors.AsType[*cluster.StatusError](err); err != nil && (!ok || status.Code != http.StatusNotFound) {
		t.Fatal(err)
	}
	return err == nil
}

func TestCaseCertificateInAGitModuleIsCured(t *testing.T) {
	c := clitest.SharedCluster(t)
	config := gitModule(t, "m", providerCase(t, "manifest/testdata/cases/certificate/main.tf"))
	plain, routed := newModule(t, tools.KubernetesProvider, routeManifests, config, "KUBE_CONFIG_PATH="+c.Kubeconfig)
	routed.Apply()
	routed.ExpectEmptyPlan()
	expectOfficialState(t, plain)

	runtest.Must(c.Patch(t.Context(), "/apis/certs.example.test/v1/namespaces/default/certificates/x", `{"spec":{"duration":"999h"}}`))
	clitest.ExpectText(t, routed.Run("plan"), `duration = "999h0m0s" -> "24h"`)
}

func TestManifestsChangeHandsWithNoChange(t *testing.T) {
	forEachVersion(t, func(t *testing.T, provider tools.Tool) {
		c := clitest.SharedCluster(t)
		// Our provider warns of this entry, which shows that the option has reached it.
		routes := `route "kubernetes_manifest" { object_fields = ["status", "metadata.uid"] }`
		connection := fmt.Sprintf("provider \"kubernetes\" {\n  config_path = %q\n  ignore_labels = [\"x\"]\n}\n", c.Kubeconfig)
		plain, routed := newModule(t, provider, routeManifests, connection+configMap("theirs", "1"))
		plain.Apply()
		routed.ExpectEmptyPlan()

		plain.Write("asplanned.hcl", routes)
		runtest.Must(c.Create(t.Context(), "/api/v1/namespaces/default/configmaps", `{"metadata":{"name":"imported"},"data":{"key":"1"}}`))
		plain.Write("main.tf", connection+configMap("theirs", "2")+configMap("ours", "1")+configMap("imported", "1")+`
import {
  to = kubernetes_manifest.imported
  id = "apiVersion=v1,kind=ConfigMap,namespace=default,name=imported"
}`)
		clitest.ExpectText(t, routed.Apply(), "object never holds status", "1 imported, 1 added, 2 changed")
		plain.ExpectEmptyPlan()
		routed.Apply("-destroy")
		if holds(t, c, "ours") || holds(t, c, "theirs") {
			t.Error("the destroy left an object")
		}
	}, tools.OldKubernetesProvider, tools.KubernetesProvider)
}

func TestAClusterThatIsUnknownAtPlanIsNotGuessed(t *testing.T) {
	c := clitest.SharedCluster(t)
	decoy := c.NewProxy()
	defer decoy.Close()
	plain, routed := newModule(t, tools.KubernetesProvider, routeManifests, fmt.Sprintf(`
resource "terraform_data" "cluster" { input = %q }
provider "kubernetes" { config_path = terraform_data.cluster.output }
`, c.Kubeconfig)+configMap("late", "1"))
	plain.Write("decoy", c.KubeconfigFor(decoy.URL, cluster.AdminToken))
	routed.Env = append(routed.Env, "KUBE_CONFIG_PATH="+filepath.Join(plain.Dir, "decoy"))
	routed.Apply()
	if requests := decoy.TakeRequests(); !holds(t, c, "late") || len(requests) > 0 {
		t.Errorf("the object is missing, or the environment's cluster was asked: %v", requests)
	}
}

// twoClusters are the contexts "prod" and "dev" of one kubeconfig. The current one is dev.
type twoClusters struct {
	prod, dev *cluster.Cluster
	variable  string
}

func newTwoClusters(t *testing.T) twoClusters {
	c := twoClusters{prod: clitest.SharedCluster(t), dev: clitest.NewCluster(t)}
	authority := func(c *cluster.Cluster) string { return base64.StdEncoding.EncodeToString([]byte(c.Certificate)) }
	file := filepath.Join(t.TempDir(), "kubeconfig")
	err := os.WriteFile(file, fmt.Appendf(nil, `
apiVersion: v1
kind: Config
current-context: dev
contexts: [{name: prod, context: {cluster: prod, user: admin}}, {name: dev, context: {cluster: dev, user: admin}}]
clusters:
  - {name: prod, cluster: {server: %q, certificate-authority-data: %s}}
  - {name: dev, cluster: {server: %q, certificate-authority-data: %s}}
users: [{name: admin, user: {token: %q}}]
`, c.prod.URL, authority(c.prod), c.dev.URL, authority(c.dev), cluster.AdminToken), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	c.variable = "KUBE_CONFIG_PATH=" + file
	return c
}

func (c twoClusters) expectOnlyIn(t *testing.T, want *cluster.Cluster, name string) {
	t.Helper()
	if inProd, inDev := holds(t, c.prod, name), holds(t, c.dev, name); inProd != (want == c.prod) || inDev != (want == c.dev) {
		t.Errorf("%s: in prod %t, in dev %t", name, inProd, inDev)
	}
}

func TestAnObjectStaysInItsOwnCluster(t *testing.T) {
	c := newTwoClusters(t)
	t.Run("aliases", c.testAliases)
	t.Run("Terragrunt", c.testTerragrunt)
	t.Run("a variable wins under 2.38.0", func(t *testing.T) { c.testVariable(t, tools.OldKubernetesProvider, "two", c.dev) })
	t.Run("the argument wins under 3.1.0", func(t *testing.T) { c.testVariable(t, tools.KubernetesProvider, "three", c.prod) })
}

func (c twoClusters) testAliases(t *testing.T) {
	_, routed := newModule(t, tools.KubernetesProvider, routeManifests, `
provider "kubernetes" {}
provider "kubernetes" {
  alias          = "prod"
  config_context = "prod"
}
`+configMap("default", "1")+gitModule(t, "m", configMap("aliased", "1"), "providers = { kubernetes = kubernetes.prod }"), c.variable)
	routed.Apply()
	c.expectOnlyIn(t, c.dev, "default")
	c.expectOnlyIn(t, c.prod, "aliased")
}

// testVariable lets the official provider show where it goes, and requires the same of the route.
func (c twoClusters) testVariable(t *testing.T, provider tools.Tool, name string, want *cluster.Cluster) {
	config := `provider "kubernetes" { config_context = "prod" }` + configMap(name, "1")
	plain, routed := newModule(t, provider, routeManifests, config, c.variable, "KUBE_CTX=dev")
	plain.Apply()
	c.expectOnlyIn(t, want, name)
	plain.Write("main.tf", config+configMap(name+"-routed", "1"))
	clitest.ExpectText(t, routed.Apply(), "1 added, 0 changed, 0 destroyed")
	c.expectOnlyIn(t, want, name+"-routed")
}

func (c twoClusters) testTerragrunt(t *testing.T) {
	m := clitest.NewModule(t)
	m.MirrorOfficial(tools.KubernetesProvider)
	const backend = "terraform {\n  backend \"local\" {}\n}\n"
	m.Write("source/main.tf", backend+configMap("generated", "1"))
	m.Write("live/asplanned.hcl", routeManifests)
	m.Write("live/terragrunt.hcl", fmt.Sprintf(`
terraform_binary = %q
terraform { source = "../source" }
remote_state {
  backend = "local"
  config  = { path = "${get_terragrunt_dir()}/state.tfstate" }
}
generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite_terragrunt"
  contents  = "provider \"kubernetes\" { config_context = \"prod\" }"
}`, m.CLI.Program))
	apply := func(wrapper []string) cli.Result {
		line := slices.Concat(wrapper, []string{clitest.Tool(t, tools.Terragrunt), "apply", "-auto-approve", "-no-color"})
		cmd := exec.CommandContext(t.Context(), line[0], line[1:]...)
		cmd.Dir, cmd.Env = filepath.Join(m.Dir, "live"), append(slices.Clone(m.Env), c.variable, "TG_NON_INTERACTIVE=true")
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", line, err, output)
		}
		return cli.Result{Stdout: string(output)}
	}
	apply(nil)
	c.expectOnlyIn(t, c.prod, "generated")

	// Only our resource can apply the Certificate, and only prod has its definition.
	certificate := strings.Replace(providerCase(t, "manifest/testdata/cases/certificate/main.tf"), `name = "x"`, `name = "generated"`, 1)
	m.Write("source/main.tf", backend+configMap("generated", "2")+certificate)
	clitest.ExpectText(t, apply(runtest.WrapWithRoutes(t, m).Wrapper), "1 added, 1 changed, 0 destroyed")
	c.expectOnlyIn(t, c.prod, "generated")
}

// The guest may write nothing, so an apply shows who has signed in.
func TestARouteSignsInAsTheOfficialProviderDoes(t *testing.T) {
	forEachVersion(t, func(t *testing.T, provider tools.Tool) {
		c := clitest.SharedCluster(t)
		const connection = "provider \"kubernetes\" {\n  config_path = \"kubeconfig\"\n  config_context_auth_info = \"guest\"\n}\n"
		plain, routed := newModule(t, provider, routeManifests, connection+configMap("as-official", "1"), "KUBE_USER=somebody")
		plain.Write("kubeconfig", strings.Replace(c.KubeconfigFor(c.URL, cluster.AdminToken),
			"users: [", fmt.Sprintf("users: [{name: guest, user: {token: %s}}, ", cluster.GuestToken), 1))
		plain.Apply()
		plain.Write("main.tf", connection+configMap("as-official", "2"))
		if result := routed.Apply(); strings.Contains(result.Text(), "disagree") {
			t.Errorf("the route warns:\n%s", result.Output())
		}
		for _, m := range []*clitest.Module{plain, routed} {
			admin := m.Env
			m.Env = append(slices.Clone(admin), "KUBE_CTX_AUTH_INFO=guest")
			clitest.ExpectText(t, m.Fail("plan"), "forbidden")
			m.Env = admin
		}
		routed.Apply("-destroy")
	}, tools.OldKubernetesProvider, tools.KubernetesProvider)
}

func TestARotatedPasswordSurvivesAnApplyWithoutTheRoute(t *testing.T) {
	c := clitest.SharedCluster(t)
	for section, encode := range map[string]string{"data": "base64encode", "stringData": "tostring"} {
		t.Run(section, func(t *testing.T) {
			name := strings.ToLower(section)
			secret := func(user string) string {
				return fmt.Sprintf(`
resource "kubernetes_manifest" "x" {
  manifest = {
    apiVersion = "v1"
    kind       = "Secret"
    metadata   = { name = %q, namespace = "default" }
    %[2]s      = { password = %[3]s("initial"), user = %[3]s(%[4]q) }
  }
  field_manager { force_conflicts = true }
  lifecycle { ignore_changes = [manifest.%[2]s.password] }
}`, name, section, encode, user)
			}
			plain, routed := newModule(t, tools.KubernetesProvider, routeManifests, secret("a"), "KUBE_CONFIG_PATH="+c.Kubeconfig)
			routed.Apply()
			path := "/api/v1/namespaces/default/secrets/" + name
			runtest.Must(c.Patch(t.Context(), path, `{"stringData":{"password":"rotated"}}`))
			routed.Apply()

			plain.Write("main.tf", secret("b"))
			// The official provider may call its own result inconsistent, but it has written by then.
			result, _ := plain.Workspace.Run(t.Context(), "apply", "-auto-approve")
			got := fmt.Sprint(runtest.Must(c.Get(t.Context(), path))["data"])
			if want := "map[password:" + base64.StdEncoding.EncodeToString([]byte("rotated")) + " user:Yg==]"; got != want {
				t.Errorf("the Secret has %s, want %s\n%s", got, want, result.Output())
			}
			routed.Apply()
			routed.ExpectEmptyPlan()
		})
	}
}
