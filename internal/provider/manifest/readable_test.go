package manifest_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
	"terraform.local/asplanned/internal/testbed/tools"
)

// What only a real CLI can show: the text of a plan, and Terraform's order of work.

var removedLine = regexp.MustCompile(`(?m)^ +- .*$`)

func expectRemovals(t *testing.T, result cli.Result, want int) {
	t.Helper()
	if lines := removedLine.FindAllString(result.Stdout, -1); len(lines) != want {
		t.Errorf("%d lines show as removed, want %d:\n%s", len(lines), want, result.Stdout)
	}
}

func withVariables(count int, lastValue string) string {
	return resource("x", "Deployment", deployment("", fmt.Sprintf(
		`{ name = "c", image = "web:1", args = [for i in range(%d) : "a${i}"], env = [for i in range(%[1]d) : { name = "V${i}", value = i == 10 ? %s : "x" }] }`,
		count, lastValue))) + `output "all" { value = kubernetes_manifest.x.object }`
}

func TestCaseAnAddedVariableShowsNoOtherAsRemoved(t *testing.T) {
	s := newSite(t)
	s.configure(withVariables(10, `"x"`))
	s.Apply()
	s.configure(withVariables(11, `"x"`))
	expectRemovals(t, s.converge(), 0)
}

func TestAnAdoptedObjectShowsNothingThatStaysAsRemoved(t *testing.T) {
	p := newPair(t)
	p.onOfficial(withVariables(10, `"x"`))
	p.Apply()
	p.later(`"x"`)
	p.onOurs(withVariables(11, "local.later"))
	expectRemovals(t, p.converge(), 0)
}

func TestCaseDroppingAComputedFieldShowsWhatThatOverwrites(t *testing.T) {
	s := newSite(t)
	s.declare("Deployment", deployment("replicas = 2", web), force, `computed_fields = ["spec.replicas"]`)
	s.Apply()
	s.patch(deployments+"/x", `{"spec":{"replicas":30}}`)
	s.declare("Deployment", deployment("replicas = 2", web), force)
	clitest.ExpectText(t, s.converge(), "replicas = 30 -> 2", "Apply changes more than the diff of manifest shows")
	s.expectLive(deployments+"/x", "spec.replicas", "2")
}

func TestObjectHasWhatAnUpdateWaitedFor(t *testing.T) {
	s := newSite(t)
	s.Write("outputs.tf", `output "result" { value = kubernetes_manifest.x.object.metadata.annotations.result }`)
	for _, rev := range []string{"1", "2"} {
		s.declare("ConfigMap", `data = { rev = "`+rev+`" }`, `wait { fields = { "metadata.annotations.result" = "done-`+rev+`" } }`)
		s.proxy.Inject(1, writeTo("/x"), after(func() { s.patch(configMaps+"/x", `{"metadata":{"annotations":{"result":"done-`+rev+`"}}}`) }))
		clitest.ExpectText(t, s.Apply(), `result = "done-`+rev+`"`)
	}
	s.ExpectEmptyPlan()
}

func TestCaseARenamedAddressEndsWithTheObjectThere(t *testing.T) {
	s := newSite(t)
	declare := func(key string) { s.declare("ConfigMap", "", `for_each = toset(["`+key+`"])`) }
	declare("old.yaml")
	s.Apply()
	declare("new.yaml")
	// The create finds the object before the delete has removed it.
	s.proxy.Inject(1, writeTo("/x"), before(func() { time.Sleep(time.Second) }))
	clitest.ExpectText(t, s.converge(), "Warning: Object is deleted and created again", "moved {")
	s.get(configMaps + "/x")
}

func TestTheWarningForATaintedResourceNamesUntaint(t *testing.T) {
	s := newSite(t)
	s.declare("ConfigMap", "")
	s.Apply()
	s.Run("taint", x)
	result := s.Run("plan")
	clitest.ExpectText(t, result, "terraform untaint")
	expectNoText(t, result, "import")
}

