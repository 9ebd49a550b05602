package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/plugin"
	"terraform.local/asplanned/internal/schema"
)

// A play is one scenario in progress.
type play struct {
	*Engine
	trace.Outcome
	resource  *schema.Resource
	unhurried bool
	began     time.Time

	step    int
	config  config
	entry   journal.Entry // its State is Terraform's state, and nil if there is no object
	updated bool          // a step after the first has changed the object
	jump    time.Duration // of the clock, still to come in this step

	// settled holds the steps after which the next plan was empty.
	settled    []settledStep
	ranThrough bool // every step was accepted, and the destroy too
	legacy     bool
	// invalid is set if validation has refused a configuration.
	invalid bool
	// foreign is set if the state may have been written under another schema.
	foreign   bool
	importKey func() trace.ImportKey

	whileUnknown bool
	valid        []cty.Value // configurations that have passed validation
	upgraded     struct {
		from []byte
		to   cty.Value
	}
	refreshed *client.Object // the answer to a slow Read, while it holds
	seen      []cty.Value    // values that may hold secrets
}

// A config is one step's configuration as each phase sees it.
type config struct {
	literal       scenario.Value
	atPlan, final cty.Value
}

// A settledStep is a configuration with the refreshed state that it led to.
type settledStep struct {
	config, state cty.Value
	action        contract.Action
}

// errBroken ends a play at a violation that has been recorded.
var errBroken = errors.New("a rule is broken")

func (p *play) steps(ctx context.Context, s scenario.Scenario, until time.Time) (err error) {
	for i, step := range s.Steps {
		if i > 0 && passed(until) {
			return nil
		}
		p.step, p.jump = i, step.JumpBeforeApply
		if p.clock += step.JumpBeforePlan; step.JumpBeforePlan > 0 {
			p.refreshed = nil
		}
		switch {
		case step.Kind != scenario.Apply:
			err = fmt.Errorf("there is no step of the kind %q", step.Kind)
		case i == 0 && s.Upgrade:
			err = p.upgradeStep(ctx, step.Config)
		default:
			err = p.applyStep(ctx, step.Config)
		}
		if err == nil && i == 0 && len(p.settled) == 1 {
			p.Names = p.names()
			if s.Import {
				err = p.judgeImport(ctx)
			}
		}
		if err != nil || p.Accepted <= i {
			return err
		}
	}
	return nil
}

func passed(deadline time.Time) bool { return !deadline.IsZero() && time.Now().After(deadline) }

func (p *play) applyStep(ctx context.Context, literal scenario.Value) error {
	if p.Journal == nil {
		p.begin(trace.Plan)
	} else {
		p.begin(trace.Apply)
	}
	if err := p.decode(literal); err != nil {
		return client.Reject(err.Error())
	}
	if p.Journal == nil {
		return p.planOnly(ctx)
	}
	if err := p.apply(ctx, p.config.atPlan); err != nil {
		return err
	}
	p.updated = p.updated || p.step > 0 && p.event().Action != contract.NoOp
	p.Accepted++
	if p.event().Jump > 0 {
		return nil // what has fallen due since the plan is for the next one
	}
	return p.converge(ctx)
}

// awaitApply lets the step's jump of the clock happen, once.
func (p *play) awaitApply() {
	p.event().Jump, p.clock, p.jump = p.jump, p.clock+p.jump, 0
}

func (p *play) decode(literal scenario.Value) error {
	atPlan, err := scenario.Decode(literal, p.resource.Object)
	final := atPlan
	if err == nil && !atPlan.IsWhollyKnown() {
		final, err = scenario.Decode(literal.Known(), p.resource.Object)
	}
	if err == nil {
		p.config = config{literal: literal, atPlan: atPlan, final: final}
		p.seen = append(p.seen, final)
	}
	return err
}

// planOnly makes both plans of a create, and applies neither.
func (p *play) planOnly(ctx context.Context) error {
	first, err := p.planPhase(ctx, p.config.atPlan)
	if err != nil {
		return err
	}
	before := len(p.Violations)
	p.awaitApply()
	if err = p.nextPhase(ctx, true); err == nil {
		_, err = p.finalPlan(ctx, first, first.prior)
	}
	if err == nil {
		p.Accepted++
	}
	if err := p.settle(ctx, err); err != nil {
		return err
	}
	// A CLI makes the second plan only on its way to an apply.
	for i := before; i < len(p.Violations); i++ {
		p.Violations[i].InvisibleToCLI = true
	}
	if p.failed() {
		return errBroken
	}
	return nil
}

