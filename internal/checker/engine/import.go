package engine

import (
	"context"
	"regexp"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/protocol"
)

// unknownImportID is for an importer that does not take the object's id.
var unknownImportID = trace.Skip{Reason: "import by its id failed: set import_id in asplanned.hcl", UnknownImportID: true}

// noImport matches what the SDKs say of a type without an importer. The protocol
// has no other way to tell.
var noImport = regexp.MustCompile(`(?i)import (is )?not (implemented|supported)|(doesn't|does not) support import|method ImportResourceState`)

// judgeImport imports the object that has just been created, without changing the
// state, and plans it. The play goes on even after a violation.
func (p *play) judgeImport(ctx context.Context) error {
	original := p.converged[0].state
	id, identity, guessed, reason := p.chooseKey(original)
	if reason != "" {
		p.skipRule(contract.Import, trace.Skip{Reason: reason})
		return nil
	}
	p.begin(trace.Import)
	if err := p.nextPhase(ctx, false); err != nil {
		return err
	}
	stub, err := p.engine.provider.Import(ctx, p.resource, id, identity)
	if isProviderError(err) && noImport.MatchString(err.Error()) {
		p.skipRule(contract.Import, trace.Skip{Reason: "the type cannot be imported"})
		return nil
	}
	current := p.noObject()
	if err == nil && !stub.Value.IsNull() {
		stub.Value = cty.UnknownAsNull(stub.Value)
		current, err = p.read(ctx, stub)
	}
	if guessed && (mistookID(original, stub.Value) || mistookID(original, current.Value)) {
		p.skipRule(contract.Import, unknownImportID)
		return nil
	}
	violation := trace.Violation{Violation: contract.Violation{Rule: contract.Import, Kind: contract.CallFailed}, Severity: contract.Warning}
	// A stub with the id in it shows that the provider expected just that.
	violation.GuessedImportID = guessed && current.Value.IsNull() && idOf(stub.Value) != id
	if violation.GuessedImportID {
		p.skipRule(contract.Import, unknownImportID)
	} else {
		p.outcome.Judged = append(p.outcome.Judged, contract.Import)
	}
	var next plan
	if err == nil && !current.Value.IsNull() {
		next, err = p.plan(ctx, current, p.config.final)
	}
	p.event().Action = next.action
	switch {
	case isProviderError(err):
		violation.Summary = "Importing what was just created fails: " + quote(err)
	case err != nil:
		return err
	case current.Value.IsNull():
		violation.Summary = "Importing what was just created fails: the provider says that it does not exist."
	case next.action != contract.NoOp && next.action != contract.Update: // an import may be partial
		violation.Kind, violation.Mismatches = contract.WrongAction, next.actionCall.Reasons()
		violation.Summary = "After importing what was just created, the plan for the same configuration replaces it."
	default:
		return nil
	}
	p.add(violation)
	return nil
}

// chooseKey takes the settings' template, or else the identity, or else tries
// the id. If there is none of them, it gives the reason.
func (p *play) chooseKey(state cty.Value) (id string, identity []byte, guessed bool, reason string) {
	template, identity := p.importID, p.entry.State.Identity
	switch {
	case template != nil:
		id, err := template(state)
		if err != nil {
			return "", nil, false, "its import_id cannot be evaluated: " + err.Error()
		}
		if id == "" {
			return "", nil, false, "its import_id is empty" // which a CLI refuses
		}
		p.importKey = func() trace.ImportKey { return templateKey(template, state, id) }
		return id, nil, false, ""
	case protocol.DecodeIdentity(identity).LengthInt() > 0:
		p.importKey = func() trace.ImportKey { return identityKey(protocol.DecodeIdentity(identity), state) }
		return "", identity, false, ""
	case idOf(state) == "":
		return "", nil, false, "it has neither an identity nor an id: set import_id in asplanned.hcl"
	default:
		p.importKey = func() trace.ImportKey { return trace.ImportKey{ID: trace.Self + ".id"} }
		return idOf(state), nil, true, ""
	}
}

// idOf returns an object's id, or nothing.
func idOf(object cty.Value) string { return values.Text(values.Attribute(object, "id")) }

// mistookID reports whether an import read an object's id as something else, which
// means that it wants another format. Either the id ends up in an attribute that had
// another value, or the imported object has another id.
func mistookID(original, imported cty.Value) bool {
	id := idOf(original)
	if values.Opaque(imported) {
		return false
	}
	for name, value := range imported.Elements() {
		if values.Text(value) == id && values.Text(values.Attribute(original, name.AsString())) != id {
			return true
		}
	}
	return idOf(imported) != "" && idOf(imported) != id
}