func TestDestroyLeavesASuccessorThatARefreshHasSeen(t *testing.T) {
	s := newSite(t)
	s.declare("ConfigMap", `data = { db = "ours" }`)
	s.Apply()
	s.remove(configMaps + "/x")
	s.create(configMaps, `{metadata: {name: x}, data: {db: theirs}}`)
	clitest.ExpectText(t, s.Run("destroy", "-auto-approve"), "Another object has taken the name")
	s.expectLive(configMaps+"/x", "data.db", "theirs")
}

func TestAStatusInAManifestIsIgnored(t *testing.T) {
	s := newSite(t)
	s.configure(replaceAll(definition(versionOne("")), "spec = { group", `status = { acceptedNames = { kind = "", plural = "" }, storedVersions = null }
		spec = { group`))
	expectNoText(t, s.converge(), "Warning")
	s.declare("Issuer", `status = { ready = true }`)
	clitest.ExpectText(t, s.Apply(), "Warning: status is ignored")
	s.expectLive(issuers+"/x", "status", "<nil>")
}

func TestGeneratedConfigurationConverges(t *testing.T) {
	s := newSite(t)
	s.create(configMaps, `{metadata: {name: x}, data: {a: b}}`)
	// Terraform generates the provider's own name, whatever the module calls it.
	s.Write("versions.tf", cli.Requiring("asplanned"))
	s.Write("provider.tf", "provider \"asplanned\" {\n kubernetes { config_path = \"kubeconfig\" }\n}")
	if clitest.CLI().String() == tools.OldestTerraform.String() { // it also looks for the provider that the type implies
		s.MirrorOfficial(tools.KubernetesProvider)
		s.Write("implied.tf", `provider "kubernetes" {}`)
		s.Run("init")
	}
	s.configure("import {\n provider = asplanned\n to = " + x + "\n id = \"apiVersion=v1,kind=ConfigMap,namespace=NS,name=x\"\n}")
	if clitest.CLI().String() == tools.Terraform.String() {
		s.Run("plan", "-generate-config-out=generated.tf")
	} else {
		// These do not ask the provider. This is the edit that the resource's page gives for them.
		s.Fail("plan", "-generate-config-out=generated.tf")
		generated := clitest.ReadFile(t, filepath.Join(s.Dir, "generated.tf"))
		s.Write("generated.tf", regexp.MustCompile(`(?m)^ *object +=`).ReplaceAllString(
			regexp.MustCompile(`(?m)^ *manifest += null$`).ReplaceAllString(generated, ""), "manifest ="))
	}
	s.converge()
	s.patch(configMaps+"/x", `{"data":{"a":"theirs"}}`)
	s.expectDiff(`"theirs" -> "b"`)
}

func TestObjectFieldsCanBeSetAndRemovedAndLeft(t *testing.T) {
	p := newPair(t)
	narrow := func(argument string) {
		p.Write("provider.tf", "provider \"kubernetes\" { config_path = \"kubeconfig\" }\n"+
			"provider \"asplanned\" {\n kubernetes {\n config_path = \"kubeconfig\"\n"+argument+"\n}\n}")
	}
	config := resource("x", "Service", `spec = { ports = [{ port = 80 }] }`)
	p.onOurs(config)
	narrow(`object_fields = ["spec.clusterIP"]`)
	p.Apply()
	if got, want := jsonOf(t, p.stored("spec")), jsonOf(t, map[string]any{"clusterIP": cluster.At(p.get(services+"/x"), "spec.clusterIP")}); got != want {
		t.Errorf("object.spec is %s, want %s", got, want)
	}
	narrow("")
	p.expectQuietSwitch()
	if p.stored("spec.ports") == nil {
		t.Error("object has not got its ports back")
	}
	narrow("object_fields = []")
	p.expectQuietSwitch()
	config = replaceAll(config, "80", "81")
	p.onOurs(config)
	p.Apply()
	if p.stored("spec") != nil || p.stored("metadata.name") != "x" {
		t.Errorf("object is %v", p.Instance(x).Attributes["object"])
	}
	p.onOfficial(config)
	p.expectQuietSwitch()
}
