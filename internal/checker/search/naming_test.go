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

// The objects here are identified by a parent and a name, and only one parent exists.
func TestSlowLifecyclesRunSideBySideUnderNamesThatWork(t *testing.T) {
	resource := &schema.Resource{Name: "thing", Object: schema.NewObject(
		&schema.Field{Name: "parent", Type: cty.String, Required: true},
		&schema.Field{Name: "name", Type: cty.String, Required: true},
		&schema.Field{Name: "note", Type: cty.String, Optional: true})}
	example := scenario.Object(map[string]scenario.Value{"parent": scenario.Text("p"), "name": scenario.Text("n")})
	options := target.Options{Disposable: true, Apply: true}
	thing := newTypeSearch(&target.Type{Examples: []examples.Example{{Config: example}}}, options.Policy())
	thing.resource = resource
	thing.queue.generator = generate.New(resource, generate.Options{Seed: 1, Examples: []scenario.Value{example}, RealTarget: true})
	s := &search{target: &target.Target{Options: options, Policy: options.Policy()}, options: Options{Scenarios: 4}, types: []*typeSearch{thing}}
	var counted []int
	// round gives work to four engines at once, and returns the names of their objects.
	round := func() (names []string) {
		var jobs []*job
		for worker := 3; worker >= 0; worker-- {
			if j, _ := s.nextJob(worker); j != nil {
				jobs = append(jobs, j)
			}
		}
		for _, j := range jobs {
			played, suffix := j.toPlay.UnderFreshNames()
			fields := played.Steps[0].Config.Fields
			names = append(names, strings.ReplaceAll(fields["parent"].Text+"/"+fields["name"].Text, cmp.Or(string(suffix), "*"), "*"))
			j.outcome.Events = []trace.Event{{}}
			if fields["parent"].Text == "p" {
				j.outcome.Accepted, j.outcome.Names = len(j.toPlay.Steps), []scenario.Path{{{Key: "parent"}}, {{Key: "name"}}}
				counted = append(counted, j.number)
			}
			s.receive(j)
		}
		return names
	}
	for _, want := range [][]string{
		{"p/n"},
		{"p*/n*", "p*/n*", "p*/n*"},
		{"p*/n", "p*/n", "p*/n"},
		{"p/n*", "p/n*", "p/n*"},
		nil,
	} {
		if got := round(); !slices.Equal(got, want) {
			t.Fatalf("got the objects %q, want %q", got, want)
		}
	}
	if !slices.Equal(counted, []int{0, 1, 2, 3}) || thing.stats.scenarios != 4 {
		t.Errorf("each scenario should count once, and %v did, in %d scenarios", counted, thing.stats.scenarios)
	}
}

func TestAnObjectWhoseIDTheServerMakesUpIsRenamedByItsName(t *testing.T) {
	s := scenario.Scenario{Steps: []scenario.Step{{Config: scenario.Object(map[string]scenario.Value{"name": scenario.Text("web")})}}}
	if names := namesOf(s, trace.Outcome{Accepted: 1}); len(names) != 1 || names[0].Last().Key != "name" {
		t.Errorf("its names are %v", names)
	}
	if names := namesOf(s, trace.Outcome{}); names != nil {
		t.Errorf("nothing was created, yet it has the names %v", names)
	}
}
