package search

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/wire/schema"
)

// rounds gives out up to four jobs at a time on a real target, and returns the names of their objects, with * for a
// suffix. idOf gives the id of what a configuration creates, or nothing if that is rejected.
func rounds(count int, namesInID bool, idOf func(parent, name string) string) (all [][]string) {
	resource := &schema.Resource{Name: "thing", Object: schema.NewObject(
		&schema.Field{Name: "parent", Type: cty.String, Required: true},
		&schema.Field{Name: "name", Type: cty.String, Optional: true},
		&schema.Field{Name: "note", Type: cty.String, Optional: true})}
	example := scenario.Object(map[string]scenario.Value{"parent": scenario.Text("p"), "name": scenario.Text("n")})
	options := target.Options{Disposable: true, Apply: true}
	thing := newTypeSearch(&target.Type{Examples: []examples.Example{{Config: example}}}, options.Policy())
	thing.resource = resource
	thing.queue.generator = generate.New(resource, generate.Options{Seed: 1, Examples: []scenario.Value{example}, RealTarget: true})
	s := &search{target: &target.Target{Options: options, Policy: options.Policy()}, types: []*typeSearch{thing}}
	for range count {
		pool, names := &workers{}, []string{}
		for len(pool.playing) < 4 {
			j, _ := s.nextJob(pool.allApart())
			if j == nil {
				break
			}
			pool.playing = append(pool.playing, j)
		}
		for _, j := range pool.playing {
			played, suffix := j.toPlay.UnderFreshNames()
			var steps []string
			for _, step := range played.Steps {
				name := step.Config.Fields["parent"].Text + "/" + step.Config.Fields["name"].Text
				steps = append(steps, strings.NewReplacer(cmp.Or(string(suffix), "*"), "*", cmp.Or(strings.ToUpper(string(suffix)), "*"), "*").Replace(name))
			}
			names = append(names, strings.Join(slices.Compact(steps), " "))
			fields := played.Steps[0].Config.Fields
			j.outcome.Events = []trace.Event{{}}
			if id := idOf(fields["parent"].Text, fields["name"].Text); id != "" {
				j.outcome.Accepted, j.outcome.Applied = len(played.Steps), cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal(id)})
			}
			if namesInID {
				j.outcome.Names = []scenario.Path{{{Key: "parent"}}, {{Key: "name"}}}
			}
			s.receive(j)
		}
		all = append(all, names)
	}
	return all
}

// Only one parent exists, as with the bucket of a lifecycle configuration.
func TestScenariosKeepTheirNamesUntilATrialHasShownWhichCanChange(t *testing.T) {
	got := rounds(5, true, func(parent, name string) string {
		if parent != "p" {
			return ""
		}
		return parent + "/" + name
	})
	want := [][]string{{"p/n"}, {"p*/n*", "p/n"}, {"p*/n", "p/n"}, {"p/n*", "p/n"}}
	if !slices.EqualFunc(got[:4], want, slices.Equal) || len(got[4]) != 4 || got[4][0] != "p/n*" {
		t.Errorf("got the objects %q, want %q and then four at once", got, want)
	}
}

// A record without a name is the zone's own, which all such scenarios share.
func TestTwoScenariosThatLeaveTheNameOutNeverOverlap(t *testing.T) {
	nameless, overlapping := 0, 0
	for _, names := range rounds(60, false, func(parent, name string) string { return name + "." + parent }) {
		shared := slices.DeleteFunc(slices.Clone(names), func(steps string) bool {
			return strings.Count(steps, "*") == strings.Count(steps, "/")
		})
		if len(shared) > 1 {
			t.Errorf("%q were played together", shared)
		}
		nameless, overlapping = nameless+len(shared), overlapping+len(names)-1
	}
	if nameless < 5 || overlapping < 50 {
		t.Errorf("only %d scenarios lacked a name, and %d overlapped", nameless, overlapping)
	}
}

func TestScenariosDoNotOverlapIfAnotherNameGivesTheSameID(t *testing.T) {
	all := rounds(10, false, func(string, string) string { return "the only one" })
	if slices.ContainsFunc(all, func(names []string) bool { return len(names) != 1 }) || !strings.Contains(all[2][0], "n*") {
		t.Errorf("want one at a time, under fresh names, got %q", all)
	}
}
