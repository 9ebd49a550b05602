package checker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/history"
	"terraform.local/asplanned/internal/checker/repro"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/finding"
	"terraform.local/asplanned/internal/printable"
	"terraform.local/asplanned/internal/redact"
	"terraform.local/asplanned/internal/schema"
)

// A draft is a finding that has yet to be confirmed and saved.
type draft struct {
	finding.Finding
	*suspect
	repro   repro.Repro
	events  []trace.Event
	secrets redact.Secrets
}

func (s *session) newDraft(cause *suspect) *draft {
	violation := cause.violation
	d := &draft{
		suspect: cause, events: repro.EventsToShow(cause.outcome.Events, violation), secrets: s.secrets.With(cause.outcome.Secrets...),
		repro: repro.Repro{
			Resource: cause.resource, Scenario: cause.scenario, Provider: s.provider,
			CopyBinary: strings.HasPrefix(s.provider.Binary, s.scratch), ImportBy: cause.outcome.ImportedBy,
		},
	}
	if s.old != nil {
		d.repro.Old, d.repro.CopyOld = s.old.provider, strings.HasPrefix(s.old.provider.Binary, s.scratch)
	}
	d.repro.ImportBy.ID, d.repro.ImportBy.Identity = d.redactLiterals(d.repro.ImportBy.ID), d.redactLiterals(d.repro.ImportBy.Identity)
	d.Finding = finding.Finding{
		Resource: cause.resource.Name, Rule: violation.Rule, Severity: violation.Severity,
		Summary: printable.Abridge(d.secrets.Text(violation.Summary), 500), LikelyCause: likelyCause(cause),
	}
	if cause.misses > 0 {
		d.markFlaky()
	}
	command := trace.Plan
	if s.Apply {
		command = trace.Apply
	}
	for _, step := range cause.scenario.Steps {
		d.Steps = append(d.Steps, finding.Step{Command: string(command), Arguments: d.arguments(step.Config)})
	}
	d.Details = d.circumstances()
	if len(violation.Mismatches) > 0 {
		mismatch := slices.MaxFunc(violation.Mismatches, func(a, b contract.Mismatch) int { return telling(a) - telling(b) })
		path := visiblePart(scenario.PathFromCty(mismatch.Path), cause.resource.Object)
		d.Path = d.place(path)
		d.Details = append(d.Details, d.comparison(mismatch, path))
		for _, slot := range cause.allSlots() {
			if slot != "" && slot != scenario.PathFromCty(mismatch.Path).SchemaPath(cause.resource.Object) {
				d.OtherPaths = append(d.OtherPaths, d.secrets.Text(slot))
			}
		}
	}
	d.Details = append(d.Details, d.otherTriggers()...)
	for _, frame := range violation.Frames {
		d.Details = append(d.Details, "at "+frame)
	}
	return d
}

// otherTriggers stands in for the other attributes at fault where the whole object
// is: it gives the arguments that bring the fault about just as well.
func (d *draft) otherTriggers() (lines []string) {
	const most = 3
	named := d.suspect.arguments()
	for _, other := range d.kin {
		if d.isGone() && len(lines) < most && !shareAny(named, other.arguments()) {
			named = append(named, other.arguments()...)
			lines = append(lines, "also with "+strings.Join(d.arguments(other.scenario.Steps[len(other.scenario.Steps)-1].Config), ", "))
		}
	}
	return lines
}

// redactLiterals hides the secrets in an import's key. One of references has none.
func (d *draft) redactLiterals(expression string) string {
	if !d.repro.ImportBy.Literal {
		return expression
	}
	return d.secrets.Text(expression)
}

// circumstances tells what happens besides the steps.
func (d *draft) circumstances() (lines []string) {
	if d.scenario.Upgrade {
		lines = append(lines, strings.TrimSpace("step 1 is applied by the old version "+d.repro.Old.Version))
	}
	for i, step := range d.scenario.Steps {
		if step.JumpBeforePlan > 0 {
			lines = append(lines, fmt.Sprintf("the clock moves on %s before step %d", repro.Span(step.JumpBeforePlan), i+1))
		}
		if step.JumpBeforeApply > 0 {
			lines = append(lines, fmt.Sprintf("the clock moves on %s between the plan and the apply of step %d", repro.Span(step.JumpBeforeApply), i+1))
		}
	}
	switch d.events[len(d.events)-1].Command {
	case trace.Destroy:
		return append(lines, "then destroy")
	case trace.Import:
		return append(lines, "then import by "+cmp.Or(strings.TrimPrefix(d.repro.ImportBy.ID, trace.Self+"."), "identity"))
	default:
		return lines
	}
}

