package manifest_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/testbed/cluster"
)

func TestARestoredBackupIsDrift(t *testing.T) {
	for _, c := range []struct{ kind, collection, fields, path, shown string }{
		{configMapKind, configMaps, "data: {db: VALUE}", "data.db", "old"},
		{deploymentKind, deployments, pods("containers: [{name: c, image: VALUE}]"), "spec.template.spec.containers.0.image", "old"},
		{secretKind, secrets, "stringData: {db: VALUE}", "stringData.db", "<nil>"},
	} {
		t.Run(c.kind, func(t *testing.T) {
			p := newProbe(t, nil)
			config := func(value string) cty.Value { return p.resource(c.kind, replaceAll(c.fields, "VALUE", value)) }
			p.settle(config("old"))
			backup := p.get(c.collection + "/x")
			p.settle(config("new"))
			p.remove(c.collection + "/x")
			metadata := backup["metadata"].(cluster.Object)
			delete(metadata, "resourceVersion")
			p.create(c.collection, jsonOf(t, backup))
			p.patch(c.collection+"/x", jsonOf(t, cluster.Object{"metadata": cluster.Object{"managedFields": metadata["managedFields"]}}))
			p.expectDrift(config("new"), c.path, c.shown).expect(t, "Object was deleted and created again")

			// The same without any record, and where the server cannot be asked.
			p.state.private = nil
			p.proxy.Inject(cluster.Always, func(r cluster.Request) bool { return r.DryRun }, cluster.Page(http.StatusForbidden))
			p.expectDrift(config("new"), c.path, c.shown).expect(t, "Differences could not be checked")
			p.proxy.Heal()
			p.settle(config("new"))
		})
	}
}

func TestABaselineOfTheFirstReleaseIsChecked(t *testing.T) {
	p := newProbe(t, nil)
	config := p.resource("certs.example.test/v1 Certificate", "metadata: {labels: {hook: roundtrip}}, spec: {duration: 24h}")
	p.settle(config)
	// Release 0.1.0 wrote the same, less these two.
	p.state.private = []byte(replaceAll(string(p.state.private), `,"verified":true`, "", `"server":`, `"unused":`))
	p.expectEmpty(config)
	p.proxy.Inject(cluster.Always, func(r cluster.Request) bool { return r.DryRun }, cluster.Page(http.StatusForbidden))
	p.expectDrift(config, "spec.duration", "24h0m0s").expect(t, "Differences could not be checked")
	p.proxy.Heal()

	// After a restore, it took the old value for the server's spelling of the new one.
	p.state.private = []byte(replaceAll(string(p.state.private), "24h0m0s", "1h0m0s"))
	p.applyAs("Terraform", certificates, p.object("certs.example.test/v1 Certificate", "metadata: {labels: {hook: roundtrip}}, spec: {duration: 1h}"))
	p.expectDrift(config, "spec.duration", "1h0m0s")
	p.driver = newDriver(t, p.proxy.URL, cluster.Object{"dry_run": false})
	p.expectDrift(config, "spec.duration", "1h0m0s")
}

func TestAWebhooksRandomValueDoesNotVouchForABaselineOfTheFirstRelease(t *testing.T) {
	p := newProbe(t, nil)
	var calls atomic.Int64
	shared.SetHook(p.namespace, func(object, _ cluster.Object) error {
		object["data"].(cluster.Object)["stamp"] = fmt.Sprint(calls.Add(1))
		return nil
	})
	config := p.resource(configMapKind, "metadata: {labels: {hook: NS}}, data: {db: new, stamp: any}", forced)
	p.settle(config)
	p.state.private = []byte(replaceAll(string(p.state.private), `,"verified":true`, ""))
	p.expectEmpty(config)

	// It took a restored value for the server's spelling.
	shared.SetHook(p.namespace, func(_, _ cluster.Object) error { return nil })
	p.patch(configMaps+"/x", `{"data":{"db":"old"}}`)
	p.state.private = []byte(replaceAll(string(p.state.private), `"stamp":{`, `"db":{"value":"old"},"stamp":{`))
	shared.SetHook(p.namespace, func(object, _ cluster.Object) error {
		object["data"].(cluster.Object)["stamp"] = fmt.Sprint(calls.Add(1))
		return nil
	})
	p.expectDrift(config, "data.db", "old")
}

