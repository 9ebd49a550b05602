package why

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
)

// largePlan makes up the JSON of a plan with so many changes, each in a block of its own. Every five are an edit,
// one that follows from it, a spelling, a conflict and a new resource. A sixth resource is the conflict's other side.
func largePlan(changes int) string {
	type object = map[string]any
	var listed, drift, blocks, values []object
	state := func(name string, more object) object {
		all := object{
			"id": "id-" + name, "name": name, "arn": "arn:example:" + name, "region": "north", "size": 1, "ttl": "60",
			"enabled": true,
			"tags":    object{"team": "shop", "stage": "live", "name": name}, "description": nil, "target": "none",
			"rule": []object{{"port": 443, "network": "10.0.0.0/8", "note": ""}},
		}
		for i := range 12 {
			all[fmt.Sprint("setting_", i)] = "default"
		}
		for key, value := range more {
			all[key] = value
		}
		return all
	}
	entry := func(kind, name, action string, before, after, unknown any) object {
		return object{"address": "x_" + kind + "." + name, "mode": "managed", "type": "x_" + kind,
			"provider_name": "example.test/x/x", "change": object{
				"actions": []string{action}, "before": before, "after": after, "after_unknown": unknown,
				"before_sensitive": object{}, "after_sensitive": object{},
			}}
	}
	add := func(kind, name, action string, before, after, unknown any, set object) {
		listed, values = append(listed, entry(kind, name, action, before, after, unknown)),
			append(values, object{"values": after})
		set["name"] = object{"constant_value": name}
		blocks = append(blocks, object{"mode": "managed", "type": "x_" + kind, "name": name, "expressions": set})
	}
	for i := range changes / 5 {
		a, b, c, d, e, f := fmt.Sprint("a", i), fmt.Sprint("b", i), fmt.Sprint("c", i), fmt.Sprint("d", i),
			fmt.Sprint("e", i), fmt.Sprint("f", i)
		add("disk", a, "update", state(a, nil), state(a, object{"size": 2}), object{"arn": true},
			object{"size": object{"constant_value": 2}})
		add("mount", b, "update", state(b, nil), state(b, nil), object{"target": true},
			object{"target": object{"references": []string{"x_disk." + a + ".arn", "x_disk." + a}}})
		add("role", c, "update", state(c, nil), state(c, object{"ttl": "1m"}), object{},
			object{"ttl": object{"constant_value": "1m"}})
		network := fmt.Sprintf("10.%d.%d.0/24", i/256, i%256)
		held := state(d, object{"rule": []object{{"port": 443, "network": "10.0.0.0/8", "note": ""},
			{"port": 80, "network": network, "note": ""}}})
		drift = append(drift, entry("group", d, "update", state(d, nil), held, object{}))
		add("group", d, "update", held, state(d, nil), object{},
			object{"rule": []object{{"port": object{"constant_value": 443}}}})
		rule := state(e, object{"target": "id-" + d, "description": network, "size": 80})
		add("group_rule", e, "no-op", rule, rule, object{}, object{
			"target":      object{"references": []string{"x_group." + d + ".id", "x_group." + d}},
			"description": object{"constant_value": network},
		})
		add("disk", f, "create", nil, state(f, nil), object{"id": true}, object{})
	}
	inState := object{"root_module": object{"resources": values}}
	return string(runtest.Must(json.Marshal(object{
		"format_version": "1.2", "planned_values": inState, "prior_state": object{"values": inState},
		"resource_changes": listed, "resource_drift": drift,
		"configuration": object{"root_module": object{"resources": blocks}},
	})))
}

func TestACommentOnALargePlanFitsGitHub(t *testing.T) {
	page := explainText(t, "markdown", largePlan(1500))
	if len(page) > report.MaxComment || len(page) < report.MaxComment/2 {
		t.Errorf("the comment has %d bytes", len(page))
	}
	for _, phrase := range []string{"1500 changes have 303 causes", "To review: 1200 changes", "No room for",
		"Noise: 300 changes", "</details>"} {
		if !strings.Contains(page, phrase) {
			t.Errorf("%q is not in\n%.3000s", phrase, page)
		}
	}
}

// BenchmarkWhy gives the CPU time of the program on a plan's JSON, and how that grows with ten times the changes.
func BenchmarkWhy(b *testing.B) {
	m, seconds := clitest.NewModule(b), map[int]float64{}
	for _, changes := range []int{1_000, 10_000} {
		m.Write(fmt.Sprint(changes), largePlan(changes))
	}
	for b.Loop() {
		for _, changes := range []int{1_000, 10_000} {
			result := runtest.Must(m.RunProgram(b.Context(), clitest.Build(b, "cmd/asplanned"), "why",
				fmt.Sprint(changes)))
			if !strings.HasPrefix(result.Stdout, fmt.Sprint(changes, " changes have ", changes/5+3)) {
				b.Fatalf("%.300s", result.Stdout)
			}
			seconds[changes] += result.CPU.Seconds()
		}
	}
	b.ReportMetric(seconds[10_000]/float64(b.N), "cpu-s/10000-changes")
	b.ReportMetric(seconds[10_000]/seconds[1_000], "×1000-changes")
}

// FuzzWhy takes any bytes through the reader, the tracer, the diagnosis and each format.
func FuzzWhy(f *testing.F) {
	f.Add(regexp.MustCompile(`"setting_\d+":"default",`).ReplaceAllString(largePlan(5), ""))
	seeds, _ := filepath.Glob("testdata/*.json")
	for _, seed := range seeds {
		f.Add(string(runtest.Must(os.ReadFile(seed))))
	}
	f.Fuzz(func(t *testing.T, plan string) {
		found, err := Explain(Options{Plan: "-", Stdin: strings.NewReader(plan)})
		if err != nil {
			return
		}
		for _, format := range Formats {
			if err := write(found, Options{Format: format, Stdout: io.Discard}); err != nil {
				t.Error(err)
			}
		}
		if text := found.Text(); strings.ContainsAny(text, "\x1b\r") || found.Modules[0].Changes > 0 && text == "" {
			t.Errorf("a change has no cause, or the text can command a terminal: %q", text)
		}
	})
}

func TestBlocksInAnotherOrderAreOneChange(t *testing.T) {
	plan := clitest.ReadFile(t, "testdata/reordered-blocks.json")
	expectDiagnoses(t, explainText(t, "json", plan), "respelt rule x_group.a ?")
}
