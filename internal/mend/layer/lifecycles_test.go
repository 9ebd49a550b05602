package layer_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/search"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/wire/schema"
)

func TestMendsDoNoHarmInGeneratedLifecycles(t *testing.T) { compareLifecycles(t, 600) }

// compareLifecycles has the checker make up lifecycles for each of the mock's types,
// faulty and healthy, and plays each one without mends and with some.
func compareLifecycles(t *testing.T, total int) {
	p := newPlayer(t)
	types := mock.Types()
	for i, name := range types {
		resource := runtest.Must(p.catalog.Resource(name))
		random := rand.New(rand.NewPCG(1, uint64(i)))
		possible := possibleMends(resource)
		options := generate.Options{Seed: 1, Hints: spellingHints(resource.Object)}
		if resource.Field("sleep") != nil {
			options.Fixed = generate.Fixed{"sleep": scenario.Num("0")}
		}
		generator := generate.New(resource, options)
		for range (total + len(types) - 1) / len(types) {
			generated := generator.Next()
			generated.RestartEachPhase = false // it would only wait
			plain := p.play(resource, generated.Scenario, nil)
			generator.Learn(generated, search.Feedback(plain.Outcome))
			mends := []mend.Mend{possible[random.IntN(len(possible))]}
			for random.IntN(3) > 0 {
				mends = append(mends, possible[random.IntN(len(possible))])
			}
			// Few equivalences ever act, and they outnumber the rest.
			for _, m := range possible {
				if m.Equivalent == "" && len(m.RecomputeWhen) == 0 && random.IntN(3) == 0 {
					mends = append(mends, m)
				}
			}
			for _, violation := range plain.Violations {
				mends = append(mends, mend.Suggest(&violation.Object, violation.Rule)...)
			}
			// Without mends, nothing is known of the steps after a failure.
			s := generated.Scenario
			s.Steps = s.Steps[:plain.Events[len(plain.Events)-1].Step+1]
			if err := p.compare(resource, s, mends, plain, p.play(resource, s, mends)); err != nil {
				t.Fatalf("%v\n%s: %v\n%s", err, name, s.Steps, mend.Format(mends))
			}
		}
	}
	t.Logf("%d lifecycles; a mend acted in %v", p.played, p.acted)
	t.Logf("%d ended with the same object, and %d with one that differs only in a spelling that a mend names", p.sameObjects, p.respeltObjects)
	for _, argument := range []string{mend.ArgEquivalent, mend.ArgPlanUnknown, mend.ArgFillUnknown, mend.ArgKeepKnown, mend.ArgRecomputeWhen} {
		if p.acted[argument] == 0 {
			t.Errorf("no %s acted", argument)
		}
	}
}

// possibleMends lists every mend that the schema allows.
func possibleMends(resource *schema.Resource) (all []mend.Mend) {
	paths := schemaPaths(resource.Object, "")
	for _, path := range paths {
		candidates := []mend.Mend{{PlanUnknown: true}, {FillUnknown: true}, {KeepKnown: true}}
		for _, equivalence := range mend.Equivalences() {
			candidates = append(candidates, mend.Mend{Equivalent: equivalence})
		}
		for _, argument := range paths {
			candidates = append(candidates, mend.Mend{RecomputeWhen: []string{argument}})
		}
		for _, m := range candidates {
			m.Type, m.Path = resource.Name, path
			if m.Check(resource.Object) == nil {
				all = append(all, m)
			}
		}
	}
	return all
}

func schemaPaths(object *schema.Object, prefix string) (paths []string) {
	for _, field := range object.Fields {
		paths = append(paths, prefix+field.Name)
		if field.Nested != nil {
			paths = append(paths, schemaPaths(field.Nested, prefix+field.Name+".")...)
		}
	}
	return paths
}

// spellingHints offers each argument of the type string several spellings of a few meanings.
func spellingHints(object *schema.Object) map[string][]scenario.Value {
	hints := map[string][]scenario.Value{}
	for _, field := range object.Fields {
		if field.Type == cty.String && field.Configurable() {
			for _, text := range []string{"Db", "db", "db.", " db", "", "1h", "3600", "3.6k"} {
				hints[field.Name] = append(hints[field.Name], scenario.Text(text))
			}
		}
	}
	return hints
}

// action returns that of a step's first plan, or "" if that failed.
func (l *lifecycle) action(step int) contract.Action {
	for _, event := range l.Events {
		if event.Step == step {
			return event.Action
		}
	}
	return ""
}

