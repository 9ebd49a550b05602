package manifest_test

import (
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestAnImportIsFollowedByOneUpdateThatKeepsTheObject(t *testing.T) {
	s := newSite(t)
	s.create(services, `{metadata: {name: x, labels: {team: theirs}}, spec: {ports: [{port: 80}]}}`)
	uid := s.uid(services + "/x")
	s.declare("Service", `labels = { app = "web" }; spec = { ports = [{ port = 80 }] }`)
	clitest.ExpectText(t, s.Fail("import", x, "default/x"), "An ID looks like")
	clitest.ExpectText(t, s.Fail("import", x, s.expand("apiVersion=v1,kind=Service,namespace=NS,name=y")), "does not exist")
	s.Run("import", x, s.expand("name=x,apiVersion=v1,kind=Service,namespace=NS"))
	s.expectNoWrites()

	// for_each needs the cluster IP to be known at plan.
	s.Write("user.tf", `resource "terraform_data" "user" { for_each = toset([kubernetes_manifest.x.object.spec.clusterIP]) }`)
	s.converge()
	s.expectLive(services+"/x", "metadata.uid", uid)
	s.expectLive(services+"/x", "metadata.labels", "map[app:web team:theirs]")
	s.patch(services+"/x", `{"metadata":{"labels":{"app":"other"}}}`)
	s.expectDiff(`"other" -> "web"`)
}

func TestImportBlocksTakeAnIDOrAnIdentity(t *testing.T) {
	s := newSite(t)
	s.create(secrets, `{metadata: {name: x}, stringData: {a: canary}}`)
	secret := `id = "apiVersion=v1,kind=Secret,namespace=NS,name=x"`
	namespace := `id = "apiVersion=v1,kind=Namespace,name=NS"`
	if clitest.CLI().String() == tools.Terraform.String() { // the pinned OpenTofu has no identities
		secret = `identity = { api_version = "v1", kind = "Secret", namespace = "NS", name = "x" }`
		namespace = `identity = { api_version = "v1", kind = "Namespace", name = "NS" }`
	}
	s.configure(resource("x", "Secret", `stringData = { b = "b" }`) + `
		resource "kubernetes_manifest" "namespace" {
		  manifest = { apiVersion = "v1", kind = "Namespace", metadata = { name = "NS" } }
		}
		import {
		  to = kubernetes_manifest.x
		  ` + secret + `
		}
		import {
		  to = kubernetes_manifest.namespace
		  ` + namespace + `
		}`)
	plan := s.ExpectPlan(map[string]string{x: "update", "kubernetes_manifest.namespace": "update"})
	expectNoText(t, plan.Result, "canary", encoded("canary"))
	s.Run("apply", cli.SavedPlan)
	s.ExpectEmptyPlan()
	s.expectUnstored("canary")
}

func TestAnImportWhoseManifestIsIgnoredIsNeverWritten(t *testing.T) {
	s := newSite(t)
	s.create(configMaps, `{metadata: {name: x}}`)
	s.declare("ConfigMap", `data = { a = "1" }`, `computed_fields = ["data"]`, "lifecycle { ignore_changes = [manifest] }")
	s.Run("import", x, s.expand("apiVersion=v1,kind=ConfigMap,namespace=NS,name=x"))
	s.converge()
	s.expectNoWrites()
}

func TestTheExampleConverges(t *testing.T) {
	s := newSite(t)
	const example = "../../../examples/resources/kubernetes_manifest/resource.tf"
	s.Write("provider.tf", "")
	s.Write("versions.tf", cli.Requiring("asplanned"))
	s.configure(replaceAll(clitest.ReadFile(t, example),
		"~/.kube/config", "kubeconfig", `"default"`, `"NS"`, `{ name = "web", namespace`, `{ name = "x", namespace`))
	s.reportLater(deployments, `{"observedGeneration":1,"replicas":2,"updatedReplicas":2,"readyReplicas":2,"availableReplicas":2}`)
	s.converge()
}
