package manifest_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
)

func writeTo(suffix string) func(cluster.Request) bool {
	return func(r cluster.Request) bool { return r.IsWrite() && strings.HasSuffix(r.Path, suffix) }
}

// before lets something happen just before a request reaches the API server.
func before(event func()) cluster.Fault {
	return func(w http.ResponseWriter, r *http.Request, upstream http.Handler) { event(); upstream.ServeHTTP(w, r) }
}

func after(event func()) cluster.Fault {
	return func(w http.ResponseWriter, r *http.Request, upstream http.Handler) { upstream.ServeHTTP(w, r); event() }
}

func (s *site) expectNoState() {
	s.t.Helper()
	if state, _ := s.State(); len(state) > 0 { // a missing file counts as an empty state
		s.t.Errorf("the state holds %v", state)
	}
}

func TestCreateRefusesAnExistingObjectAndPrintsItsImportBlock(t *testing.T) {
	s := newSite(t)
	s.create(configMaps, `{metadata: {name: x}, data: {a: theirs}}`)
	s.declare("ConfigMap", `data = { a = "ours" }`, force)
	clitest.ExpectText(t, s.failToApply(), "Warning: Object already exists", "Error: Object already exists",
		s.expand(`import { to = kubernetes_manifest.NAME id = "apiVersion=v1,kind=ConfigMap,namespace=NS,name=x" }`))
	s.expectNoWrites()
	s.expectNoState()
}

func TestCreateRefusesAnObjectThatAppearsAtTheLastMoment(t *testing.T) {
	s := newSite(t)
	s.proxy.Inject(1, writeTo("/x"), before(func() { s.create(configMaps, `{metadata: {name: x}, data: {a: theirs}}`) }))
	s.declare("ConfigMap", `data = { a = "ours" }`, force)
	clitest.ExpectText(t, s.failToApply(), "Error: Object already exists")
	s.expectLive(configMaps+"/x", "data.a", "theirs")
	s.expectNoState()
}

func TestANewNameNamespaceOrKindReplaces(t *testing.T) {
	s := newSite(t)
	config := resource("x", "Certificate", "")
	s.configure(config)
	s.Apply()
	for _, edit := range [][]string{{`name = "x"`, `name = "y"`}, {"NS", "default"}, {"Certificate", "Issuer"}, {"certs.", "other."}} {
		s.configure(replaceAll(config, edit...))
		s.ExpectPlan(replaceX)
	}
}

func TestARenamedServiceMayKeepItsNodePort(t *testing.T) {
	s := newSite(t)
	// The server picks its own node ports from the top of the range.
	config := resource("x", "Service", `spec = { type = "NodePort", ports = [{ port = 80, nodePort = 30001 }] }`)
	s.configure(config)
	s.Apply()
	s.configure(replaceAll(config, `name = "x"`, `name = "y"`, "port = 80", "port = 80, scheme = 1"))
	clitest.ExpectText(t, s.Fail("plan"), "scheme: field not declared")
	s.configure(replaceAll(config, `name = "x"`, `name = "y"`))
	s.converge()
}

func TestASavedPlanLeavesASuccessorOfTheObjectAlone(t *testing.T) {
	s := newSite(t)
	succeed := func() {
		s.remove(configMaps + "/x")
		s.create(configMaps, `{metadata: {name: x}, data: {a: theirs}}`)
	}
	s.declare("ConfigMap", `data = { a = "1" }`, force)
	s.Apply()
	s.declare("ConfigMap", `data = { a = "2" }`, force)
	s.ExpectPlan(updateX)
	succeed()
	clitest.ExpectText(t, s.Fail("apply", cli.SavedPlan), "Object changed since it was read")
	s.expectDiff(`"theirs" -> "2"`)

	s.Apply()
	// So late that only the precondition can catch it.
	s.proxy.Inject(1, writeTo("/x"), before(succeed))
	clitest.ExpectText(t, s.Run("destroy", "-auto-approve"), "Another object has taken the name")
	s.expectLive(configMaps+"/x", "data.a", "theirs")
}

