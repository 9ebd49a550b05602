package adopt_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/adopt"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
	"terraform.local/asplanned/internal/testbed/tools"
)

// These tests hold what adopt says to what the real programs then do.

// shell runs a script in a folder, with the module's environment and its CLI as $CLI.
func shell(t *testing.T, m *clitest.Module, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(slices.Clone(m.Env), "CLI="+clitest.Tool(t, m.CLI))
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// kubernetesModule returns a module in which both providers can be installed, and
// whose environment leads to the shared cluster.
func kubernetesModule(t *testing.T) *clitest.Module {
	t.Helper()
	c, m := clitest.SharedCluster(t), clitest.NewModule(t)
	m.MirrorOurs()
	m.MirrorOfficial(tools.KubernetesProvider)
	m.Env = append(m.Env, "KUBE_CONFIG_PATH="+c.Kubeconfig)
	return m
}

func configMap(name, more string) string {
	return fmt.Sprintf(`
resource "kubernetes_manifest" "x" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = %q, namespace = "default" }, data = { a = "1" } }
  %s
}
`, name, more)
}

// Two proxies stand for the two clusters: the environment leads to one, and only the
// generated block to the other.
func TestCaseUnderTerragruntTheObjectStaysInItsCluster(t *testing.T) {
	t.Parallel()
	c, m := clitest.SharedCluster(t), kubernetesModule(t)
	prod, dev := c.NewProxy(), c.NewProxy()
	t.Cleanup(prod.Close)
	t.Cleanup(dev.Close)
	files{"prod": c.KubeconfigFor(prod.URL, cluster.AdminToken), "dev": c.KubeconfigFor(dev.URL, cluster.AdminToken)}.writeTo(t, m.Home)
	m.Env = append(m.Env, "KUBE_CONFIG_PATH="+filepath.Join(m.Home, "dev"))
	files{
		"main.tf": "terraform {\n  backend \"local\" {}\n}\n" + configMap("terragrunt", ""),
		"live/terragrunt.hcl": fmt.Sprintf(`
terraform { source = ".." }
remote_state {
  backend = "local"
  config  = { path = "${get_terragrunt_dir()}/state.tfstate" }
}
generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite_terragrunt"
  contents  = "provider \"kubernetes\" {\n  config_path = \"%s/prod\"\n}\n"
}
`, m.Home),
	}.writeTo(t, m.Dir)
	live := filepath.Join(m.Dir, "live")
	terragrunt := `TG_TF_PATH="$CLI" TG_NON_INTERACTIVE=true '` + clitest.Tool(t, tools.Terragrunt) + "' run -- "
	expectText(t, shell(t, m, live, terragrunt+"apply -auto-approve -no-color"), "1 added")

	copies, _ := filepath.Glob(filepath.Join(live, ".terragrunt-cache", "*", "*", "provider.tf"))
	if len(copies) != 1 {
		t.Fatalf("Terragrunt generated %v", copies)
	}
	// What Terragrunt generated is recognised by its header alone, too.
	alone := files{"main.tf": manifest, "provider.tf": clitest.ReadFile(t, copies[0])}.write(t)
	for _, dir := range []string{m.Dir, alone} {
		result := run(t, adopt.Adopt, dir)
		expectText(t, listed(result.Left, dir), "is generated", "asplanned run")
		if len(result.Changes) > 0 {
			t.Errorf("changed:\n%s", result.Changes[0].Diff())
		}
	}
	if _, err := adopt.Adopt(live, nil); err == nil || !strings.Contains(err.Error(), "asplanned run -- terragrunt apply") {
		t.Errorf("in the unit's folder: %v", err)
	}
	expectText(t, shell(t, m, live, terragrunt+"init && "+terragrunt+"apply -auto-approve -no-color"), "No changes.")
	if strayed := dev.TakeRequests(); len(strayed) > 0 || !slices.ContainsFunc(prod.TakeRequests(), cluster.Request.IsWrite) {
		t.Errorf("requests to the other cluster: %v", strayed)
	}
}

func TestCaseWhatIsListedAsBreakingBreaksAndTheAdviceWorks(t *testing.T) {
	t.Parallel()
	m := kubernetesModule(t)
	files{
		"main.tf": `provider "kubernetes" {}
resource "kubernetes_manifest" "token" {
  manifest = { apiVersion = "v1", kind = "Secret", metadata = { name = "token", namespace = "default" }, data = { token = base64encode("x") } }
}
output "token" { value = kubernetes_manifest.token.object.data.token }
module "child" { source = "./child" }
`,
		"child/main.tf": configMap("child", ""),
	}.writeTo(t, m.Dir)
	m.Run("init")
	m.Apply()
	m.Run("-chdir=child", "init")
	m.Run("-chdir=child", "validate")

	result := run(t, adopt.Adopt, m.Dir)
	expectText(t, listed(result.Breaks, m.Dir), "child/main.tf:2: module in child: `terraform validate`")
	expectText(t, adopt.Report{Result: result}.String(), "A Secret's object will have no data")
	m.Run("-chdir=child", "init")
	if m.CLI.Program == tools.OpenTofu.Program {
		m.Run("-chdir=child", "validate")
	} else {
		clitest.ExpectText(t, m.Fail("-chdir=child", "validate"), "Provider configuration not present")
	}
	m.Run("init")
	clitest.ExpectText(t, m.Fail("plan"), `does not have an attribute named "data"`)

	m.Write("main.tf", strings.Replace(clitest.ReadFile(t, filepath.Join(m.Dir, "main.tf")), ".object.data", ".manifest.data", 1))
	clitest.ExpectText(t, m.Apply(), "No changes.")
}

func TestCaseThePrintedCommandsUntaint(t *testing.T) {
	t.Parallel()
	m := clitest.NewModule(t)
	m.MirrorOurs()
	m.MirrorOfficial(tools.TimeProvider)
	files{
		"main.tf": "module \"m\" {\n  source = \"./m\"\n  for_each = toset([\"a.b]\"])\n}\n",
		"m/main.tf": `
resource "time_static" "x" {
  for_each = toset(["it's \"$HOME\" $${a} é"])
  provisioner "local-exec" { command = "false" }
}
`,
	}.writeTo(t, m.Dir)
	m.Run("init")
	m.Run("workspace", "new", "prod")
	m.Fail("apply", "-auto-approve")

	commands := run(t, adopt.Adopt, m.Dir).Untaint
	m.Run("init")
	shell(t, m, m.Dir, `terraform() { "$CLI" "$@"; }; `+strings.Join(commands, "\n"))
	clitest.ExpectText(t, m.Apply(), "No changes.")
}

func TestCaseAPlanStopsOnceACopyDiffersFromItsOriginal(t *testing.T) {
	t.Parallel()
	m := kubernetesModule(t)
	m.Write("main.tf", "provider \"kubernetes\" {\n  insecure = false\n}\n"+configMap("guarded", ""))
	run(t, adopt.Adopt, m.Dir)
	m.Run("init")
	m.Run("plan")

	edit(t, m.Dir, "main.tf", "insecure = false", `config_context = "other"`)
	clitest.ExpectText(t, m.Fail("plan"), "no longer follows its original", "asplanned.kubernetes at main.tf:5 differs")
	edit(t, m.Dir, "main.tf", "{ /* added by asplanned adopt */\n  alias", "{\n  alias")
	m.Run("plan")
}
