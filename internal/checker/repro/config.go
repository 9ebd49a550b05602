package repro

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// A writer spells the steps of a scenario as one resource block.
type writer struct {
	steps int
	// step is the expression for the number of the current step.
	step    string
	secrets []string
	// unknowns holds, by name and step, the values that a terraform_data makes unknown in the plan.
	unknowns map[string]map[int]string
}

// valuesByStep holds a place's value in each step in which the place exists.
type valuesByStep map[int]scenario.Value

func (vs valuesByStep) at(selector scenario.Path) valuesByStep {
	inner := valuesByStep{}
	for step, v := range vs {
		if part, ok := v.At(selector); ok {
			inner[step] = part
		}
	}
	return inner
}

func (vs valuesByStep) keys() []string {
	keys := map[string]bool{}
	for _, v := range vs {
		for key, field := range v.Fields {
			if field.Kind != scenario.Null || field.Unknown {
				keys[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// MainTF returns the whole configuration.
func (r Repro) MainTF() string {
	w := &writer{steps: len(r.Scenario.Steps), step: "var.step", secrets: r.Secrets(), unknowns: map[string]map[int]string{}}
	configs := valuesByStep{}
	for i, step := range r.Scenario.Steps {
		configs[i] = step.Config
	}
	var text strings.Builder
	fmt.Fprintf(&text, "terraform {\nrequired_providers {\n%s = { source = %q }\n}\n}\n\n", r.localName(), r.Provider.Source())
	switch {
	case w.steps > 1 && r.StepInFile:
		w.step = "local.step"
		text.WriteString("# A variable would be unknown during validation, which changes the outcome here.\n")
		fmt.Fprintf(&text, "locals {\nstep = tonumber(trimspace(file(%q)))\n}\n\n", stepFile)
	case w.steps > 1:
		text.WriteString("variable \"step\" {\ntype = number\ndefault = 1\n}\n\n")
	}
	for i := range w.secrets {
		fmt.Fprintf(&text, "variable %q {\ntype = string\nsensitive = true\n}\n\n", scenario.SecretVariable(i))
	}
	prerequisites, body := r.withPrerequisites(w.body(configs, r.Resource.Shape(), nil))
	text.WriteString(prerequisites)
	if r.Scenario.HasUnknowns() {
		text.WriteString(r.insertReferences(w.unknownsResource()))
	}
	fmt.Fprintf(&text, "resource %q %q {\n%s}\n", r.Resource.Name, resourceName, body+r.lifecycleBlock())
	text.WriteString(r.dependentResource())
	if r.Scenario.Import {
		text.WriteString(r.importBlocks(body))
	}
	return string(hclwrite.Format([]byte(text.String())))
}

// providerTF returns the provider block with its secrets in the clear.
func (r Repro) providerTF(config scenario.Value, object *schema.Object) string {
	plain := config.Transform(func(_ scenario.Path, v scenario.Value) scenario.Value {
		v.Secret = false
		return v
	})
	return fmt.Sprintf("provider %q {\n%s}\n", r.localName(), (&writer{steps: 1}).body(valuesByStep{0: plain}, object.Shape(), nil))
}

func (r Repro) localName() string {
	name, _, _ := strings.Cut(r.Resource.Name, "_")
	return name
}

func (w *writer) unknownsResource() string {
	var input strings.Builder
	for _, name := range slices.Sorted(maps.Keys(w.unknowns)) {
		// In a step that does not use the name, any value will do.
		values := w.unknowns[name]
		fmt.Fprintf(&input, "%s = %s\n", name, w.byStep(values, values[slices.Min(slices.Collect(maps.Keys(values)))]))
	}
	trigger := ""
	if w.steps > 1 {
		trigger = "triggers_replace = " + w.step + "\n"
	}
	return fmt.Sprintf("# Its output is unknown until apply.\nresource \"terraform_data\" \"later\" {\ninput = {\n%s}\n%s}\n\n", &input, trigger)
}

// byStep returns an expression with another value in each step. It indexes a
// tuple, since a conditional would convert its results to one type.
func (w *writer) byStep(expressions map[int]string, otherwise string) string {
	all := make([]string, w.steps)
	for step := range all {
		all[step] = cmp.Or(expressions[step], otherwise)
	}
	if distinct := slices.Compact(slices.Clone(all)); len(distinct) == 1 {
		return distinct[0]
	}
	const longestLine = 60
	if list := strings.Join(all, ", "); len(list) <= longestLine {
		return fmt.Sprintf("[%s][%s - 1]", list, w.step)
	}
	return fmt.Sprintf("[\n%s,\n][%s - 1]", strings.Join(all, ",\n"), w.step)
}

func (w *writer) body(bodies valuesByStep, shape schema.Shape, path scenario.Path) string {
	var attributes, blocks strings.Builder
	for _, name := range bodies.keys() {
		values, inner := bodies.at(scenario.Path{}.Key(name)), shape.Key(name)
		if inner.IsBlock() {
			blocks.WriteString(w.blocks(values, len(bodies), inner, path.Key(name)))
			continue
		}
		expressions := map[int]string{}
		for step, v := range values {
			expressions[step] = w.expression(v, inner, path.Key(name), step)
		}
		// Where the enclosing block is absent, any value will do.
		for step := range w.steps {
			if _, present := bodies[step]; !present {
				expressions[step] = expressions[slices.Min(slices.Collect(maps.Keys(values)))]
			}
		}
		fmt.Fprintf(&attributes, "%s = %s\n", name, w.byStep(expressions, "null"))
	}
	return attributes.String() + blocks.String()
}

// blocks writes all blocks of one type. parents counts the steps in which the
// enclosing body exists.
func (w *writer) blocks(values valuesByStep, parents int, shape schema.Shape, path scenario.Path) string {
	var text strings.Builder
	one := func(bodies valuesByStep, label string, body schema.Shape, at scenario.Path) {
		maps.DeleteFunc(bodies, func(_ int, v scenario.Value) bool { return v.Kind == scenario.Null })
		each, static := map[int]string{}, len(bodies) == parents
		for step := range bodies {
			each[step] = "[1]"
			if values[step].Unknown {
				each[step], static = w.unknownUntilApply("[1]", path, step), false
			}
		}
		name, content := shape.Field.Name, w.body(bodies, body, at)
		if static {
			fmt.Fprintf(&text, "%s %s {\n%s}\n", name, label, content)
			return
		}
		if label != "" {
			label = "labels = [" + label + "]\n"
		}
		fmt.Fprintf(&text, "dynamic %q {\nfor_each = %s\n%scontent {\n%s}\n}\n", name, w.byStep(each, "[]"), label, content)
	}
	switch {
	case shape.IsSequence():
		for i := 0; len(values.at(scenario.Path{}.Index(i))) > 0; i++ {
			one(values.at(scenario.Path{}.Index(i)), "", shape.Index(i), path.Index(i))
		}
	case shape.IsMap():
		for _, key := range values.keys() {
			one(values.at(scenario.Path{}.Key(key)), scenario.Quote(key), shape.Key(key), path.Key(key))
		}
	default:
		one(values, "", shape, path)
	}
	return text.String()
}

func (w *writer) expression(v scenario.Value, shape schema.Shape, path scenario.Path, step int) string {
	var parts []string
	switch {
	case v.Unknown:
		return w.unknownUntilApply(w.expression(v.Known(), shape, path, step), path, step)
	case v.Secret:
		return "var." + scenario.SecretVariable(slices.Index(w.secrets, v.Text))
	case v.Kind == scenario.Sequence:
		for i, item := range v.Items {
			parts = append(parts, w.expression(item, shape.Index(i), path.Index(i), step))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case v.Kind == scenario.Mapping:
		keys := v.Keys()
		if shape.Object == nil && shape.Type.IsObjectType() {
			keys = shape.Names() // a plain object type has no optional attributes
		}
		for _, key := range keys {
			parts = append(parts, scenario.QuoteKey(key)+" = "+w.expression(v.Fields[key], shape.Key(key), path.Key(key), step))
		}
		return braces(parts)
	default:
		return v.String()
	}
}

// unknownUntilApply returns an expression that has this value, but only at apply.
func (w *writer) unknownUntilApply(expression string, path scenario.Path, step int) string {
	name := strings.Join(strings.FieldsFunc(path.String(), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "_")
	for name == "for" || w.unknowns[name][step] != "" && w.unknowns[name][step] != expression {
		name += "_"
	}
	if w.unknowns[name] == nil {
		w.unknowns[name] = map[int]string{}
	}
	w.unknowns[name][step] = expression
	return "terraform_data.later.output." + name
}

func braces(entries []string) string {
	if len(entries) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(entries, ", ") + " }"
}
