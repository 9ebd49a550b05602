package manifest_test

import (
	"encoding/json"
	"fmt"
	"sync/atomic"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
)

func TestDriftThatIsStoredAndThenRevertedLeavesNoDiff(t *testing.T) {
	s := newSite(t)
	s.useCase("certificate")
	s.Apply()
	s.patch(certificates+"/x", `{"spec":{"duration":"999h","renewBefore":null}}`)
	s.ExpectEmptyPlan("-refresh=false")
	s.Apply("-refresh-only")
	s.ExpectPlan(updateX, "-refresh=false")
	s.patch(certificates+"/x", `{"spec":{"duration":"24h","renewBefore":"60m"}}`)
	s.ExpectEmptyPlan()
}

func TestAWebhookWithRandomAndCreateOnlyValuesConverges(t *testing.T) {
	s := newSite(t)
	var calls atomic.Int64
	shared.SetHook(s.namespace, func(object, old cluster.Object) error {
		spec := object["spec"].(cluster.Object)
		spec["nonce"] = calls.Add(1)
		if old == nil {
			spec["born"] = "rewritten"
		}
		return nil
	})
	for _, size := range []string{"1", "2"} {
		s.declare("Issuer", `labels = { hook = "NS" }; spec = { nonce = 0, born = "as written", size = `+size+` }`)
		s.converge()
	}
}

func TestComputedFieldsAreLeftToOthers(t *testing.T) {
	s := newSite(t)
	declare := func(image, computed string) {
		s.declare("Deployment", `labels = { "a.test/b" = "1" };`+deployment("replicas = 2", `{ name = "web", image = "`+image+`" }`), force, computed)
	}
	const computed = `computed_fields = ["spec.replicas", "metadata.labels[\"a.test/b\"]"]`
	declare("web:1", computed)
	s.Apply()
	s.patch(deployments+"/x", `{"metadata":{"labels":{"a.test/b":"2"}},"spec":{"replicas":5}}`)
	s.ExpectEmptyPlan()

	declare("web:2", computed)
	s.converge()
	s.expectLive(deployments+"/x", "spec.replicas", "5")

	declare("web:2", "")
	s.converge()
	s.expectLive(deployments+"/x", "spec.replicas", "2")
}

func TestIgnoreChangesKeepsAnOutsideValueThroughAnUpdate(t *testing.T) {
	s := newSite(t)
	declare := func(c string) {
		s.declare("ConfigMap", `data = tomap({ a = "1", b = "1", c = "`+c+`" })`, `lifecycle { ignore_changes = [manifest.data["a"], manifest.data["b"]] }`)
	}
	declare("1")
	s.Apply()
	s.patch(configMaps+"/x", `{"data":{"a":"theirs","b":null}}`)
	s.converge()
	declare("2")
	s.converge()
	s.expectLive(configMaps+"/x", "data", "map[a:theirs c:2]")
}

func TestWhatLeavesTheManifestLeavesTheServer(t *testing.T) {
	s := newSite(t)
	s.declare("Deployment", `labels = { a = "1", b = "2" };`+deployment("replicas = 3", web+`, { name = "log", image = "log:1" }`))
	s.Write("outputs.tf", `output "labels" { value = kubernetes_manifest.x.object.metadata.labels }
		output "replicas" { value = kubernetes_manifest.x.object.spec.replicas }`)
	s.Apply()
	// Under a new manager too, which must not leave the fields to the old one.
	s.declare("Deployment", `labels = { a = "9" };`+deployment("", web), `field_manager { name = "other" }`)
	result := s.converge()
	clitest.ExpectText(t, result, `labels = { "a" = "9" } replicas = 1`)
	expectNoText(t, result, "Warning")
	s.expectLive(deployments+"/x", "metadata.labels", "map[a:9]")
	s.expectLive(deployments+"/x", "spec.template.spec.containers.1", "<nil>")
}

func TestNumbersAndTypesSurviveWithoutAReplacement(t *testing.T) {
	s := newSite(t)
	var uid string
	for _, step := range []struct{ hcl, json string }{
		{`9007199254740993`, `9007199254740993`},
		{`"9007199254740993"`, `"9007199254740993"`},
		{`{ a = [0.1, -1.5, true, null], "" = toset(["b", "a"]) }`, `{"":["a","b"],"a":[0.1,-1.5,true,null]}`},
		{`["on", "1e3", "~", "\u007f\u0085\t\U0001F600"]`, "[\"on\",\"1e3\",\"~\",\"\u007f\u0085\\t\U0001F600\"]"},
	} {
		s.declare("Issuer", "spec = { value = "+step.hcl+" }")
		s.converge()
		live := s.get(issuers + "/x")
		for where, value := range map[string]any{"the server": cluster.At(live, "spec.value"), "object": s.stored("spec.value")} {
			if got, _ := json.Marshal(value); string(got) != step.json {
				t.Errorf("%s has %s, want %s", where, got, step.json)
			}
		}
		if uid == "" {
			uid = s.uid(issuers + "/x")
		}
		s.expectLive(issuers+"/x", "metadata.uid", uid)
	}
}

