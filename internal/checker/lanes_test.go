package checker

import (
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/schema"
)

// The objects here go by a parent and a name, and only one parent exists.
func TestSlowLifecyclesRunSideBySideUnderNamesThatWork(t *testing.T) {
	resource := &schema.Resource{Name: "thing", Object: schema.NewObject(
		&schema.Field{Name: "parent", Type: cty.String, Required: true},
		&schema.Field{Name: "name", Type: cty.String, Required: true},
		&schema.Field{Name: "note", Type: cty.String, Optional: true})}
	example := scenario.Object(map[string]scenario.Value{"parent": scenario.Text("p"), "name": scenario.Text("n")})
	s, options := &session{Target: Target{Disposable: true}, examples: &examples.Set{}}, Options{Scenarios: 4}
	thing := &subject{
		resource: resource, realTarget: true, examples: []examples.Example{{Config: example}}, finished: map[int]played{}, coverage: newCoverage(),
		generator: generate.New(resource, generate.Options{Seed: 1, Examples: []scenario.Value{example}, RealTarget: true}),
	}
	var counted []int
	// round gives work to four engines at once, and returns the names of their objects.
	round := func() (names []string) {
		var jobs []*job
		for lane := 3; lane >= 0; lane-- {
			if j, _ := s.nextJob([]*subject{thing}, lane, options); j != nil {
				jobs = append(jobs, j)
			}
		}
		for _, j := range jobs {
			fields := j.renamed.Steps[0].Config.Fields
			names = append(names, fields["parent"].Text+"/"+fields["name"].Text)
			if j.outcome.Events = []trace.Event{{}}; fields["parent"].Text == "p" {
				j.outcome.Accepted, j.outcome.Names = len(j.renamed.Steps), []scenario.Path{{{Key: "parent"}}, {{Key: "name"}}}
				counted = append(counted, j.number)
			}
			thing.spent += 2 * slowPlay
			s.receive(j)
		}
		return names
	}
	for _, want := range [][]string{
		{"p/n"},
		{"px000n3/nx000n3", "px000n2/nx000n2", "px000n1/nx000n1"},
		{"px000n3/n", "px000n2/n", "px000n1/n"},
		{"p/nx000n3", "p/nx000n2", "p/nx000n1"},
		nil,
	} {
		if got := round(); !slices.Equal(got, want) {
			t.Fatalf("got the objects %q, want %q", got, want)
		}
	}
	if !slices.Equal(counted, []int{0, 1, 2, 3}) || thing.counts.Scenarios != 4 {
		t.Errorf("each trial should count once, and %v did, in %d scenarios", counted, thing.counts.Scenarios)
	}
}