func (d *draft) markFlaky() {
	d.Flaky, d.LikelyCause = true, likelyCause(d.suspect)
	d.Summary += fmt.Sprintf(" It is flaky: %d of %d replays failed.", d.replays-d.misses, d.replays)
}

// telling rates a mismatch as an illustration. A string says more than a number,
// and the id usually just copies another attribute.
func telling(m contract.Mismatch) int {
	switch {
	case m.Path.Equals(cty.GetAttrPath("id")):
		return 0
	case m.Got.Type() == cty.String:
		return 2
	default:
		return 1
	}
}

// place spells a path. A map key may be a secret, but a name from the schema is
// none, even if somebody's password is "password".
func (d *draft) place(path scenario.Path) string {
	for i := range path {
		if !path[i].Indexed && !path[:i+1].Shape(d.resource.Object).IsField() {
			path = slices.Clone(path)
			path[i].Key = d.secrets.Text(path[i].Key)
		}
	}
	return path.String()
}

// visiblePart cuts a path at a sensitive attribute, whose keys are secret too.
func visiblePart(path scenario.Path, root *schema.Object) scenario.Path {
	for i := range path {
		if path[:i].Shape(root).Secret {
			return path[:i]
		}
	}
	return path
}

const longestValue = 120

func (d *draft) arguments(config scenario.Value) []string {
	lines := []string{}
	masked := config.Masked(d.resource.Object)
	for _, name := range masked.Keys() {
		v := masked.Fields[name]
		line := name + " = " + excerpt(d.secrets.Text(v.String()), d.spellings(name))
		var unknown []string
		for _, path := range v.Unknowns() {
			unknown = append(unknown, append(scenario.Path{}.Key(name), path...).String())
		}
		switch {
		case v.Unknown:
			line += "   (unknown until apply)"
		case len(unknown) > 0:
			line += "   (" + strings.Join(unknown, ", ") + " unknown until apply)"
		}
		lines = append(lines, line)
	}
	return lines
}

// spellings returns an argument's value in each step that has it.
func (d *draft) spellings(name string) (all []string) {
	for _, step := range d.scenario.Steps {
		if v, ok := step.Config.Masked(d.resource.Object).Fields[name]; ok {
			all = append(all, d.secrets.Text(v.String()))
		}
	}
	return all
}

// excerpt shortens a long value to the part in which its versions begin to differ.
func excerpt(text string, versions []string) string {
	const lead = longestValue / 3
	runes := []rune(text)
	var differences []int
	for _, version := range versions {
		other, common := []rune(version), 0
		for common < min(len(runes), len(other)) && runes[common] == other[common] {
			common++
		}
		if version != text {
			differences = append(differences, common)
		}
	}
	if len(runes) <= longestValue || len(differences) == 0 || slices.Min(differences) < longestValue-lead {
		return printable.Abridge(text, longestValue)
	}
	return "…" + printable.Abridge(string(runes[slices.Min(differences)-lead:]), longestValue)
}

var comparisons = map[contract.Rule]string{
	contract.PlanValid:   "configured %s, planned %s",
	contract.FinalPlan:   "planned %s, then %s",
	contract.ApplyResult: "planned %s, applied %s",
	contract.Converge:    "refreshed %s, planned %s",
	contract.History:     "a create gives %s, the update %s",
	contract.Upgrade:     "upgraded %s, planned %s",
	contract.Import:      "imported %s, planned %s",
}

func (d *draft) comparison(m contract.Mismatch, path scenario.Path) string {
	// A secret may also reach the resource through a sensitive variable.
	hidden := path.Shape(d.resource.Object).Hidden() || slices.ContainsFunc(d.scenario.Steps, func(step scenario.Step) bool {
		return slices.ContainsFunc(step.Config.Where(func(v scenario.Value) bool { return v.Secret }), func(secret scenario.Path) bool {
			return secret.Within(path) || path.Within(secret)
		})
	})
	show := func(v cty.Value) string {
		if !v.IsNull() && v.IsKnown() && (hidden || len(path) == 0) {
			if len(path) == 0 {
				return "an object"
			}
			return redact.Placeholder
		}
		return printable.Abridge(d.secrets.Text(spell(v)), longestValue)
	}
	if d.Rule == contract.ApplyResult && !m.Got.IsKnown() {
		return "still unknown after apply"
	}
	d.Difference = finding.NewDifference(comparisons[d.Rule], show(m.Want), show(m.Got))
	return fmt.Sprintf(comparisons[d.Rule], show(m.Want), show(m.Got))
}