func TestAFieldThatAKilledApplyAddedIsDrift(t *testing.T) {
	p := newProbe(t, nil)
	config := p.resource(configMapKind, `data: {a: "1"}`)
	p.settle(config)
	p.apply(p.plan(p.state, p.resource(configMapKind, `data: {a: "1", b: "2"}`)))
	p.expectDrift(config, "data.b", "2")
	p.settle(config)
	p.expectLive(configMaps+"/x", "data", "map[a:1]")
}

func TestAKeyAddedToAnAtomicMapIsDrift(t *testing.T) {
	for _, c := range []struct{ kind, collection, fields, patch, path, shown string }{
		{"v1 Service", services, "spec: {selector: {app: web}, ports: [{port: 80}]}", `{"spec":{"selector":{"track":"blue"}}}`, "spec.selector.track", "blue"},
		{"networking.k8s.io/v1 NetworkPolicy", "/apis/networking.k8s.io/v1/namespaces/NS/networkpolicies", "spec: {podSelector: {}, policyTypes: [Ingress]}",
			`{"spec":{"podSelector":{"matchLabels":{"no":"pods"}}}}`, "spec.podSelector", "map[matchLabels:map[no:pods]]"},
	} {
		t.Run(c.kind, func(t *testing.T) {
			p := newProbe(t, nil)
			config := p.resource(c.kind, c.fields, forced)
			for _, afterwards := range []string{`{}`, `{"metadata":{"managedFields":[{}]}}`} {
				p.settle(config)
				p.patch(c.collection+"/x", c.patch)
				p.patch(c.collection+"/x", afterwards)
				p.expectDrift(config, c.path, c.shown)
			}
		})
	}
}

func TestInitContainersInAnotherOrderArePutBack(t *testing.T) {
	p := newProbe(t, nil)
	config := p.resource(deploymentKind, pods("initContainers: [{name: a, image: a}, {name: b, image: b}], containers: [{name: c, image: c}]"))
	p.settle(config)
	const list = "/spec/template/spec/initContainers/"
	p.patch(deployments+"/x", `[{"op":"move","from":"`+list+`1","path":"`+list+`0"}]`)
	p.settle(config).expect(t, "Items have changed places", "spec.template.spec.initContainers")
	p.expectLive(deployments+"/x", "spec.template.spec.initContainers.0.name", "a")
}

