package triage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/repro"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/text/printable"
	"terraform.local/asplanned/internal/wire/schema"
)

// A draft is a finding that has yet to be confirmed and saved, with what that takes.
type draft struct {
	finding finding.Finding
	failure *Failure
	repro   repro.Repro
	// events holds the commands that show the violation.
	events  []trace.Event
	secrets redact.Secrets
	// missed is set if a CLI has run it, and has not shown the violation.
	missed bool
}

// newDraft puts a failure into words. All text that could hold a secret is redacted in this file.
func newDraft(t *target.Target, failure *Failure) *draft {
	violation := failure.violation
	d := &draft{failure: failure, events: repro.EventsToShow(failure.outcome.Events, violation), secrets: t.Secrets.With(failure.outcome.Secrets...)}
	d.repro = repro.Repro{
		Resource: failure.resource, Scenario: failure.scenario, ImportBy: d.importKey(),
		Provider: t.Provider, CopyBinary: t.IsTemporary(t.Provider.Binary), NeedsIdentities: violation.Kind == contract.UnknownIdentity,
	}
	if violation.Kind == trace.StaleForDependents {
		d.repro.Dependent = d.redactPath(visiblePart(scenario.PathFromCty(violation.Mismatches[0].Path), failure.resource.Object))
	}
	if t.Old != nil {
		d.repro.Old, d.repro.CopyOld = t.Old.Provider, t.IsTemporary(t.Old.Provider.Binary)
	}
	d.finding = finding.Finding{
		Resource: failure.resource.Name, Rule: violation.Rule, Severity: violation.Severity,
		Kind: violation.Kind, Site: d.secrets.Redact(violation.Site), Tolerated: violation.Tolerated, UnusualInput: len(failure.unusual) > 0,
		Summary: d.quote(violation.Summary, longestMessage), LikelyCause: likelyCause(failure).Explanation,
	}
	d.note(d.circumstances()...)
	if failure.passes > 0 {
		d.markFlaky()
	}
	command := trace.Plan
	if t.Options.Apply {
		command = trace.Apply
	}
	for i, step := range failure.scenario.Steps {
		arguments := d.arguments(step.Config)
		if i > 0 {
			earlier := failure.scenario.Steps[i-1].Config
			markHiddenChanges(arguments, d.arguments(earlier), step.Config, earlier)
		}
		// Like main.tf, this shows the values that were made up for sensitive arguments.
		d.finding.Steps = append(d.finding.Steps, finding.Step{Command: string(command), Arguments: arguments, Config: t.Secrets.Redact(d.repro.StepTF(i))})
	}
	if len(violation.Mismatches) > 0 {
		d.showMismatch(failure.leading())
	}
	if others := failure.attributesOf(failure.consequences); len(others) > 0 {
		d.note("that plan also changes " + printable.List(others))
	}
	d.note(d.otherTriggers()...)
	for _, frame := range violation.Frames {
		d.note("at " + frame)
	}
	return d
}

// longestMessage is far above any message that a person would read.
const longestMessage = 10000

func (d *draft) note(lines ...string) {
	for _, line := range lines {
		text := d.secrets.Redact(line)
		d.finding.Details, d.finding.Notes = append(d.finding.Details, text), append(d.finding.Notes, text)
	}
}

// quote redacts text from a provider or a CLI, and then shortens it.
func (d *draft) quote(text string, limit int) redact.Text {
	return printable.Abridge(d.secrets.Redact(text), limit)
}

// showMismatch makes one mismatch the finding's path and its difference.
func (d *draft) showMismatch(m contract.Mismatch) {
	root, whole := d.failure.resource.Object, scenario.PathFromCty(m.Path)
	path := visiblePart(whole, root)
	d.finding.Path, d.finding.Attribute = d.redactPath(path), d.failure.attributeOf(path)
	if m.Got.IsKnown() || d.failure.Rule() != contract.ApplyResult {
		d.finding.Difference = d.difference(m, path)
		d.finding.Details = append(d.finding.Details, abridged(*d.finding.Difference).Text())
	} else {
		d.note("still unknown after apply")
	}
	for _, other := range d.failure.violation.Mismatches {
		if attribute := visiblePart(scenario.PathFromCty(other.Path), root).SchemaPath(root); attribute != "" && attribute != path.SchemaPath(root) {
			d.finding.OtherPaths = append(d.finding.OtherPaths, d.secrets.Text(attribute))
		}
	}
	d.finding.OtherPaths = slices.Compact(slices.Sorted(slices.Values(d.finding.OtherPaths)))
}

// otherTriggers lists other arguments that cause the same fault. It is for a finding
// about the whole object, which has no other paths to list.
func (d *draft) otherTriggers() (lines []string) {
	const most = 3
	named := d.failure.arguments()
	for _, other := range d.failure.merged {
		if !d.failure.isGone() || len(lines) == most || shareAny(named, other.arguments()) {
			continue
		}
		named = append(named, other.arguments()...)
		var arguments []string
		for _, argument := range d.arguments(other.scenario.Steps[len(other.scenario.Steps)-1].Config) {
			arguments = append(arguments, argument.String())
		}
		lines = append(lines, "also with "+strings.Join(arguments, ", "))
	}
	return lines
}