// spell writes a value as HCL on one line.
func spell(v cty.Value) string {
	switch {
	case !v.IsKnown():
		return "(known after apply)"
	case v.IsWhollyKnown():
		return scenario.FromCty(v).String()
	}
	keyed := v.Type().IsObjectType() || v.Type().IsMapType()
	var parts []string
	for key, element := range v.Elements() {
		if !keyed {
			parts = append(parts, spell(element))
		} else if !element.IsNull() {
			parts = append(parts, scenario.QuoteKey(key.AsString())+" = "+spell(element))
		}
	}
	if keyed {
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

var causesByKind = map[contract.Rule]map[contract.Kind]string{
	contract.History: {
		history.RemovedArgumentStays:    "the argument is also computed, so that leaving it out is read as keeping it.",
		history.MovedBetweenElements:    "computed values are carried over by position, and the elements have moved.",
		history.StaleComputedValue:      "a computed value is kept, or sent back to the API, although what it derives from has changed.",
		history.UpdateDiffersFromCreate: "Create and Update work the value out in different ways.",
		contract.CallFailed:             "the request for the update holds something from the prior state, or the change needs a replacement.",
	},
	contract.Upgrade: {
		contract.CallFailed: "the schema or the meaning of the state has changed without a state upgrader.",
		contract.ObjectGone: "the state's upgrade loses what Read finds the object by.",
		trace.PlansReplace:  "an attribute that forces replacement has a new default or a new form, and the old state is not brought into line.",
		trace.PlansUpdate:   "an attribute has a new default or a new form, and the old state is not brought into line.",
	},
	contract.Import: {
		contract.CallFailed:  "the importer cannot take this ID apart, or Read needs an attribute that it does not set.",
		contract.WrongAction: "neither the importer nor Read gives an argument that forces replacement its configured value.",
	},
}

// likelyCause guesses from what the shrunk scenario still needs in order to fail.
func likelyCause(s *suspect) string {
	v := s.violation
	unknown, rewritten := s.scenario.HasUnknowns(), v.Kind.IsChange()
	switch {
	case v.Rule == contract.Hang:
		return "a wait without a deadline."
	case causesByKind[v.Rule] != nil:
		return causesByKind[v.Rule][v.Kind]
	case v.Rule == contract.Crash && unknown && (s.stripped || s.outcome.Events[v.Event].Action == ""):
		// Only the first plan meets an unknown, unless stripping has shown otherwise.
		return "an unknown value was used as if it were known."
	case v.Rule == contract.Crash:
		return "a value was used without being validated."
	case v.Kind == contract.WriteOnlyReturned:
		return "a write-only argument was copied from the configuration into the reply."
	case v.Kind == contract.Malformed:
		return "the reply was encoded with another type than the schema's."
	case s.scenario.HasJumps() && v.Rule == contract.FinalPlan:
		return "the plan looks at the clock, so a saved plan goes stale."
	case s.scenario.HasJumps():
		return "the outcome depends on whether a date has passed."
	case s.scenario.RestartEachPhase || s.misses > 0:
		return "the value depends on the clock, on chance or on the provider's memory."
	case v.Rule == contract.FinalPlan && unknown:
		return "an unknown argument was read as zero or as unchanged while planning."
	case v.Rule == contract.FinalPlan:
		return "the plan depends on something besides configuration and state."
	case v.Rule == contract.PlanValid && unknown && !rewritten:
		return "an unknown argument was taken for one that is not set."
	case v.Rule == contract.PlanValid && v.Kind == contract.Appeared:
		return "an attribute that is not computed has a default."
	case v.Rule == contract.PlanValid && v.Kind != contract.Vanished:
		return "the plan rewrites a configured value."
	case s.isGone():
		return "Read removes an object that the same configuration would create again."
	case v.Kind == contract.UnknownAfterApply:
		return "a computed attribute is not set on this path through Create or Update."
	case v.Kind == contract.ObjectGone:
		return "apply ended without an error and without an object, for instance with an empty id."
	case v.Kind == contract.Appeared || v.Kind == contract.Vanished:
		return "null was confused with an empty or a default value."
	case v.Rule == contract.Converge:
		return "Read or the plan gives the value in another form than apply stored."
	case len(s.scenario.Steps) > 1:
		return "the plan kept a value that the update then changed."
	default:
		return "the provider stored its own form of the value in place of the planned one."
	}
}
