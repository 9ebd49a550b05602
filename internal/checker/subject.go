package checker

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/agext/levenshtein"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/generate"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/finding"
	"terraform.local/asplanned/internal/printable"
	"terraform.local/asplanned/internal/schema"
)

// A subject is one resource type under test, with all that the search knows of it.
type subject struct {
	name     string
	examples []examples.Example
	// settings is set before the search starts.
	settings settings.Resource
	// resource and generator are nil until they are needed.
	resource  *schema.Resource
	generator *generate.Generator

	// issued counts the trials handed out, and learnt those that the generator has
	// heard back about. finished holds the ones in between that are done.
	issued, learnt int
	finished       map[int]played
	spent          time.Duration
	// again holds the jobs that came to nothing under other names.
	again []*job

	counts            report.Resource
	planned, accepted bool
	rejections        map[string]*rejection
	suspects          []*suspect
	coverage          coverage
	naming            naming
	// realTarget is set with --disposable, and upgrading with --from.
	realTarget, upgrading bool
	// stranded counts the objects that could not be deleted. At too many the search halts.
	stranded int
	halted   bool
}

type played struct {
	trial   generate.Generated
	outcome trace.Outcome
}

// A rejection counts the errors with one summary, and keeps the text of one.
type rejection struct {
	count int
	text  string
}

// newSubjects evaluates the examples of the types.
func (s *session) newSubjects(names []string) (_ []*subject, err error) {
	var subjects []*subject
	inExamples := s.examples.Types()
	for _, name := range names {
		subject := &subject{name: name, finished: map[int]played{}, rejections: map[string]*rejection{}, coverage: newCoverage()}
		subject.realTarget, subject.upgrading = s.Disposable, s.old != nil
		subjects = append(subjects, subject)
		if !slices.Contains(inExamples, name) {
			continue
		}
		if subject.resource, err = s.catalog.Resource(name); err != nil {
			return nil, err
		}
		for _, example := range s.examples.Of(subject.resource) {
			s.secrets = s.secrets.With(scenario.Applying(name, example.Config).Secrets()...)
			if s.block != nil && example.Alias != s.block.Alias {
				s.examples.Skipped = append(s.examples.Skipped, examples.Skip{Where: example.Where, Reason: "it belongs to another provider block than the one in use"})
			} else {
				subject.examples = append(subject.examples, example)
			}
		}
	}
	for _, name := range inExamples {
		if known := s.catalog.Resources(); !slices.Contains(known, name) && typePrefix(name) == typePrefix(known[0]) {
			s.examples.Skipped = append(s.examples.Skipped, examples.Skip{Where: name, Reason: "the provider has no such resource type" + didYouMean(name, known)})
		}
	}
	return subjects, nil
}

// selectTypes picks the types that match the patterns or, without any, those in
// the examples or, without any, all.
func selectTypes(all, patterns, inExamples []string, hasExamples bool) ([]string, error) {
	if len(patterns) == 0 {
		chosen := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return hasExamples && !slices.Contains(inExamples, name) })
		if len(chosen) == 0 {
			return nil, fmt.Errorf("the examples hold no resource of this provider: add one, or name types with --resource")
		}
		return chosen, nil
	}
	chosen := map[string]bool{}
	for _, pattern := range patterns {
		matched := false
		for _, name := range all {
			if ok, _ := path.Match(pattern, name); ok { // the pattern has been validated
				chosen[name], matched = true, true
			}
		}
		if !matched {
			return nil, fmt.Errorf("no resource type matches %q%s", pattern, didYouMean(pattern, all))
		}
	}
	return slices.Sorted(maps.Keys(chosen)), nil
}

func didYouMean(given string, names []string) string {
	nearest := slices.MinFunc(names, func(a, b string) int {
		return levenshtein.Distance(given, a, nil) - levenshtein.Distance(given, b, nil)
	})
	return fmt.Sprintf(". The nearest is %s", printable.Line(nearest))
}

// prepare decodes the schema and makes the generator, at the subject's first turn.
func (s *session) prepare(subject *subject, options Options) (err error) {
	if subject.generator != nil {
		return nil
	}
	if subject.resource == nil {
		if subject.resource, err = s.catalog.Resource(subject.name); err != nil {
			return err
		}
	}
	var configs []scenario.Value
	for _, example := range subject.examples {
		config := markSecrets(s.secrets, example.Config)
		if !s.Disposable {
			config = generate.Confine(config)
		}
		configs = append(configs, config)
	}
	var old *schema.Resource
	if s.old != nil {
		if old, err = s.old.catalog.Resource(subject.name); err != nil {
			subject.coverage.reasons[contract.Upgrade] = "the old version has no such type"
		}
	}
	subject.generator = generate.New(subject.resource, generate.Options{
		Seed: options.Seed, Examples: configs, CreateOnly: !s.Apply, RealTarget: s.Disposable,
		Hints: subject.settings.Hints, Fixed: subject.settings.Fixed, ImportAndHistory: s.Apply, Old: old, TimeTravel: s.TimeTravel,
	})
	return nil
}