// importKey redacts the key of the import. An ID built only from references contains no secret.
func (d *draft) importKey() trace.ImportKey {
	key := d.failure.outcome.ImportedBy
	if key.Literal {
		key.ID, key.Identity = d.secrets.Text(key.ID), d.secrets.Text(key.Identity)
	}
	return key
}

// circumstances says what happens besides the steps.
func (d *draft) circumstances() (lines []string) {
	if d.failure.scenario.Upgrade {
		lines = append(lines, strings.TrimSpace("step 1 is applied by the old version "+d.repro.Old.Version))
	}
	if d.failure.scenario.CreateBeforeDestroy {
		lines = append(lines, "with create_before_destroy = true")
	}
	if ignored := d.failure.scenario.IgnoreChanges; len(ignored) > 0 {
		lines = append(lines, "with ignore_changes = ["+strings.Join(ignored, ", ")+"]")
	}
	for i, step := range d.failure.scenario.Steps {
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
	d.finding.Flaky, d.finding.LikelyCause = true, likelyCause(d.failure).Explanation
	d.finding.Summary += d.secrets.Redact(fmt.Sprintf(" It is flaky: %d of %d replays failed.", d.failure.replays-d.failure.passes, d.failure.replays))
}

// displayRank rates how well a mismatch shows the fault. A string says more than a number,
// and the id usually just copies another attribute.
func displayRank(m contract.Mismatch) int {
	switch {
	case m.Path.Equals(cty.GetAttrPath("id")):
		return 0
	case m.Got.Type() == cty.String:
		return 2
	default:
		return 1
	}
}

// redactPath spells a path. A map key may be a secret. A name from the schema never
// is, even if somebody's password is "password".
func (d *draft) redactPath(path scenario.Path) string {
	for i := range path {
		if !path[i].Indexed && !path[:i+1].Shape(d.failure.resource.Object).IsField() {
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

func (d *draft) arguments(config scenario.Value) []finding.Argument {
	arguments := []finding.Argument{}
	masked := config.Masked(d.failure.resource.Object)
	for _, name := range masked.Keys() {
		v := masked.Fields[name]
		value := excerpt(d.secrets.Redact(v.String()), d.valuesOf(name))
		var unknown []redact.Text
		for _, path := range v.Unknowns() {
			unknown = append(unknown, d.secrets.Redact(append(scenario.Path{}.Key(name), path...).String()))
		}
		switch {
		case v.Unknown:
			value += "   (unknown until apply)"
		case len(unknown) > 0:
			value += "   (" + redact.Join(unknown, ", ") + " unknown until apply)"
		}
		arguments = append(arguments, finding.Argument{Name: name, Value: value})
	}
	return arguments
}

// markHiddenChanges points out the arguments that have changed since the step before, and yet look the same.
func markHiddenChanges(arguments, earlier []finding.Argument, config, earlierConfig scenario.Value) {
	for i, argument := range arguments {
		if slices.Contains(earlier, argument) && !config.Fields[argument.Name].Equal(earlierConfig.Fields[argument.Name]) {
			arguments[i].Value += "   (changed)"
		}
	}
}

// valuesOf returns an argument's value in each step that has it.
func (d *draft) valuesOf(name string) (all []redact.Text) {
	for _, step := range d.failure.scenario.Steps {
		if v, ok := step.Config.Masked(d.failure.resource.Object).Fields[name]; ok {
			all = append(all, d.secrets.Redact(v.String()))
		}
	}
	return all
}

func (d *draft) difference(m contract.Mismatch, path scenario.Path) *finding.Difference {
	// A secret may also reach the resource through a sensitive variable.
	hidden := path.Shape(d.failure.resource.Object).Hidden() || slices.ContainsFunc(d.failure.scenario.Steps, func(step scenario.Step) bool {
		return slices.ContainsFunc(step.Config.Where(func(v scenario.Value) bool { return v.Secret }), func(secret scenario.Path) bool {
			return secret.Within(path) || path.Within(secret)
		})
	})
	show := func(v cty.Value) redact.Text {
		if !v.IsNull() && v.IsKnown() && (hidden || len(path) == 0) {
			if len(path) == 0 {
				return "an object"
			}
			return redact.Placeholder
		}
		return d.secrets.Redact(spell(v))
	}
	labels := d.failure.Rule().Explanation()
	return &finding.Difference{
		Expected: finding.Side{Label: d.secrets.Redact(labels.WantLabel), Value: show(m.Want)},
		Actual:   finding.Side{Label: d.secrets.Redact(labels.GotLabel), Value: show(m.Got)},
	}
}