// compare returns the harm that the mends have done, if any.
func (p *player) compare(resource *schema.Resource, s scenario.Scenario, mends []mend.Mend, plain, mended *lifecycle) error {
	p.count(mended.mended.Acted)
	byHarm := []contract.Action{contract.NoOp, contract.Update, contract.Replace, contract.Create}
	for _, event := range plain.Events {
		without, with := plain.action(event.Step), mended.action(event.Step)
		if without != "" && slices.Index(byHarm, with) > slices.Index(byHarm, without) {
			return fmt.Errorf("step %d plans %s, but without mends %s", event.Step+1, with, without)
		}
	}
	if !plain.HasError() && plain.Rejection == nil && (mended.HasError() || mended.Rejection != nil) {
		return fmt.Errorf("it fails only with mends: %+v %+v", mended.Rejection, summaries(mended.Violations))
	}
	var recomputed []string
	for _, m := range mended.mended.Acted {
		if len(m.RecomputeWhen) > 0 {
			recomputed = append(recomputed, m.Path)
		}
	}
	if mended.foreignPlan && len(recomputed) == 0 {
		return errors.New("an apply did not get the provider's own plan")
	}
	if slices.ContainsFunc(plain.Violations, failedBeforeApply) {
		return nil // the server never got the last step
	}

	want, got := without(plain.last, "id"), without(mended.last, "id")
	want, got = without(want, recomputed...), without(got, recomputed...)
	// For the legacy SDK, keep_known takes null and "" for the same, as that SDK does.
	matters := func(m contract.Mismatch) bool {
		return !strings.Contains(resource.Name, "legacy") || !m.Want.RawEquals(cty.StringVal("")) || !m.Got.IsNull()
	}
	if got.RawEquals(want) || !got.IsNull() && !want.IsNull() && !slices.ContainsFunc(contract.Differences(want, got), matters) {
		p.sameObjects++
		return nil
	}
	// A step that only respells a value is not applied, and so what derives from it stays too.
	got, _ = mend.NewSet(mends).Read(contract.ReadCall{Schema: resource.Object, Prior: want, Result: got})
	unsent := append(onlyRespelt(resource, s, mends), "etag", "url", "hash", "start", "serial")
	if len(plain.Events) > 2 && without(got, unsent...).RawEquals(without(want, unsent...)) {
		if slices.ContainsFunc(mended.mended.Acted, func(m *mend.Mend) bool { return m.Equivalent != "" }) {
			p.respeltObjects++
			return nil
		}
	}
	return fmt.Errorf("the server ends with\n%#v\nbut without mends with\n%#v", mended.last, plain.last)
}

// onlyRespelt lists the arguments that the last step changes to an equivalent value.
// If the mend's claim is false, the server would have stored something else for it.
func onlyRespelt(resource *schema.Resource, s scenario.Scenario, mends []mend.Mend) (names []string) {
	if len(s.Steps) < 2 {
		return nil
	}
	before := runtest.Must(scenario.Decode(s.Steps[len(s.Steps)-2].Config.Known(), resource.Object))
	after := runtest.Must(scenario.Decode(s.Steps[len(s.Steps)-1].Config.Known(), resource.Object))
	kept, _ := mend.NewSet(mends).Read(contract.ReadCall{Schema: resource.Object, Prior: before, Result: after})
	for name, value := range before.AsValueMap() {
		if !after.GetAttr(name).RawEquals(value) && kept.GetAttr(name).RawEquals(value) {
			names = append(names, name)
		}
	}
	return names
}

func (p *player) count(acted []*mend.Mend) {
	p.played++
	for argument, has := range map[string]func(*mend.Mend) bool{
		mend.ArgEquivalent:    func(m *mend.Mend) bool { return m.Equivalent != "" },
		mend.ArgPlanUnknown:   func(m *mend.Mend) bool { return m.PlanUnknown },
		mend.ArgFillUnknown:   func(m *mend.Mend) bool { return m.FillUnknown },
		mend.ArgKeepKnown:     func(m *mend.Mend) bool { return m.KeepKnown },
		mend.ArgRecomputeWhen: func(m *mend.Mend) bool { return len(m.RecomputeWhen) > 0 },
	} {
		if slices.ContainsFunc(acted, has) {
			p.acted[argument]++
		}
	}
}

func failedBeforeApply(v trace.Violation) bool {
	return !v.Tolerated && (v.Rule == contract.PlanValid || v.Rule == contract.FinalPlan)
}

func summaries(violations []trace.Violation) (all []string) {
	for _, v := range violations {
		all = append(all, fmt.Sprintf("%s %#v", v.Summary, v.Mismatches))
	}
	return all
}

// without returns an object with null at some dotted paths.
func without(object cty.Value, paths ...string) cty.Value {
	return runtest.Must(cty.Transform(object, func(path cty.Path, part cty.Value) (cty.Value, error) {
		var names []string
		for _, step := range path {
			if attribute, ok := step.(cty.GetAttrStep); ok {
				names = append(names, attribute.Name)
			}
		}
		if slices.Contains(paths, strings.Join(names, ".")) {
			return cty.NullVal(part.Type()), nil
		}
		return part, nil
	}))
}
