package manifest_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
	"terraform.local/asplanned/internal/testbed/tools"
)

// A pair is a site with both providers, whose resources can go from one to the other.
type pair struct{ *site }

func newPair(t *testing.T) pair {
	s := newSite(t)
	s.MirrorOfficial(tools.KubernetesProvider)
	s.Write("versions.tf", replaceAll(cli.Requiring("asplanned"), "required_providers {", `required_providers {
		kubernetes = { source = "hashicorp/kubernetes" }`))
	s.Write("provider.tf", `
		provider "kubernetes" { config_path = "kubeconfig" }
		provider "asplanned" {
		  kubernetes { config_path = "kubeconfig" }
		}`)
	s.Run("init")
	return pair{s}
}

func (p pair) onOfficial(config string) { p.configure(config) }

func (p pair) onOurs(config string) {
	p.configure(strings.ReplaceAll(config, "  manifest = {", "  provider = asplanned\n  manifest = {"))
}

// expectQuietSwitch requires an empty plan, and stores its refresh.
func (p pair) expectQuietSwitch() {
	p.t.Helper()
	p.proxy.TakeRequests()
	p.ExpectEmptyPlan("-out=" + cli.SavedPlan)
	p.Run("apply", cli.SavedPlan)
	p.expectNoWrites()
}

func jsonOf(t testing.TB, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	return string(text)
}

func TestTheSchemaIsTheOfficialOne(t *testing.T) {
	s := newSite(t)
	var official tfjson.ProviderSchema
	must(t, json.Unmarshal([]byte(clitest.ReadFile(t, "testdata/official/schema-3.1.0.json")), &official))
	ours := s.OurSchema()
	const name = "kubernetes_manifest"
	if diff := cmp.Diff(clitest.Outline(official.ResourceSchemas[name]), clitest.Outline(ours.ResourceSchemas[name])); diff != "" {
		t.Error(diff)
	}
	// These three say nothing about the connection, or about this resource.
	connection := official.ConfigSchema.Block
	delete(connection.Attributes, "ignore_annotations")
	delete(connection.Attributes, "ignore_labels")
	delete(connection.NestedBlocks, "experiments")
	block := ours.ConfigSchema.Block.NestedBlocks["kubernetes"].Block
	for _, option := range []string{"object_fields", "strict_drift", "dry_run"} {
		delete(block.Attributes, option)
	}
	if diff := cmp.Diff(clitest.Outline(official.ConfigSchema), clitest.Outline(&tfjson.Schema{Block: block})); diff != "" {
		t.Error(diff)
	}
}

func TestOfficialToOursAndBackIsQuiet(t *testing.T) {
	p := newPair(t)
	config := replaceAll(clitest.ReadFile(t, "testdata/official/main.tf"), `"default"`, `"NS"`) +
		resource("config", "ConfigMap", `data = { port = 80, a = "1" }`) +
		resource("secret", "Secret", `data = { a = "YQ==" }`) +
		resource("service", "Service", `spec = { ports = [{ port = 80 }] }`) + `
		output "whole" { value = [for r in [
		  kubernetes_manifest.deployment, kubernetes_manifest.certificate, kubernetes_manifest.config, kubernetes_manifest.service,
		] : r.object] }`
	p.onOfficial(config)
	p.Apply()
	p.Apply("-refresh-only") // the official provider fills in defaults only now
	p.onOurs(config)
	p.expectQuietSwitch()
	p.onOfficial(config)
	p.expectQuietSwitch()

	// The same once ours has updated the objects, with the values unknown at plan.
	config = replaceAll(config, "web:1", "web:2", `a = "1"`, "a = local.later") + `
		output "unset" { value = kubernetes_manifest.deployment.object.spec.template.spec.containers[0].command == null }
		resource "terraform_data" "user" { triggers_replace = kubernetes_manifest.config.object.data.port }`
	p.onOurs(config)
	for _, value := range []string{`"2"`, `("2")`} {
		p.later(value)
		expectNoText(t, p.converge(), "terraform_data.user must be replaced")
	}
	p.onOfficial(config)
	p.ExpectPlan(map[string]string{})
}

