package manifest_test

import (
	"testing"

	"terraform.local/asplanned/internal/testbed/cluster"
)

func TestAnUpdateStopsAtALateChangeThatItCannotKeep(t *testing.T) {
	t.Parallel()
	const (
		reordered = "changed the order of a list's items"
		clash     = "changed a part of it that this update also writes"

		a, b, changedA  = "{name: A, value: a}", "{name: B, value: b}", "{name: A, value: new}"
		env             = "/spec/template/spec/containers/0/env"
		envIsComputed   = `computed_fields: ["spec.template.spec.containers[0].env"]`
		imageIsComputed = `computed_fields: ["spec.template.spec.containers[0].image"]`
	)
	withEnv := func(items string) string { return pods("containers: [{name: c, image: c, env: [" + items + "]}]") }
	setImage := func(image string) string {
		return `[{"op":"replace","path":"/spec/template/spec/containers/0/image","value":"` + image + `"}]`
	}
	for name, c := range map[string]struct {
		// applied and planned are the manifest's fields, and wasComputed and isComputed its computed_fields.
		applied, planned, wasComputed, isComputed string
		// The patches are somebody else's changes.
		patchBeforePlan, patchAfterPlan string
		want                            string
	}{
		"our items change places": {
			applied: withEnv(a + "," + b), planned: withEnv(changedA + "," + b),
			patchAfterPlan: `[{"op":"move","from":"` + env + `/1","path":"` + env + `/0"}]`, want: reordered,
		},
		"an item that the plan changes is removed": {
			applied: withEnv(a + "," + b), planned: withEnv(changedA + "," + b),
			patchAfterPlan: `[{"op":"remove","path":"` + env + `/0"}]`, want: clash,
		},
		"a value that the plan changes gets a third one": {
			applied: withEnv(a), planned: withEnv(changedA),
			patchAfterPlan: `[{"op":"replace","path":"` + env + `/0/value","value":"late"}]`, want: clash,
		},
		"a list without merge keys that the plan changes gains an item": {
			applied: pods("containers: [{name: c, image: c, args: [a]}]"), planned: pods("containers: [{name: c, image: c, args: [b]}]"),
			patchAfterPlan: `[{"op":"add","path":"/spec/template/spec/containers/0/args/-","value":"late"}]`, want: clash,
		},
		"a computed list that the plan changes is emptied": {
			applied: withEnv(a + "," + b), planned: withEnv(changedA + "," + b), wasComputed: envIsComputed, isComputed: envIsComputed,
			patchAfterPlan: `[{"op":"remove","path":"` + env + `"}]`, want: clash,
		},
		"a field that the plan stops computing changes again": {
			applied: withEnv(a), planned: withEnv(a), wasComputed: imageIsComputed, isComputed: "computed_fields: []",
			patchBeforePlan: setImage("seen"), patchAfterPlan: setImage("late"), want: clash,
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProbe(t, nil)
			p.settle(p.resource(deploymentKind, c.applied, forced, c.wasComputed))
			if c.patchBeforePlan != "" {
				p.patch(deployments+"/x", c.patchBeforePlan)
			}
			config := p.resource(deploymentKind, c.planned, forced, c.isComputed)
			proposed := p.plan(p.state, config)
			p.patch(deployments+"/x", c.patchAfterPlan)

			p.proxy.TakeRequests()
			_, said := p.apply(proposed)
			said.expect(t, "Object changed since it was read", c.want, "Plan again")
			p.expectNoWrites()
			p.settle(config)
		})
	}
}

func TestAChangeBetweenAnUpdatesReadAndItsWriteStays(t *testing.T) {
	p := newProbe(t, nil)
	p.settle(p.resource(configMapKind, "data: {a: old, b: ours}", forced))
	p.proxy.Inject(1, writeTo("/x"), before(func() { p.patch(configMaps+"/x", `{"data":{"b":"theirs"}}`) }))
	p.run(p.resource(configMapKind, "data: {a: new, b: ours}", forced)).expect(t, "Later changes were left alone", "data.b")
	p.expectLive(configMaps+"/x", "data", "map[a:new b:theirs]")
}

func TestTheUpdateAfterAnImportStopsAtALateChangeThatItWouldOverwrite(t *testing.T) {
	for _, c := range []struct{ kind, name, collection string }{
		{configMapKind, "ConfigMap", configMaps}, {secretKind, "Secret", secrets},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProbe(t, cluster.Object{"object_fields": []any{}})
			p.create(c.collection, jsonOf(t, p.object(c.kind, "data: {a: YQ==}")))
			p.state = p.importByID(p.expand("apiVersion=v1,kind=" + c.name + ",namespace=NS,name=x"))
			config := p.resource(c.kind, "data: {a: YQ==}", forced)
			proposed := p.plan(p.state, config)
			p.patch(c.collection+"/x", `{"data":{"a":"Yg=="}}`)
			_, said := p.apply(proposed)
			said.expect(t, "Object changed since it was read", "Plan again")
			p.expectLive(c.collection+"/x", "data.a", "Yg==")
			p.settle(config)
		})
	}
}

func TestTheUpdateAfterAnImportPassesALateChangeToAnotherField(t *testing.T) {
	p := newProbe(t, nil)
	p.create(configMaps, jsonOf(t, p.object(configMapKind, "data: {a: old}")))
	proposed := p.plan(p.importByID(p.expand("apiVersion=v1,kind=ConfigMap,namespace=NS,name=x")),
		p.resource(configMapKind, "data: {a: new}", forced))
	p.patch(configMaps+"/x", `{"data":{"b":"theirs"}}`)
	p.apply(proposed)
	p.expectLive(configMaps+"/x", "data", "map[a:new b:theirs]")
}

// The two versions of this kind keep the same number under different paths.
func TestAnUpdateToAnotherVersionStopsAtALateChange(t *testing.T) {
	p := newProbe(t, nil)
	const (
		scalers = "/apis/autoscaling/v1/namespaces/NS/horizontalpodautoscalers"
		target  = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: x}, maxReplicas: 2"
		metric  = "{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}"
	)
	p.settle(p.resource("autoscaling/v1 HorizontalPodAutoscaler", "spec: {"+target+", targetCPUUtilizationPercentage: 50}", forced))
	config := p.resource("autoscaling/v2 HorizontalPodAutoscaler", "spec: {"+target+", metrics: ["+metric+"]}", forced)
	proposed := p.plan(p.state, config)
	p.patch(scalers+"/x", `{"spec":{"targetCPUUtilizationPercentage":70}}`)
	_, said := p.apply(proposed)
	said.expect(t, "Object changed since it was read", "Plan again")
	p.expectLive(scalers+"/x", "spec.targetCPUUtilizationPercentage", "70")
	p.settle(config)
	p.expectLive(scalers+"/x", "spec.targetCPUUtilizationPercentage", "50")
}