// converge requires an empty plan. If there is none, a second apply tells a slow
// resource from one that never settles.
func (p *play) converge(ctx context.Context) error {
	action := p.event().Action
	p.begin(trace.Plan)
	next, err := p.planPhase(ctx, p.config.final)
	if err != nil {
		return err
	}
	if next.action == contract.NoOp {
		p.settled = append(p.settled, settledStep{p.config.final, next.prior.Value, action})
		return nil
	}
	at := len(p.Violations)
	p.add(trace.Violation{Violation: contract.JudgeConverge(next.deciding)[0], Severity: contract.Error})
	recorded := func() *trace.Violation { return &p.Violations[at] }

	p.begin(trace.Apply)
	if err = p.apply(ctx, p.config.final); err == nil {
		p.begin(trace.Plan)
		next, err = p.planPhase(ctx, p.config.final)
	}
	switch {
	case ctx.Err() != nil:
		p.Violations = slices.Delete(p.Violations, at, at+1)
		return context.Cause(ctx)
	case err != nil:
	case next.action == contract.NoOp:
		recorded().Severity, recorded().Event = contract.Warning, len(p.Events)-1
		recorded().Summary += " A second apply settles it."
	default:
		recorded().Event = len(p.Events) - 1
		recorded().Summary += " A second apply does not settle it."
	}
	return err
}

func (p *play) begin(command trace.Command) {
	p.Events = append(p.Events, trace.Event{Step: p.step, Command: command, Clock: p.clock})
}

func (p *play) event() *trace.Event { return &p.Events[len(p.Events)-1] }

func (p *play) failed() bool {
	return slices.ContainsFunc(p.Events, func(e trace.Event) bool { return e.Failed })
}

// nextPhase makes sure of a running provider. Terraform starts a new one for
// each phase, which only an unhurried play can afford.
func (p *play) nextPhase(ctx context.Context, pause bool) error {
	if p.unhurried {
		p.disconnect()
		if pause {
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			case <-time.After(trace.Pause):
			}
		}
	}
	return p.Connect(ctx)
}

// record adds what a judge has found. It returns errBroken if Terraform would stop.
func (p *play) record(violations ...contract.Violation) error {
	for _, violation := range violations {
		if !violation.Tolerated {
			p.add(trace.Violation{Violation: violation, Severity: contract.Error})
			return errBroken
		}
		p.add(trace.Violation{Violation: violation, Severity: contract.Warning, InvisibleToCLI: true})
	}
	return nil
}

// add puts a violation into the outcome, as shown by the current event.
func (p *play) add(violation trace.Violation) {
	violation.Event = len(p.Events) - 1
	p.Violations = append(p.Violations, violation)
}

// malformedAs blames a reply that does not fit the schema on a rule.
func (p *play) malformedAs(rule contract.Rule, err error) error {
	if malformed, ok := errors.AsType[*client.Malformed](err); ok {
		return p.record(contract.Violation{Rule: rule, Kind: contract.Malformed, Summary: sentence(malformed)})
	}
	return err
}

// settle writes into the outcome why a command ended, and returns only an error
// that is not the provider's answer.
func (p *play) settle(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	p.event().Failed = true
	var (
		crash     *plugin.Crash
		hang      *client.Hang
		refusal   *client.Rejection
		malformed *client.Malformed
	)
	switch {
	case errors.Is(err, errBroken):
	case errors.As(err, &crash):
		violation := contract.Violation{Rule: contract.Crash, Kind: contract.CallFailed, Summary: sentence(crash)}
		p.add(trace.Violation{Violation: violation, Severity: contract.Error, Site: crash.Site(), Frames: crash.Frames})
	case errors.As(err, &hang):
		violation := contract.Violation{Rule: contract.Hang, Kind: contract.CallFailed, Summary: sentence(hang)}
		p.add(trace.Violation{Violation: violation, Severity: contract.Error, Site: hang.Call, InvisibleToCLI: true})
	case errors.As(err, &refusal):
		p.reject(refusal)
	case errors.As(err, &malformed):
		p.reject(client.Reject(malformed.Error()))
	case ctx.Err() == nil:
		return err
	}
	return nil
}

func (p *play) reject(refusal *client.Rejection) {
	if p.Rejection == nil {
		p.Rejection = &trace.Rejection{Step: p.step, WhileUnknown: p.whileUnknown, Diagnostics: refusal.Diagnostics}
	}
}

func sentence(err error) string {
	text := err.Error()
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}

// quote ends a sentence with a provider's words.
func quote(err error) string { return strings.TrimSuffix(strings.TrimSpace(err.Error()), ".") + "." }

// isAnswer reports whether an error is one with which a running provider has answered.
func isAnswer(err error) bool {
	return errors.As(err, new(*client.Rejection)) || errors.As(err, new(*client.Malformed))
}

// leave notes why a rule could not be judged.
func (p *play) leave(rule contract.Rule, reason string) {
	if p.Unjudged == nil {
		p.Unjudged = map[contract.Rule]string{}
	}
	p.Unjudged[rule] = reason
}