func TestScalarsAreConvertedOnlyWhereTheSchemaDemandsIt(t *testing.T) {
	s := newSite(t)
	s.declare("Deployment", `labels = { canary = true };`+deployment(`replicas = "2"`, `{
		name = "web", image = "web:1", env = [{ name = "PORT", value = 8080 }], resources = { limits = { cpu = 1 } }
		readinessProbe = { httpGet = { port = 80 } }, livenessProbe = { httpGet = { port = "http" } }, startupProbe = { httpGet = { port = "81" } } }`))
	s.converge()
	for field, want := range map[string]any{
		"metadata.labels.canary":                                      "true",
		"spec.replicas":                                               json.Number("2"),
		"spec.template.spec.containers.0.env.0.value":                 "8080",
		"spec.template.spec.containers.0.readinessProbe.httpGet.port": json.Number("80"),
		"spec.template.spec.containers.0.livenessProbe.httpGet.port":  "http",
		"spec.template.spec.containers.0.startupProbe.httpGet.port":   json.Number("81"),
	} {
		if got := s.stored(field); got != want {
			t.Errorf("%s is %#v, want %#v", field, got, want)
		}
	}
	if _, ok := s.stored("spec").(cluster.Object)["paused"]; ok {
		t.Error("object has a member for a field that is not set")
	}
}

func TestListsAreMatchedByTheirMergeKeys(t *testing.T) {
	s := newSite(t)
	s.declare("Service", `spec = { ports = [{ name = "tcp", port = 53 }, { name = "udp", port = 53, protocol = "UDP" }] }`)
	s.Apply()
	s.patch(services+"/x", `{"spec":{"ports":[{"name":"more","port":1},{"name":"tcp","port":53},{"name":"udp","port":53,"protocol":"UDP"}]}}`)
	s.ExpectEmptyPlan()
	s.patch(services+"/x", `[{"op":"remove","path":"/spec/ports/1"}]`)
	s.expectDiff(`"tcp"`)
}

func TestAnUpdateKeepsTheRestOfObjectKnown(t *testing.T) {
	s := newSite(t)
	declare := func(target int) {
		s.declare("Service", fmt.Sprintf(`spec = { type = "NodePort", ports = [{ port = 80, targetPort = %d }] }`, target))
	}
	declare(8080)
	s.Write("user.tf", `resource "terraform_data" "user" {
		triggers_replace = [kubernetes_manifest.x.object.spec.clusterIP, kubernetes_manifest.x.object.spec.ports[0].nodePort]
	}`)
	s.Apply()
	declare(9090)
	s.ExpectPlan(updateX)
	s.Run("apply", cli.SavedPlan)
	s.ExpectEmptyPlan()
	if got := s.stored("spec.ports.0.targetPort"); got != json.Number("9090") {
		t.Errorf("object has the target port %v", got)
	}
}

func TestAnOutputOfTheWholeObjectIsSteady(t *testing.T) {
	s := newSite(t)
	declare := func(fields string) {
		s.configure(`resource "kubernetes_manifest" "x" {
			manifest = { apiVersion = "v1", kind = "Namespace", metadata = { name = "NS-more" }, ` + fields + ` }
		}
		resource "terraform_data" "by_name" { for_each = toset([kubernetes_manifest.x.object.metadata.name]) }
		output "object" { value = kubernetes_manifest.x.object }`)
	}
	declare("")
	clitest.ExpectText(t, s.converge(), "kubernetes.io/metadata.name")
	if spec := s.stored("spec"); spec != nil {
		t.Errorf("object has the unplanned spec %v", spec)
	}
	declare("spec = null")
	s.converge()
	if got := s.stored("spec.finalizers.0"); got != "kubernetes" {
		t.Errorf("object has the finalizer %v", got)
	}
}

func TestAnEmptyPlanCostsOneGetAnObjectAndOneDiscoveryAGroup(t *testing.T) {
	s := newSite(t)
	config := ""
	for i := range 4 {
		config += resource(fmt.Sprint("c", i), "ConfigMap", `data = { a = "1" }`) + resource(fmt.Sprint("d", i), "Deployment", deployment("", web))
	}
	s.configure(config)
	s.Apply()
	s.proxy.TakeRequests()
	s.ExpectEmptyPlan()
	if requests := s.proxy.TakeRequests(); len(requests) != 8+2 {
		t.Errorf("%d requests: %+v", len(requests), requests)
	}
}

