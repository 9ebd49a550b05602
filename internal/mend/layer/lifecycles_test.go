package layer_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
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
// faulty and healthy, and plays each one without mends and with any, whether their claims are true or not.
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
				if m.Equivalence() == "" && m.Argument() != "recompute_when" && random.IntN(3) == 0 {
					mends = append(mends, m)
				}
			}
			for _, violation := range plain.Violations {
				mends = append(mends, mend.Suggest(&violation.Object, violation.Rule)...)
			}
			// Without mends, nothing is known of the steps after a failure.
			s := generated.Scenario
			s.Steps = s.Steps[:plain.Events[len(plain.Events)-1].Step+1]
			if err := p.compare(s, plain, p.play(resource, s, mends)); err != nil {
				t.Fatalf("%v\n%s: %v\n%s", err, name, s.Steps, mend.Format(mends))
			}
		}
	}
	t.Logf("%d lifecycles; a mend acted in %v", p.played, p.acted)
	for _, argument := range []string{"equivalent", "plan_unknown", "fill_unknown", "keep_known", "recompute_when"} {
		if p.acted[argument] == 0 {
			t.Errorf("no %s acted", argument)
		}
	}
}

// possibleMends lists every mend that the schema allows.
func possibleMends(resource *schema.Resource) (all []mend.Mend) {
	paths := schemaPaths(resource.Object, "")
	for _, path := range paths {
		candidates := []mend.Mend{{Kind: mend.PlanUnknown{}}, {Kind: mend.FillUnknown{}}, {Kind: mend.KeepKnown{}}}
		for _, equivalence := range mend.Equivalences() {
			candidates = append(candidates, mend.Mend{Kind: equivalence})
		}
		for _, argument := range paths {
			candidates = append(candidates, mend.Mend{Kind: mend.RecomputeWhen{argument}})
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
func (p *player) compare(s scenario.Scenario, plain, mended *lifecycle) error {
	p.played++
	for _, m := range mended.mended.Acted {
		p.acted[m.Argument()]++
	}
	if mended.stopped {
		return nil // the user is asked
	}
	byHarm := []contract.Action{contract.NoOp, contract.Update, contract.Replace, contract.Create}
	for _, event := range plain.Events {
		without, with := plain.action(event.Step), mended.action(event.Step)
		// Without mends the state has the server's spelling, so an edit to that very spelling is no change.
		isEdit := event.Step > 0 && fmt.Sprint(s.Steps[event.Step].Config) != fmt.Sprint(s.Steps[event.Step-1].Config)
		if with == contract.Update && isEdit {
			continue
		}
		if without != "" && slices.Index(byHarm, with) > slices.Index(byHarm, without) {
			return fmt.Errorf("step %d plans %s, but without mends %s", event.Step+1, with, without)
		}
	}
	if !plain.HasError() && plain.Rejection == nil && (mended.HasError() || mended.Rejection != nil) {
		return fmt.Errorf("it fails only with mends: %+v %+v", mended.Rejection, summaries(mended.Violations))
	}
	isRecompute := func(m *mend.Mend) bool { return m.Argument() == "recompute_when" }
	if mended.foreignPlan && !slices.ContainsFunc(mended.mended.Acted, isRecompute) {
		return errors.New("an apply did not get the provider's own plan")
	}
	return nil
}

func summaries(violations []trace.Violation) (all []string) {
	for _, v := range violations {
		all = append(all, fmt.Sprintf("%s %#v", v.Summary, v.Mismatches))
	}
	return all
}
