package field_test

// The judge knows asplanned only by its JSON, and the truth only from case.json.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/testbed/field"
)

// A diagnosis is one of those that `why --format json` and `run --report` write.
type diagnosis struct {
	Kind      string   `json:"kind"`
	Resource  string   `json:"resource"`
	Path      string   `json:"path"`
	Addresses []string `json:"addresses"`
	CausedBy  []string `json:"caused_by"`
	Certain   bool     `json:"certain"`
}

func (d diagnosis) String() string {
	return fmt.Sprintf("%s at %s %q, addresses %v, caused by %v, certain %t",
		d.Kind, d.Resource, d.Path, d.Addresses, d.CausedBy, d.Certain)
}

// A verdict is what one diagnosis is worth. A later one is better.
type verdict int

const (
	// wrong states a cause that the case does not have.
	wrong verdict = iota
	// vague says nothing wrong, but too little: no attribute, or one side of a conflict.
	vague
	// besideThePoint is true, but is not the cause of the symptom.
	besideThePoint
	right
)

func (v verdict) String() string {
	return [...]string{"wrong", "vague", "beside the point", "right"}[v]
}

func judge(c field.Case, d diagnosis) verdict {
	best := wrong
	for _, fault := range append([]field.Fault{c.Fault}, c.AlsoRight...) {
		best = max(best, compare(fault, d), compare(otherSide(fault), d))
	}
	for _, fault := range c.AlsoTrue {
		best = max(best, min(compare(fault, d), besideThePoint))
	}
	return best
}

// otherSide is a conflict as seen from its other resource, which is as much at fault.
// For any other fault it fits no diagnosis.
func otherSide(f field.Fault) field.Fault {
	if f.ConflictsWith == "" {
		return field.Fault{}
	}
	other := field.Fault{Kinds: []string{"conflict"}, Address: f.ConflictsWith, ConflictsWith: f.Address}
	other.Resource = typeOf(other.Address)
	if other.Resource == f.Resource {
		other.Attribute = f.Attribute
	}
	return other
}

func typeOf(address string) string {
	parts := strings.Split(address, ".")
	return parts[len(parts)-2]
}

func compare(f field.Fault, d diagnosis) verdict {
	if !slices.Contains(f.Kinds, d.Kind) || d.Resource != f.Resource {
		return wrong
	}
	if d.Kind == "missing" && d.Path == "" {
		return compareAddresses(f, d) // a whole object goes missing, whichever attribute led to that
	}
	return min(compareAddresses(f, d), comparePaths(f.Attribute, d.Path))
}

// compareAddresses refuses a bystander. A conflict must name both of its resources, in either role.
func compareAddresses(f field.Fault, d diagnosis) verdict {
	want, named := []string{f.Address}, d.Addresses
	if d.Kind == "conflict" {
		want, named = []string{f.Address, f.ConflictsWith}, slices.Concat(d.Addresses, d.CausedBy)
	}
	switch {
	case !containsAll(want, named):
		return wrong
	case d.Kind == "conflict" && !containsAll(named, want):
		return vague
	case f.CausedBy != "" && !slices.Contains(d.CausedBy, f.CausedBy):
		return vague
	}
	return right
}

func containsAll(list, items []string) bool {
	return !slices.ContainsFunc(items, func(item string) bool { return !slices.Contains(list, item) })
}

// comparePaths takes the attribute, anything inside it, and the block or map that holds it:
// an element of a set differs as a whole, and a report may not show a map's keys.
func comparePaths(attribute, path string) verdict {
	want, got := names(attribute), names(path)
	shared := min(len(want), len(got))
	switch {
	case !slices.Equal(want[:shared], got[:shared]):
		return wrong
	case len(got) >= len(want), len(got) > 0 && len(got) == len(want)-1:
		return right
	}
	return vague
}

var pathStep = regexp.MustCompile(`\["((?:[^"\\]|\\.)*)"\]|\[[^\]]*\]|([^.\[]+)`)

// names returns the attributes and keys of a path in HCL's spelling, without its indexes.
func names(path string) []string {
	var found []string
	for _, step := range pathStep.FindAllStringSubmatch(path, -1) {
		if name := step[1] + step[2]; name != "" {
			found = append(found, name)
		}
	}
	return found
}

// A score is what all the diagnoses of one command are worth.
type score struct {
	// named is set if one is right, and namedAsCertain if that one is certain.
	named, namedAsCertain bool
	// falseAndCertain is set if a certain one is wrong, and falseAndPossible if another is.
	falseAndCertain, falseAndPossible bool
}

func scoreOf(c field.Case, diagnoses []diagnosis) score {
	var s score
	for _, d := range diagnoses {
		v := judge(c, d)
		s.named = s.named || v == right
		s.namedAsCertain = s.namedAsCertain || v == right && d.Certain
		s.falseAndCertain = s.falseAndCertain || v == wrong && d.Certain
		s.falseAndPossible = s.falseAndPossible || v == wrong && !d.Certain
	}
	return s
}

func (s score) String() string {
	text := "MISSED"
	switch {
	case s.namedAsCertain:
		text = "named as certain"
	case s.named:
		text = "named as possible"
	}
	if s.falseAndCertain {
		text += ", FALSE AND CERTAIN"
	}
	if s.falseAndPossible {
		text += ", a false possibility"
	}
	return text
}
