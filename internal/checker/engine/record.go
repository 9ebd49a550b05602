package engine

import (
	"context"
	"errors"
	"strings"

	"github.com/zclconf/go-cty/cty/msgpack"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/text/printable"
	"terraform.local/asplanned/internal/wire/plugin"
)

// record adds what a judge has found. It returns errBroken if Terraform would stop.
func (p *play) record(violations ...contract.Violation) error {
	for _, violation := range violations {
		if !violation.Tolerated {
			p.add(trace.Violation{Violation: violation, Severity: contract.Error})
			return errViolation
		}
		p.add(trace.Violation{Violation: violation, Severity: contract.Warning, InvisibleToCLI: true})
	}
	return nil
}

// add puts a violation into the outcome, as shown by the current event.
func (p *play) add(violation trace.Violation) {
	violation.Event = len(p.outcome.Events) - 1
	violation.Object = p.life
	violation.Object.Type, violation.Object.Schema = p.resource.Name, p.resource.Object
	p.outcome.Violations = append(p.outcome.Violations, violation)
}

// recordMalformed records a reply that does not fit the schema as a violation of a rule.
func (p *play) recordMalformed(rule contract.Rule, err error) error {
	if malformed, ok := errors.AsType[*client.Malformed](err); ok {
		return p.record(contract.Violation{Rule: rule, Kind: contract.Malformed, Summary: printable.Sentence(malformed)})
	}
	return err
}

// recordError writes into the outcome why a command ended, and returns only an error
// that the provider did not cause.
func (p *play) recordError(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	p.event().Failed = true
	var (
		crash     *plugin.Crash
		hang      *client.Hang
		rejection *client.Rejection
		malformed *client.Malformed
	)
	switch {
	case errors.Is(err, errViolation):
	case errors.As(err, &crash):
		violation := contract.Violation{Rule: contract.Crash, Kind: contract.CallFailed, Summary: printable.Sentence(crash)}
		p.add(trace.Violation{Violation: violation, Severity: contract.Error, Site: crash.Site(), Frames: crash.Frames})
	case errors.As(err, &hang):
		violation := contract.Violation{Rule: contract.Hang, Kind: contract.CallFailed, Summary: printable.Sentence(hang)}
		p.add(trace.Violation{Violation: violation, Severity: contract.Error, Site: hang.Call, InvisibleToCLI: true})
	case errors.As(err, &rejection):
		p.reject(rejection)
	case errors.As(err, &malformed):
		p.reject(client.Reject(malformed.Error()))
	case ctx.Err() == nil:
		return err
	}
	return nil
}

func (p *play) reject(rejection *client.Rejection) {
	if p.outcome.Rejection == nil {
		p.outcome.Rejection = &trace.Rejection{
			Step: p.step, WhileUnknown: p.whileUnknown,
			ByValidation: p.failedValidation, Diagnostics: rejection.Diagnostics,
		}
	}
}

// quote ends a sentence with a provider's words.
func quote(err error) string { return strings.TrimSuffix(strings.TrimSpace(err.Error()), ".") + "." }

// isProviderError reports whether an error is the reply of a provider that is still running.
func isProviderError(err error) bool {
	return errors.As(err, new(*client.Rejection)) || errors.As(err, new(*client.Malformed))
}

// skipRule notes why a rule could not be judged.
func (p *play) skipRule(rule contract.Rule, skip trace.Skip) {
	if p.outcome.Skipped == nil {
		p.outcome.Skipped = map[contract.Rule]trace.Skip{}
	}
	p.outcome.Skipped[rule] = skip
}

// secrets lists the sensitive strings in all values so far.
func (p *play) secrets() (secrets []string) {
	for _, value := range p.valuesSeen {
		secrets = append(secrets, p.resource.Shape().Secrets(value)...)
	}
	return secrets
}

// judgeIdentity requires an identity to be wholly known. Terraform does so after an apply and a
// refresh, and in a plan that keeps the object, even from the legacy SDK. reply starts the summary.
func (p *play) judgeIdentity(rule contract.Rule, reply string, identity []byte) error {
	t, err := msgpack.ImpliedType(identity)
	if err != nil {
		return nil //nolint:nilerr // there is no identity
	}
	if value, err := msgpack.Unmarshal(identity, t); err != nil || value.IsWhollyKnown() {
		return nil //nolint:nilerr // only the identity's schema could tell what else is wrong
	}
	return p.record(contract.Violation{Rule: rule, Kind: contract.UnknownIdentity, Summary: reply + " holds an identity with an unknown value."})
}
