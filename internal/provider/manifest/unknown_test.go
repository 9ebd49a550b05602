package manifest_test

import (
	"fmt"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
)

// later makes local.later unknown at plan, and this value at apply.
func (s *site) later(value string) {
	s.Write("later.tf", s.expand(fmt.Sprintf(`
		resource "terraform_data" "later" { triggers_replace = %q }
		locals { later = jsondecode(terraform_data.later.id == "" ? "0" : jsonencode(%s)) }`, value, value)))
}

func TestAnUnknownValueMayTurnOutToBeAnything(t *testing.T) {
	s := newSite(t)
	s.declare("Issuer", `labels = { hook = "roundtrip" }; spec = { isCA = local.later.flag, value = local.later.value, list = [1, local.later.value] }`)
	for _, value := range []string{
		`{ flag = false, value = "a" }`,
		`{ flag = false, value = "a", unused = 1 }`, // the update becomes a no-op
		`{ flag = true, value = { b = [1] } }`,
		`{ flag = null, value = null }`,
	} {
		s.later(value)
		s.converge()
	}
	s.expectLive(issuers+"/x", "spec", "map[list:[1 <nil>]]")
}

func TestAWhollyUnknownManifestIsUpdatedInPlace(t *testing.T) {
	s := newSite(t)
	s.configure(`resource "kubernetes_manifest" "x" { manifest = local.later }`)
	manifest := func(name, a string) string {
		return `{ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "` + name + `", namespace = "NS" }, data = { a = "` + a + `" } }`
	}
	s.later(manifest("x", "1"))
	s.converge()
	uid := s.uid(configMaps + "/x")
	s.later(manifest("x", "2"))
	clitest.ExpectText(t, s.converge(), "Planned as an update, with the name unknown")
	s.expectLive(configMaps+"/x", "data.a", "2")

	// As that warning says, another name stops the apply and loses nothing.
	s.later(manifest("y", "2"))
	s.failToApply()
	s.expectLive(configMaps+"/x", "metadata.uid", uid)
	s.ExpectPlan(replaceX)
}

func TestAnUnknownNameReplaces(t *testing.T) {
	s := newSite(t)
	s.configure(replaceAll(resource("x", "ConfigMap", ""), `name = "x"`, "name = local.later"))
	for _, name := range []string{`"x"`, `"y"`} {
		s.later(name)
		s.converge()
	}
	if s.exists(configMaps+"/x") || !s.exists(configMaps+"/y") {
		t.Error("x has not given way to y")
	}
}

func TestAConnectionThatIsUnknownAtPlanTakesOneApply(t *testing.T) {
	s := newSite(t)
	connection := func(note string) string {
		return fmt.Sprintf(`{ host = %q, token = %q, note = %q }`, s.proxy.URL, cluster.AdminToken, note)
	}
	s.Write("ca.pem", shared.Certificate)
	s.connect("host = local.later.host\n token = local.later.token\n cluster_ca_certificate = file(\"ca.pem\")")
	s.later(connection("first"))
	s.declare("ConfigMap", `data = { a = "1" }`)
	s.Run("plan")
	if requests := s.proxy.TakeRequests(); len(requests) > 0 {
		t.Errorf("the plan sent %+v", requests)
	}
	s.converge()

	s.later(connection("second"))
	s.declare("ConfigMap", `data = { a = "2" }`)
	clitest.ExpectText(t, s.converge(), "Not refreshed")
	s.expectLive(configMaps+"/x", "data.a", "2")
}

func TestANamespaceAndItsContentsTakeOneApplyInAnyOrder(t *testing.T) {
	s := newSite(t)
	s.configure(replaceAll(resource("x", "ConfigMap", ""), "NS", "NS-new") + `
		resource "kubernetes_manifest" "namespace" {
		  manifest = { apiVersion = "v1", kind = "Namespace", metadata = { name = "NS-new" } }
		}`)
	// The namespace comes only once the ConfigMap has been turned away.
	turnedAway := make(chan struct{})
	s.proxy.Inject(1, writeTo("/configmaps/x"), after(func() { close(turnedAway) }))
	s.proxy.Inject(1, writeTo("-new"), before(func() { <-turnedAway }))
	expectNoText(t, s.converge(), "Warning")
}

// definition returns a CRD of Gadgets in the test's own group.
func definition(versions ...string) string {
	list := ""
	for _, version := range versions {
		list += version + ","
	}
	return `resource "kubernetes_manifest" "crd" {
	  manifest = {
	    apiVersion = "apiextensions.k8s.io/v1", kind = "CustomResourceDefinition", metadata = { name = "gadgets.NS.example.test" }
	    spec = { group = "NS.example.test", scope = "Namespaced", names = { kind = "Gadget", plural = "gadgets" }, versions = [` + list + `] }
	  }
	}`
}

func versionOne(properties string) string {
	return fmt.Sprintf(`{ name = "v1", served = true, storage = true, schema = { openAPIV3Schema = {
	  type = "object", properties = { spec = { type = "object", properties = { %s } } } } } }`, properties)
}

const (
	gadget    = "NS.example.test/v1 Gadget"
	gadgets   = "/apis/NS.example.test/v1/namespaces/NS/gadgets"
	gadgetCRD = cluster.Definitions + "/gadgets.NS.example.test"
	afterCRD  = "depends_on = [kubernetes_manifest.crd]"
)

func TestAFieldOfADefinitionThatIsAboutToChangeDoesNotFailThePlan(t *testing.T) {
	s := newSite(t)
	const size = `size = { type = "integer" }`
	s.configure(definition(versionOne(size)) + resource("x", gadget, "spec = { size = 1 }"))
	s.converge() // without depends_on: the apply waits for the kind

	withColour := resource("x", gadget, `spec = { size = 1, colour = "red" }`, afterCRD)
	s.configure(definition(versionOne(size)) + withColour)
	clitest.ExpectText(t, s.Fail("plan"), ".spec.colour: field not declared in schema")

	s.configure(definition(versionOne(size+`, colour = { type = "string" }`)) + withColour)
	s.converge()
	s.expectLive(gadgets+"/x", "spec.colour", "red")
}

// The API server lists a new group a moment before it serves it.
func TestDiscoveryThatLagsBehindADefinitionGivesNoWarning(t *testing.T) {
	s := newSite(t)
	s.configure(definition(versionOne("")))
	s.Apply()
	s.eventually("the kind is served", func() bool { return s.exists("/apis/NS.example.test/v1") })
	s.proxy.Inject(cluster.Always, func(r cluster.Request) bool { return r.Path == s.expand("/apis/NS.example.test/v1") }, cluster.Page(404))
	s.configure(definition(versionOne(`size = { type = "integer" }`)) + resource("x", gadget, "", afterCRD))
	expectNoText(t, s.Run("plan"), "Warning")
}

func TestAnObjectMayGoWithItsDefinition(t *testing.T) {
	s := newSite(t)
	s.configure(definition(versionOne("")) + resource("x", gadget, ""))
	s.Apply()
	s.proxy.Inject(1, writeTo("/gadgets/x"), before(func() {
		s.eventually("the kind is gone", func() bool { return !s.exists("/apis/NS.example.test/v1") })
	}))
	s.Run("destroy", "-auto-approve")
	s.expectNoState()
}

func TestAKindThatNeverComesWarnsAtPlanAndTimesOut(t *testing.T) {
	s := newSite(t)
	s.declare("v1 ConfigMapp", "", `timeouts { create = "1500ms" }`)
	clitest.ExpectText(t, s.failToApply(), "Warning: Kind is not served", "Error: Kind is not served", "no ConfigMapp in v1")
}
