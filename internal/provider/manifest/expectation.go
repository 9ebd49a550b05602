package manifest

import (
	"fmt"
	"regexp"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

// anyValue in place of a regular expression asks only that the field be there.
const anyValue = "*"

// An expectation is what wait and wait_for ask of an object.
type expectation struct {
	rollout    bool
	fields     []fieldMatch
	conditions []condition
}

type fieldMatch struct {
	path    tree.Path
	pattern *regexp.Regexp // nil for anyValue
}

type condition struct{ name, status string }

func (e expectation) isEmpty() bool { return !e.rollout && len(e.fields)+len(e.conditions) == 0 }

// unmet describes the first thing that does not hold yet, or returns "". An error
// means that waiting longer will not help.
func (e expectation) unmet(object tree.Value) (string, error) {
	if e.rollout {
		if unmet, err := unmetRollout(object); unmet != "" || err != nil {
			return unmet, err
		}
	}
	for _, field := range e.fields {
		switch value := object.At(field.path); {
		case value.IsNull():
			return fmt.Sprintf("%s was not set", field.path), nil
		case field.pattern == nil:
		case !value.IsScalar():
			return "", fmt.Errorf("%s is a list or an object, which no pattern matches: name a field inside it, or use %q", field.path, anyValue)
		case field.pattern.MatchString(value.Text()):
		case isSecret(object), field.path[0] != "status": // the manifest may have set it to a sensitive value
			return fmt.Sprintf("%s did not match", field.path), nil
		default:
			// A controller may copy a value of the manifest into the status.
			if text := kube.NewRedactor(visible(object)).Text(value.Text()); text != value.Text() {
				value = tree.NewString(text)
			}
			return fmt.Sprintf("%s was %s, which does not match %q", field.path, value, field.pattern), nil
		}
	}
	for _, want := range e.conditions {
		switch found := conditionOf(object, want.name); {
		case found.IsNull():
			return fmt.Sprintf("it had no condition %s", want.name), nil
		case found.Get("status").Text() != want.status:
			message := kube.NewRedactor(visible(object)).Text(found.Get("message").Text())
			return fmt.Sprintf("its condition %s was %s, not %s (%q)", want.name, found.Get("status").Text(), want.status, message), nil
		case isOutdated(found, object):
			return fmt.Sprintf("its condition %s was still about an earlier generation", want.name), nil
		}
	}
	return "", nil
}

func conditionOf(object tree.Value, name string) tree.Value {
	for _, found := range object.Get("status", "conditions").Items() {
		if found.Get("type").Text() == name {
			return found
		}
	}
	return tree.Value{}
}

// isOutdated reports whether a condition is about an earlier spec. As for `kubectl
// wait`, the status speaks for a condition that names no generation.
func isOutdated(condition, object tree.Value) bool {
	for _, report := range []tree.Value{condition, object.Get("status")} {
		if report.Get("observedGeneration").Kind() == tree.Number {
			return isBehind(report, object)
		}
	}
	return false
}

// isBehind reports whether a controller wrote report before it saw the latest spec.
func isBehind(report, object tree.Value) bool {
	return report.Get("observedGeneration").Int() < object.Get("metadata", "generation").Int()
}