func TestAnUpdateDoesNotBringBackADeletedObject(t *testing.T) {
	s := newSite(t)
	s.declare("ConfigMap", `data = { a = "1" }`)
	s.Apply()
	s.declare("ConfigMap", `data = { a = "2" }`)
	s.proxy.Inject(1, writeTo("/x"), before(func() { s.remove(configMaps + "/x") }))
	clitest.ExpectText(t, s.failToApply(), "the object does not exist")
	s.ExpectPlan(createX)
}

func TestDeleteWaitsForFinalizers(t *testing.T) {
	s := newSite(t)
	declare := func(timeout string) {
		s.declare("ConfigMap", `finalizers = ["example.test/hold"];`, `timeouts { delete = "`+timeout+`" }`)
	}
	declare("1500ms")
	s.Apply()
	clitest.ExpectText(t, s.Fail("destroy", "-auto-approve"), "still being deleted", "example.test/hold")
	declare("1m")
	s.proxy.TakeRequests()
	clitest.ExpectText(t, s.Apply(), "Warning: Object is being deleted")
	s.expectNoWrites()

	s.proxy.Inject(1, writeTo("/x"), after(func() {
		s.proxy.Inject(1, func(cluster.Request) bool { return true }, after(func() { s.patch(configMaps+"/x", `{"metadata":{"finalizers":null}}`) }))
	}))
	s.Run("destroy", "-auto-approve")
	if s.exists(configMaps + "/x") {
		t.Error("destroy returned before the object was gone")
	}
}

func TestOnlyTheObjectsOwnNotFoundMeansGone(t *testing.T) {
	s := newSite(t)
	s.declare("Certificate", "")
	s.Apply()
	under := func(prefix string) func(cluster.Request) bool {
		return func(r cluster.Request) bool { return strings.HasPrefix(r.Path, prefix) }
	}
	for _, prefix := range []string{"/", "/apis/certs.example.test", "/apis/certs.example.test/v1/"} {
		s.proxy.Inject(cluster.Always, under(prefix), cluster.Page(http.StatusNotFound))
		clitest.ExpectText(t, s.Fail("plan"), "Cannot read the object", "404")
		s.proxy.Heal()
	}
	s.proxy.Inject(cluster.Always, under("/"), cluster.Page(http.StatusOK))
	clitest.ExpectText(t, s.Fail("plan"), "check that the host is a Kubernetes API server")
	s.proxy.Heal()

	s.Write("kubeconfig", shared.KubeconfigFor(s.proxy.URL, cluster.GuestToken))
	clitest.ExpectText(t, s.Fail("plan"), "forbidden")
	s.proxy.Close()
	clitest.ExpectText(t, s.Fail("plan"), "connection refused")

	s.Write("kubeconfig", shared.KubeconfigFor(shared.URL, cluster.AdminToken))
	s.remove(certificates + "/x")
	s.ExpectPlan(createX)
}

func TestAVersionOrAKindThatIsNoLongerServedKeepsTheState(t *testing.T) {
	s := newSite(t)
	const schema = `schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`
	must(t, shared.Define(t.Context(), s.expand(`
metadata: {name: gadgets.NS.example.test}
spec:
  group: NS.example.test
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions: [{name: v1, served: true, storage: false, `+schema+`}, {name: v2, served: true, storage: true, `+schema+`}]`)))
	const inV2 = "/apis/NS.example.test/v2/namespaces/NS/gadgets/x"
	unlisted := func(version string) func() bool {
		return func() bool {
			return !s.exists("/apis/NS.example.test/"+version) && !strings.Contains(jsonOf(t, s.get("/apis")), s.expand("NS.example.test/"+version))
		}
	}
	s.declare(gadget, "spec = { size = 1 }", force)
	s.Apply()
	uid := s.uid(inV2)

	s.patch(gadgetCRD, `[{"op":"replace","path":"/spec/versions/0/served","value":false}]`)
	s.eventually("v1 is gone", unlisted("v1"))
	clitest.ExpectText(t, s.ExpectEmptyPlan(), s.expand("was read as NS.example.test/v2"))
	s.patch(inV2, `{"spec":{"size":2}}`)
	s.expectDiff("size = 2 -> 1")
	s.declare("NS.example.test/v2 Gadget", "spec = { size = 1 }", force)
	s.converge()
	s.expectLive(inV2, "metadata.uid", uid)

	s.patch(gadgetCRD, `[{"op":"replace","path":"/spec/versions/1/served","value":false}]`)
	s.eventually("v2 is gone", unlisted("v2"))
	clitest.ExpectText(t, s.ExpectEmptyPlan(), "Warning: Kind is no longer served", "state rm")
	clitest.ExpectText(t, s.Fail("destroy", "-auto-approve"), "Error: Kind is no longer served")
	s.Instance(x)
}

