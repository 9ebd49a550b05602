package manifest_test

import "testing"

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
