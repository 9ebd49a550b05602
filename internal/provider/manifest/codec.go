package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

// A codec converts the values of one request and its response. It keeps the
// first error, so that a handler checks once.
type codec struct{ err error }

func (c *codec) note(err error) { c.err = cmp.Or(c.err, err) }

func (c *codec) failed() bool { return c.err != nil }

// report returns the diagnostics, and the codec's error if it has one.
func (c *codec) report(diags diagnostics) diagnostics {
	if !c.failed() {
		return diags
	}
	return append(diags, failure("Cannot read or write the resource's values", "%s.", c.err)...)
}

func (c *codec) decodeAs(value *tfprotov6.DynamicValue, typ tftypes.Type) (decoded tree.Value) {
	var err error
	switch {
	case value == nil:
	case len(value.MsgPack) > 0:
		decoded, err = tree.Decode(value.MsgPack, typ)
	case len(value.JSON) > 0:
		decoded, err = tree.ParseState(value.JSON, typ)
	}
	c.note(err)
	return decoded
}

func (c *codec) encodeAs(value tree.Value, typ tftypes.Type) *tfprotov6.DynamicValue {
	encoded, err := tree.Encode(value, typ)
	if err != nil {
		c.note(err)
		return nil
	}
	return &tfprotov6.DynamicValue{MsgPack: encoded}
}

func (c *codec) decode(value *tfprotov6.DynamicValue) tree.Value {
	return c.decodeAs(value, stateType())
}

func (c *codec) encode(state tree.Value) *tfprotov6.DynamicValue {
	return c.encodeAs(state, stateType())
}

func (c *codec) decodeInstance(value *tfprotov6.DynamicValue, private []byte) instance {
	i, err := loadInstance(c.decode(value), private)
	c.note(err)
	return i
}

// encodePrivate returns an instance's private state. stored is its state as Terraform has it.
func (c *codec) encodePrivate(i instance, stored tree.Value) []byte {
	private, err := i.private(stored.Get("manifest"))
	c.note(err)
	return private
}

// open reads a stored state. Version 0 differs only in lacking some arguments.
func (c *codec) open(raw *tfprotov6.RawState, version int64) tree.Value {
	switch {
	case version > schemaVersion:
		c.note(fmt.Errorf("the state has schema version %d, and this provider reads up to %d: upgrade it", version, schemaVersion))
		return tree.Value{}
	case raw == nil || len(raw.JSON) == 0:
		c.note(errors.New("the state is not JSON: apply once with Terraform 0.12 or later"))
		return tree.Value{}
	}
	state := c.decode(&tfprotov6.DynamicValue{JSON: raw.JSON})
	if state.IsNull() {
		return state
	}
	// A Secret's data goes now, or the next plan could print it as being removed.
	if object := state.Get("object"); isSecret(object) {
		state = state.With("object", withoutCopiedValues(object))
	}
	return withEmptyBlocks(state)
}

// withEmptyBlocks writes each block that is missing as Terraform does.
func withEmptyBlocks(state tree.Value) tree.Value {
	for _, name := range []string{"field_manager", "timeouts", "wait"} {
		if state.Get(name).IsNull() {
			state = state.With(name, tree.NewList())
		}
	}
	return state
}

func (c *codec) openIdentity(raw *tfprotov6.RawState) kube.Ref {
	if raw == nil {
		return kube.Ref{}
	}
	return c.decodeIdentity(&tfprotov6.ResourceIdentityData{IdentityData: &tfprotov6.DynamicValue{JSON: raw.JSON}})
}

func (c *codec) decodeIdentity(data *tfprotov6.ResourceIdentityData) kube.Ref {
	identity := c.decodeAs(data.IdentityData, identitySchema().ValueType())
	return kube.Ref{
		APIVersion: identity.Get("api_version").Text(), Kind: identity.Get("kind").Text(),
		Namespace: identity.Get("namespace").Text(), Name: identity.Get("name").Text(),
	}
}

// encodeIdentity returns nil for a ref that names nothing.
func (c *codec) encodeIdentity(ref kube.Ref) *tfprotov6.ResourceIdentityData {
	if ref.Name == "" {
		return nil
	}
	return &tfprotov6.ResourceIdentityData{IdentityData: c.encodeAs(tree.NewObject(tree.Fields{
		"api_version": tree.NewString(ref.APIVersion), "kind": tree.NewString(ref.Kind),
		"namespace": tree.NewString(ref.Namespace), "name": tree.NewString(ref.Name),
	}), identitySchema().ValueType())}
}

// isPlainNoOp recognises the usual request of a plan without decoding its values.
func isPlainNoOp(req *tfprotov6.PlanResourceChangeRequest) bool {
	if req.PriorState == nil || req.ProposedNewState == nil || len(req.PriorState.MsgPack) == 0 ||
		!bytes.Equal(req.PriorState.MsgPack, req.ProposedNewState.MsgPack) {
		return false
	}
	stored, err := parsePrivate(req.PriorPrivate)
	return err == nil && !stored.UpdateFailed && len(stored.Reordered)+len(stored.Withheld) == 0
}

// attributePaths turns paths into the manifest into paths into the resource.
func attributePaths(paths []tree.Path) []*tftypes.AttributePath {
	var converted []*tftypes.AttributePath
	for _, path := range paths {
		attribute := tftypes.NewAttributePath().WithAttributeName("manifest")
		for _, name := range path {
			attribute = attribute.WithAttributeName(name)
		}
		converted = append(converted, attribute)
	}
	return converted
}
