package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/schema"
)

// A play is one scenario in progress.
type play struct {
	engine           *Engine
	resource         *schema.Resource
	importID         func(state cty.Value) (string, error)
	restartEachPhase bool
	lifecycle        scenario.Lifecycle
	suffix           scenario.Suffix
	began            time.Time

	// outcome is what has happened so far.
	outcome trace.Outcome

	step   int
	config config
	// entry.State is Terraform's state, and nil if there is no object.
	entry journal.Entry
	// deposed is the old object of a replacement under create_before_destroy, until it is deleted.
	deposed journal.Entry
	// clock is how far the provider's clock is ahead, and jump how much further it
	// will move before this step's apply.
	clock, jump time.Duration

	// converged holds the steps after which the next plan was empty.
	converged []convergedStep
	// updated is set once a step after the first has changed the object.
	updated bool
	// completed is set if every step was accepted, and the destroy too.
	completed bool
	// failedAction is the create or the update that the provider answered with an error, if any.
	failedAction contract.Action
	failedCreate *failedCreate
	// failedValidation is set if the last configuration was rejected by validation.
	failedValidation bool
	// whileUnknown is set during a plan for a configuration with unknown values.
	whileUnknown bool
	// otherSchema is set if the state may have been written under another schema.
	otherSchema bool
	// importKey describes the import, if there was one. It is costly, and so is called only for a violation.
	importKey func() trace.ImportKey
	// valuesSeen holds the configurations, plans and states, which may hold secrets.
	valuesSeen []cty.Value
	// life holds the last call of each kind.
	life timeline.Object

	// These save calls whose answer is known already.
	validated []cty.Value
	upgraded  struct {
		from []byte
		to   cty.Value
	}
	cachedRead *client.Object
}

// A config is one step's configuration as each phase sees it.
type config struct {
	literal       scenario.Value
	atPlan, final cty.Value
}

// A convergedStep is a configuration with the refreshed state that it led to.
type convergedStep struct {
	config, state cty.Value
	action        contract.Action
}

// errViolation ends a play at a violation that has been recorded.
var errViolation = errors.New("a rule is broken")

func (p *play) steps(ctx context.Context, s scenario.Scenario, deadline time.Time) (err error) {
	for i, step := range s.Steps {
		if i > 0 && passed(deadline) {
			return nil
		}
		p.step, p.jump = i, step.JumpBeforeApply
		p.clock += step.JumpBeforePlan
		if step.JumpBeforePlan > 0 {
			p.cachedRead = nil
		}
		if i == 0 && s.Upgrade {
			err = p.upgradeStep(ctx, step.Config)
		} else {
			err = p.applyStep(ctx, step.Config)
		}
		if err == nil && i == 0 && len(p.converged) == 1 {
			p.outcome.Names = p.names()
			if s.Import {
				err = p.judgeImport(ctx)
			}
		}
		if err != nil || p.outcome.Accepted <= i {
			return err
		}
	}
	return nil
}

func passed(deadline time.Time) bool { return !deadline.IsZero() && time.Now().After(deadline) }

func (p *play) applyStep(ctx context.Context, literal scenario.Value) error {
	if p.engine.config.Journal == nil {
		p.begin(trace.Plan)
	} else {
		p.begin(trace.Apply)
	}
	if err := p.decode(literal); err != nil {
		return client.Reject(err.Error())
	}
	if p.engine.config.Journal == nil {
		return p.planOnly(ctx)
	}
	if err := p.apply(ctx, p.config.atPlan); err != nil {
		return err
	}
	p.updated = p.updated || p.step > 0 && p.event().Action != contract.NoOp
	p.outcome.Accepted++
	if p.event().Jump > 0 {
		return nil // a deadline that passed after the plan rightly shows in the next plan
	}
	return p.converge(ctx)
}

// jumpBeforeApply lets the step's jump of the clock happen, once.
func (p *play) jumpBeforeApply() {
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
		p.valuesSeen = append(p.valuesSeen, final)
	}
	return err
}

// planOnly makes both plans of a create, and applies neither.
func (p *play) planOnly(ctx context.Context) error {
	first, err := p.planPhase(ctx, p.config.atPlan)
	if err != nil {
		return err
	}
	before := len(p.outcome.Violations)
	p.jumpBeforeApply()
	if err = p.nextPhase(ctx, true); err == nil {
		_, err = p.finalPlan(ctx, first, first.prior)
	}
	if err == nil {
		p.outcome.Accepted++
	}
	if err := p.recordError(ctx, err); err != nil {
		return err
	}
	// A CLI makes the second plan only on its way to an apply.
	for i := before; i < len(p.outcome.Violations); i++ {
		p.outcome.Violations[i].InvisibleToCLI = true
	}
	if p.failed() {
		return errViolation
	}
	return nil
}

// converge requires an empty plan. If there is none, a second apply shows whether
// the resource converges late or never.
func (p *play) converge(ctx context.Context) error {
	action := p.event().Action
	p.begin(trace.Plan)
	next, err := p.planPhase(ctx, p.config.final)
	if err != nil && p.failedValidation && action == contract.NoOp {
		// An empty plan is not made again at apply, so a value that was unknown has only now been validated.
		p.outcome.Accepted--
		return err
	}
	if err != nil {
		return p.mustSucceed(contract.Converge, "After a successful apply, the refresh or the plan fails", err)
	}
	if next.action == contract.NoOp {
		p.converged = append(p.converged, convergedStep{p.config.final, next.prior.Value, action})
		return nil
	}
	p.life = timeline.Object{Read: p.life.Read, Plan: new(next.actionCall), Previous: &timeline.Object{Apply: p.life.Apply}}
	at := len(p.outcome.Violations)
	p.add(trace.Violation{Violation: contract.JudgeConverge(next.actionCall)[0], Severity: contract.Error})
	recorded := func() *trace.Violation { return &p.outcome.Violations[at] }

	p.begin(trace.Apply)
	if err = p.apply(ctx, p.config.final); err == nil {
		p.begin(trace.Plan)
		next, err = p.planPhase(ctx, p.config.final)
	}
	switch {
	case ctx.Err() != nil:
		p.outcome.Violations = slices.Delete(p.outcome.Violations, at, at+1)
		return context.Cause(ctx)
	case err != nil && next.action == contract.Replace && p.lifecycle.CreateBeforeDestroy:
		// A second object under the same name is usually refused, whatever would settle the plan.
		recorded().Severity = contract.Warning
	case err != nil:
		// The second apply failed, so it says nothing about convergence.
	case next.action == contract.NoOp:
		recorded().Severity, recorded().Event = contract.Warning, len(p.outcome.Events)-1
		recorded().Summary += " A second apply settles it."
	default:
		recorded().Event = len(p.outcome.Events) - 1
		recorded().Summary += " A second apply does not settle it."
	}
	return err
}

func (p *play) begin(command trace.Command) {
	p.outcome.Events = append(p.outcome.Events, trace.Event{Step: p.step, Command: command, Clock: p.clock})
}

func (p *play) event() *trace.Event { return &p.outcome.Events[len(p.outcome.Events)-1] }

func (p *play) failed() bool {
	return slices.ContainsFunc(p.outcome.Events, func(e trace.Event) bool { return e.Failed })
}

// nextPhase makes sure of a running provider. Terraform starts a new one for
// each phase, which is too slow for all but a few scenarios.
func (p *play) nextPhase(ctx context.Context, pause bool) error {
	if p.restartEachPhase {
		p.engine.disconnect()
		if pause {
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			case <-time.After(trace.Pause):
			}
		}
	}
	return p.engine.connect(ctx, p.clock)
}