// record counts a play, and keeps it if it is the best witness of a fault.
func (s *session) record(subject *subject, number int, p played) {
	counts, outcome := &subject.counts, p.outcome
	counts.Scenarios++
	if p.trial.HasUnknowns() {
		counts.WithUnknowns++
	}
	if outcome.Lifecycle {
		counts.Lifecycles++
	}
	counts.Lifecycles += outcome.ExtraLifecycles
	s.countStranded(subject, outcome)
	for rule, reason := range outcome.Unjudged {
		outcome.Unjudged[rule] = s.secrets.Text(reason)
	}
	subject.coverage.add(outcome)
	if !slices.ContainsFunc(outcome.Names, func(name scenario.Path) bool { return subject.settings.Fixed[name[0].Key].Kind != scenario.Null }) {
		subject.naming.consider(outcome.Names)
	}
	subject.planned = subject.planned || outcome.Planned || len(outcome.Violations) > 0
	subject.accepted = subject.accepted || outcome.Accepted > 0
	for _, violation := range outcome.Violations {
		list := &subject.suspects
		if violation.GuessedImportID {
			list = &subject.coverage.guesses
		}
		*list = note(*list, newSuspect(subject.resource, p.trial.Scenario, outcome, violation))
	}
	if outcome.Rejection == nil {
		return
	}
	counts.Rejected++
	first := outcome.Rejection.Diagnostics[0]
	text := printable.Abridge(first.String(), 300)
	if number < len(subject.examples) && outcome.Accepted == 0 {
		s.examples.Skipped = append(s.examples.Skipped, examples.Skip{Where: subject.examples[number].Where, Reason: "the provider rejects it: " + text})
	}
	const mostKinds = 50
	if known := subject.rejections[first.Summary]; known != nil {
		known.count++
	} else if len(subject.rejections) < mostKinds {
		subject.rejections[first.Summary] = &rejection{count: 1, text: text}
	}
}

func (s *session) countStranded(subject *subject, outcome trace.Outcome) {
	if outcome.LeftBehind {
		subject.stranded++
		subject.halted = subject.stranded >= s.mostStranded()
	}
}

// mostStranded is how many failed deletes it takes to stop making more objects.
func (s *session) mostStranded() int {
	if s.Disposable {
		return 3
	}
	return 50
}

func feedback(outcome trace.Outcome) generate.Feedback {
	f := generate.Feedback{Accepted: outcome.Accepted, BrokeRule: outcome.HasError(), Names: outcome.Names}
	f.ImportInconclusive = outcome.Unjudged[contract.Import] != "" || slices.ContainsFunc(outcome.Events, func(e trace.Event) bool { return e.Command == trace.Import && e.Failed })
	f.EndedProcess = slices.ContainsFunc(outcome.Violations, func(v trace.Violation) bool { return v.Rule == contract.Crash || v.Rule == contract.Hang })
	if r := outcome.Rejection; r != nil && r.Step == outcome.Accepted {
		f.WhileUnknown = r.WhileUnknown
		for _, diagnostic := range r.Diagnostics {
			f.Diagnostics = append(f.Diagnostics, generate.Diagnostic{Path: scenario.PathFromCty(diagnostic.Path), Text: diagnostic.String()})
		}
	}
	return f
}

func (subject *subject) summary(findings []finding.Finding, apply bool) report.Resource {
	r := subject.counts
	r.Resource, r.Examples = subject.name, len(subject.examples)
	if r.Scenarios == 0 {
		r.Status, r.Reason = report.NotChecked, report.NotReached
		return r
	}
	r.RejectedShare = math.Round(1000*float64(r.Rejected)/float64(r.Scenarios)) / 1000
	subject.learn(subject.issued)
	r.Exercised, r.NeverExercised = subject.generator.Exercised(), subject.generator.Unexercised()
	if len(subject.rejections) > 0 {
		r.CommonRejection = slices.MaxFunc(slices.Collect(maps.Values(subject.rejections)), func(a, b *rejection) int {
			return cmp.Or(a.count-b.count, strings.Compare(a.text, b.text))
		}).text
	}
	because := ", so give a working example. The commonest error: " + r.CommonRejection
	if r.Rejected == 0 {
		because = " before the run ended"
	}
	switch {
	case slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Resource == r.Resource && f.Fails() }):
		r.Status = report.Failed
	case !subject.planned:
		r.Status, r.Reason = report.NotChecked, "no configuration got as far as a plan"+because
	case !apply:
		r.Status = report.PlannedOnly
	case !subject.accepted:
		r.Status, r.Reason = report.PlannedOnly, "no create succeeded"+because
	default:
		r.Status = report.Passed
	}
	if apply && subject.accepted {
		r.RulesNotChecked = subject.coverage.notChecked(subject.upgrading)
	}
	if subject.halted {
		r.Reason = "its search ended early, because its objects cannot be deleted"
	}
	return r
}