func TestAComputedFieldInsideAnAtomicListSurvivesUpdates(t *testing.T) {
	s := newSite(t)
	declare := func(host string) {
		s.declare("Issuer", `spec = { routes = [{ host = "`+host+`", weight = 100 }] }`, force, `computed_fields = ["spec.routes[0].weight"]`)
	}
	declare("a")
	s.Apply()
	s.patch(issuers+"/x", `[{"op":"replace","path":"/spec/routes/0/weight","value":20}]`)
	for _, host := range []string{"b", "c"} {
		declare(host)
		s.Apply()
		s.expectLive(issuers+"/x", "spec.routes", "[map[host:"+host+" weight:20]]")
	}
	s.ExpectEmptyPlan()
}

func TestIgnoreChangesMayReachIntoACollectionOfAnotherType(t *testing.T) {
	s := newSite(t)
	s.declare("Issuer", `spec = { limits = tomap({ cpu = 1, pods = 1, memory = 1 })
	  rules = tolist([{ port = "80", to = tolist([{ host = "a", path = "/" }]) }]) }`,
		`lifecycle { ignore_changes = [manifest.spec.limits["cpu"], manifest.spec.rules[0].port, manifest.spec.rules[0].to] }`)
	s.Apply()
	s.patch(issuers+"/x", `{"spec":{"limits":{"cpu":"500m","pods":"2"},"rules":[{"port":81,"to":[{"host":"b"},{"host":"c"}]}]}}`)
	expectNoText(t, s.expectDiff("pods = 2 -> 1"), "500m ->", "81 ->")
}

func TestASavedPlanLeavesWhatOthersHaveChangedSince(t *testing.T) {
	s := newSite(t)
	declare := func(version string) {
		s.configure(resource("x", "Deployment", deployment("replicas = 2", `{ name = "web", image = "web:`+version+`", workingDir = "/a" }`),
			"lifecycle { ignore_changes = [manifest.spec.replicas] }") +
			resource("secret", "Secret", `stringData = { password = "initial", version = "`+version+`" }`, force,
				"lifecycle { ignore_changes = [manifest.stringData.password] }"))
	}
	declare("1")
	s.Apply()
	declare("2")
	s.Run("plan", "-out="+cli.SavedPlan)
	s.patch(secrets+"/secret", `{"stringData":{"password":"rotated"}}`)
	s.patch(deployments+"/x", `[{"op":"replace","path":"/spec/replicas","value":7},
		{"op":"replace","path":"/spec/template/spec/containers/0/workingDir","value":"/b"}]`)
	clitest.ExpectText(t, s.Run("apply", cli.SavedPlan), "Later changes were left alone")
	s.expectLive(secrets+"/secret", "data", fmt.Sprintf("map[password:%s version:%s]", encoded("rotated"), encoded("2")))
	s.expectLive(deployments+"/x", "spec.replicas", "7")
	s.expectLive(deployments+"/x", "spec.template.spec.containers.0.image", "web:2")
	expectNoText(t, s.expectDiff(`"/b" -> "/a"`), "7 -> 2")
}

func TestARemovedItemDoesNotPassItsIgnoreChangesToTheNext(t *testing.T) {
	s := newSite(t)
	s.declare("Deployment", deployment("", `{ name = "web", image = "web:1", env = [for name in ["A", "B", "C"] : { name = name, value = name }] }`),
		`lifecycle { ignore_changes = [manifest.spec.template.spec.containers[0].env[0].value, manifest.spec.template.spec.containers[0].env[1]] }`)
	s.Apply()
	const removeFirst = `{"op":"remove","path":"/spec/template/spec/containers/0/env/0"}`
	s.patch(deployments+"/x", "["+removeFirst+","+removeFirst+"]")
	s.converge()
	s.expectLive(deployments+"/x", "spec.template.spec.containers.0.env", "[map[name:A value:A] map[name:C value:C]]")
}

func TestAnIgnoredValueThatACollectionCannotHoldSurvivesUpdates(t *testing.T) {
	s := newSite(t)
	declare := func(host, lifecycle string) {
		s.declare("Issuer", `spec = { rules = tolist([{ host = "`+host+`", port = "80", from = tolist([{ net = "a" }]) }]) }`, force, lifecycle)
	}
	const ignoring = "lifecycle { ignore_changes = [manifest.spec.rules[0].port, manifest.spec.rules[0].from] }"
	declare("a", ignoring)
	s.Apply()
	s.patch(issuers+"/x", `{"spec":{"rules":[{"host":"a","port":81,"from":[{"net":"a"},{"pod":"b"}]}]}}`)
	for _, host := range []string{"b", "c"} {
		declare(host, ignoring)
		s.Apply()
		want := `[{"from":[{"net":"a"},{"pod":"b"}],"host":"` + host + `","port":81}]`
		if got := jsonOf(t, cluster.At(s.get(issuers+"/x"), "spec.rules")); got != want {
			t.Fatalf("the server has %s, want %s", got, want)
		}
	}
	declare("c", "")
	s.expectDiff(`"81" -> "80"`, `net = "a"`)
}