func TestARefusedUpdateKeepsItsDiff(t *testing.T) {
	s := newSite(t)
	shared.SetHook(s.namespace, func(object, old cluster.Object) error {
		switch a := cluster.At(object, "data.a"); {
		case a == "forbidden":
			return errors.New("not today")
		case old != nil && a != cluster.At(old, "data.a"):
			return errors.New("a is set once")
		}
		return nil
	})
	declare := func(a string) { s.declare("ConfigMap", `labels = { hook = "NS" }; data = { a = "`+a+`" }`) }
	declare("1")
	s.Apply()
	declare("forbidden")
	refused := s.failToApply()
	clitest.ExpectText(t, refused, "not today")
	expectNoText(t, refused, "-replace")
	s.expectDiff(`"1" -> "forbidden"`)
	declare("2")
	clitest.ExpectText(t, s.failToApply(), "a is set once", "-replace")
	declare("1")
	s.ExpectEmptyPlan()
}

func TestMistakesFailThePlanOfAnUpdateToo(t *testing.T) {
	s := newSite(t)
	s.declare("Deployment", deployment("", web))
	s.Apply()
	for spec, want := range map[string]string{
		"replicas = -1":    "spec.replicas",
		`replicas = "two"`: ".spec.replicas",
		"replica = 1":      ".spec.replica: field not declared in schema",
	} {
		s.declare("Deployment", deployment(spec, web))
		result := s.Fail("plan")
		clitest.ExpectText(t, result, "Invalid manifest", want)
		expectNoText(t, result, "-replace")
	}
	// Here the server names no field.
	s.declare("Deployment", deployment("", web+`, { name = "log", image = "log:1", resources = { limits = { cpu = 1, memory = "1GB" } } }`))
	clitest.ExpectText(t, s.Fail("plan"), "spec.template.spec.containers[1].resources.limits.memory:")
	s.configure(replaceAll(resource("y", "ConfigMap", ""), `namespace = "NS",`, "") + resource("z", "Namespace", ""))
	clitest.ExpectText(t, s.Fail("plan"), "set manifest.metadata.namespace", "remove manifest.metadata.namespace")
}

func TestANodePortMayPassToAnotherResourceInOneApply(t *testing.T) {
	s := newSite(t)
	service := func(name, port string, arguments ...string) string {
		return resource(name, "Service", `spec = { type = "NodePort", ports = [{ port = 80, nodePort = `+port+` }] }`, arguments...)
	}
	s.configure(service("x", "30002"))
	s.Apply()
	s.configure(service("x", "30003") + service("y", "30002", "depends_on = ["+x+"]"))
	clitest.ExpectText(t, s.Apply(), "Warning: Value is in use")
	s.expectLive(services+"/y", "spec.ports.0.nodePort", "30002")
}

func TestADefaultThatBlocksAnUpdateCanGoInPlaceAsTheErrorSays(t *testing.T) {
	s := newSite(t)
	declare := func(strategy string) { s.declare("Deployment", deployment("strategy = "+strategy, web)) }
	declare("null")
	s.Apply()
	declare(`{ type = "Recreate" }`)
	clitest.ExpectText(t, s.Run("plan"), "does not set spec.strategy.rollingUpdate", "it can go in place")
	declare(`{ rollingUpdate = { maxSurge = "25%", maxUnavailable = "25%" } }`)
	s.Apply()
	declare(`{ type = "Recreate" }`)
	s.Apply()
}