func TestWhatOursCreatedCanGoToTheOfficialProviderAndReturn(t *testing.T) {
	p := newPair(t)
	config := resource("x", "Deployment", deployment("replicas = 2", web)) + resource("secret", "Secret", `data = { a = "YQ==" }`) +
		resource("free", "Certificate", `spec = { values = { a = [1, "b"] } }`) + resource("bare", "Issuer", `spec = { a = 1 }`) + `
		resource "kubernetes_manifest" "role" {
		  manifest = { apiVersion = "rbac.authorization.k8s.io/v1", kind = "ClusterRole", metadata = { name = "NS:role" } }
		}`
	p.onOurs(config)
	p.Apply()
	p.onOfficial(config)
	p.expectQuietSwitch()

	// Our private state is out of date after this, and must not be believed.
	config = replaceAll(config, "replicas = 2", "replicas = 3")
	p.onOfficial(config)
	p.Apply()
	p.onOurs(config + "\nmoved {\n from = kubernetes_manifest.old\n to = kubernetes_manifest.x\n}")
	p.Run("state", "mv", x, "kubernetes_manifest.old")
	p.ExpectPlan(map[string]string{})
	p.patch(deployments+"/x", `{"spec":{"replicas":2}}`)
	p.expectDiff("replicas = 2 -> 3")
}

func TestSomebodyWhoWasHitUntaintsAndConverges(t *testing.T) {
	p := newPair(t)
	config := ""
	for _, name := range []string{"certificate", "quantities", "sidecar", "empty-values", "string-data"} {
		config += replaceAll(clitest.ReadFile(t, "testdata/cases/"+name+"/main.tf"), `"default"`, `"NS"`, `"x"`, `"`+name+`"`)
	}
	p.onOfficial(config)
	if failures := strings.Count(p.failToApply().Text(), "inconsistent result after apply"); failures < 5 {
		t.Errorf("the official provider failed only %d times", failures)
	}
	state, err := p.State()
	must(t, err)
	for address := range state {
		p.Run("untaint", address)
	}
	// Drift that the official provider never saw shows; a respelling by others does not.
	p.patch(certificates+"/certificate", `{"spec":{"duration":"999h","renewBefore":"60m"}}`)
	p.onOurs(config)
	plan := p.ExpectPlan(map[string]string{"kubernetes_manifest.certificate": "update"})
	clitest.ExpectText(t, plan.Result, `"999h0m0s" -> "24h"`)
	expectNoText(t, plan.Result, `-> "1h"`, "canary", encoded("canary-1"))
	p.patch(certificates+"/certificate", `{"spec":{"duration":"24h"}}`)
	p.expectQuietSwitch()

	p.converge(step2)
	p.expectLive(secrets+"/string-data", "data", "map[new:"+encoded("canary-2")+"]")
}

func TestAStateOfTheOfficialProviderOpens(t *testing.T) {
	s := newSite(t)
	inNamespace := func(name string) string {
		return replaceAll(clitest.ReadFile(t, "testdata/official/"+name), `"default"`, fmt.Sprintf("%q", s.namespace))
	}
	s.configure(inNamespace("main.tf"))
	s.Apply()
	s.Write(cli.StateFile, replaceAll(inNamespace("state-3.1.0.tfstate"), "registry.terraform.io/hashicorp/kubernetes", "terraform.local/asplanned/asplanned"))
	s.ExpectEmptyPlan("-refresh=false")
	s.ExpectEmptyPlan()
	s.Run("destroy", "-auto-approve", "-refresh=false")
	if s.exists(deployments + "/s310") {
		t.Error("the Deployment is still there")
	}
}

func TestAnArgumentOverridesItsVariableOnBothProviders(t *testing.T) {
	p := newPair(t)
	p.Write("wrong", shared.KubeconfigFor(p.proxy.URL, cluster.GuestToken))
	p.Env = append(p.Env, "KUBE_CONFIG_PATH=wrong")
	config := resource("x", "ConfigMap", "")
	p.onOfficial(config)
	p.Apply()
	p.onOurs(config)
	clitest.ExpectText(t, p.ExpectEmptyPlan(), "An argument and its variable disagree", "KUBE_CONFIG_PATH")
}