func TestARetriedCreateRecordsNoOtherStatesObject(t *testing.T) {
	p := newProbe(t, nil)
	theirs := p.object(configMapKind, "data: {db: B}")
	p.proxy.Inject(1, writeTo("/x"), func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		p.applyAs("Terraform", configMaps, theirs)
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	config := p.resource(configMapKind, "data: {db: A}", "timeouts: [{create: 3s}]")
	p.run(config).expect(t, "Error: Object already exists")
	if p.state.state != nil {
		t.Fatal("the other state's object was recorded")
	}

	// Nor if it appears only after a create whose outcome stayed unknown.
	p.remove(configMaps + "/x")
	p.driver = newDriver(t, p.proxy.URL, nil)
	p.cutOffAfterWrite()
	p.run(config).expect(t, "Object may have been created")
	p.proxy.Heal()
	p.remove(configMaps + "/x")
	p.applyAs("Terraform", configMaps, theirs)
	p.run(cty.NullVal(p.stateType)).expect(t, "Object was not created by this resource")
	p.expectLive(configMaps+"/x", "data.db", "B")
}

func TestARefreshOfAnotherClusterNamesBothServers(t *testing.T) {
	p := newProbe(t, nil)
	config := p.resource(configMapKind, "data: {a: b}")
	p.settle(config)
	// A second address of the one test cluster stands in for another cluster.
	p.driver = newDriver(t, shared.URL, nil)
	p.expectEmpty(config).expectNot(t, "Warning")
	p.remove(configMaps + "/x")
	p.plan(p.state, config).messages.expect(t, "another cluster", p.proxy.URL, shared.URL, "does not exist")
	p.applyAs("Terraform", configMaps, p.object(configMapKind, "data: {a: b}"))
	p.run(cty.NullVal(p.stateType)).expect(t, p.proxy.URL, shared.URL, "left alone")
	p.expectLive(configMaps+"/x", "data.a", "b")
}

func TestARemovalThatAnotherManagerBlocksIsAWarning(t *testing.T) {
	p := newProbe(t, nil)
	const containers = "containers: [{name: c, image: c}]"
	p.create(deployments, jsonOf(t, p.object(deploymentKind, pods("hostNetwork: true, "+containers))))
	p.state = p.importByID(p.expand("apiVersion=apps/v1,kind=Deployment,namespace=NS,name=x"))
	p.settle(p.resource(deploymentKind, pods("hostNetwork: true, "+containers))).expectNot(t, "Warning")
	proposed := p.plan(p.state, p.resource(deploymentKind, pods("hostNetwork: null, "+containers)))
	_, applied := p.apply(proposed)
	for _, said := range []messages{proposed.messages, applied} {
		said.expect(t, "Removed fields stay on the server", `spec.template.spec.hostNetwork, set by "outsider"`, "kubectl edit")
	}
}

func TestADeleteHonoursTheFinalizersThatStateAPolicy(t *testing.T) {
	for _, finalizer := range []string{"orphan", "foregroundDeletion"} {
		t.Run(finalizer, func(t *testing.T) {
			p := newProbe(t, nil)
			p.settle(p.resource(configMapKind, "metadata: {finalizers: ["+finalizer+"]}", "timeouts: [{delete: 2s}]"))
			// No garbage collector runs, so the finalizer stays unless the request removes it.
			p.run(cty.NullVal(p.stateType)).expect(t, "still being deleted", finalizer)
		})
	}
}

func TestACreateThatFailedKeepsTheDeleteOfItsObjectFromRunning(t *testing.T) {
	p := newProbe(t, nil)
	config := p.resource(configMapKind, "", "timeouts: [{create: 1s}]")
	p.settle(config)
	create, destroy := p.plan(snapshot{}, config), p.plan(p.state, cty.NullVal(p.stateType))
	destroy.messages.expect(t, "Object is deleted and created again", "moved {")
	_, said := p.apply(create)
	said.expect(t, "Object already exists", "moved")
	_, said = p.apply(destroy)
	said.expect(t, "Error: Object is needed by another resource", "moved {")
	p.get(configMaps + "/x")
}

func TestAMapOfACustomResourceCanBeEmptied(t *testing.T) {
	p := newProbe(t, nil)
	for _, issuer := range []string{"{name: a}", "{}"} {
		p.settle(p.resource("certs.example.test/v1 Certificate", "spec: {issuerRef: "+issuer+"}"))
	}
	p.expectLive(certificates+"/x", "spec.issuerRef", "map[]")
}

func TestWhatOthersAddedStaysKnownWhenItsMapOrListLeavesTheManifest(t *testing.T) {
	p := newProbe(t, nil)
	p.settle(p.resource(configMapKind, "metadata: {annotations: {ours: a}, finalizers: [example.test/ours]}"))
	p.applyAs(cluster.Outsider, configMaps, p.object(configMapKind, "metadata: {annotations: {theirs: b}, finalizers: [example.test/theirs]}"))
	planned := cluster.At(plain(p.plan(p.state, p.resource(configMapKind, "")).after), "object.metadata")
	if got := jsonOf(t, []any{cluster.At(planned, "annotations"), cluster.At(planned, "finalizers")}); got != `[{"theirs":"b"},["example.test/theirs"]]` {
		t.Errorf("planned %s", got)
	}
}

func TestAnEmptiedStructIsStillThere(t *testing.T) {
	p := newProbe(t, nil)
	for _, context := range []string{"{runAsUser: 1}", "{}"} {
		p.settle(p.resource(deploymentKind, pods("containers: [{name: c, image: c, securityContext: "+context+"}]")))
	}
	p.expectLive(deployments+"/x", "spec.template.spec.containers.0.securityContext", "map[]")
}

func TestAPlanNamesWhatANewManagersNameWouldRemove(t *testing.T) {
	p := newProbe(t, nil)
	p.settle(p.resource(configMapKind, "data: {a: b}"))
	p.settle(p.resource(configMapKind, "data: {a: c}", "field_manager: [{name: unused}]")).expectNot(t, "Warning")
	p.applyAs("kubectl", configMaps, p.object(configMapKind, "metadata: {labels: {team: a}}, data: {theirs: b, adopted: c}"))
	said := p.settle(p.resource(configMapKind, "data: {a: c, adopted: c}", "field_manager: [{name: kubectl}]"))
	p.expectLive(configMaps+"/x", "data", "map[a:c adopted:c]")
	said.expect(t, "Apply changes more than the diff of manifest shows", "data.theirs", "metadata.labels").expectNot(t, "data.a")
}
