package route

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// A bridge carries the calls about one type to our provider, and brings each reply
// back in the form that the locked schema demands. Private state passes as it is:
// our resources write only what the official ones can read.
type bridge struct {
	provider   Provider
	lockedName string
	// ours may have attributes that locked lacks. They are null on the way in, and
	// left out on the way back.
	ours, locked *schema.Object
	sameType     bool
	// sharesIdentity is set if both providers give the type the same identity.
	sharesIdentity bool
}

// The fields, in any request or reply, that hold a resource and its identity.
var (
	valueFields = []protocol.Field{
		protocol.Config, protocol.CurrentState, protocol.PriorState, protocol.ProposedNewState, protocol.PlannedState,
		protocol.NewState, protocol.UpgradedState, protocol.TargetState, protocol.State,
	}
	identityFields = []protocol.Field{
		"current_identity", "prior_identity", "planned_identity", "new_identity", "source_identity", "target_identity", "identity",
	}
)

func (r *router) newBridge(name string) (*bridge, error) {
	lockedCatalog, err := r.locked.Catalog()
	if err != nil {
		return nil, err
	}
	locked, err := lockedCatalog.Resource(name)
	if err != nil {
		return nil, err
	}
	provider, err := r.ours()
	if err != nil {
		return nil, err
	}
	ours, err := provider.catalog.Resource(name)
	if err == nil {
		err = outlineOf(ours).fits(outlineOf(locked))
	}
	if err != nil {
		return nil, fmt.Errorf("terraform-provider-asplanned does not fit %s: %w. Take it from the same release as asplanned", r.locked, err)
	}
	b := &bridge{
		provider: provider.Provider, lockedName: r.locked.String(),
		ours: ours.Object, locked: locked.Object, sameType: ours.Type.Equals(locked.Type),
	}
	b.sharesIdentity, err = sameIdentity(provider.Provider, r.locked.Provider, name)
	return b, err
}

func sameIdentity(ours, locked Provider, name string) (bool, error) {
	our, err := ours.identity(context.Background(), name)
	if our == nil {
		return false, err
	}
	their, err := locked.identity(context.Background(), name)
	if their == nil {
		return false, err
	}
	return our.Version == their.Version && our.Type.Equals(their.Type), nil
}

// send answers a call of the CLI with our provider's reply.
func (b *bridge) send(ctx context.Context, call protocol.Call) error {
	if call.Method == protocol.Import && call.Request.Has(protocol.ImportIdentity) && !b.sharesIdentity {
		refuse(call, fmt.Errorf("%s has another identity for this type than ours. Import by id", b.lockedName))
		return nil
	}
	inner := protocol.NewCall(call.Method, b.provider.Protocol)
	if err := inner.Request.Overwrite(call.Request); err != nil {
		return err
	}
	if inner.Request.Has(protocol.ProviderMeta) {
		inner.Request.Clear(protocol.ProviderMeta) // it has the locked provider's schema, and ours takes none
	}
	if err := b.convert(inner.Request, b.locked, b.ours); err != nil {
		return err
	}
	if err := b.provider.Send(ctx, inner); err != nil {
		return err
	}
	if call.Method == protocol.Import && b.importsFromNamedRegion(inner) {
		refuse(call, fmt.Errorf("%s keeps no region in a resource's state, so an import ID cannot name one. "+
			"Remove the @ and the region, and import with a provider configuration for that region", b.lockedName))
		return nil
	}
	if err := b.convertReply(inner); err != nil {
		return err
	}
	return call.Reply.Overwrite(inner.Reply)
}

func (b *bridge) convertReply(call protocol.Call) error {
	if call.Method == protocol.Import {
		for _, imported := range call.Reply.Children(protocol.ImportedResources) {
			if err := b.convert(imported, b.ours, b.locked); err != nil {
				return err
			}
		}
	}
	return b.convert(call.Reply, b.ours, b.locked)
}

// convert rewrites the values in a message from one schema to the other, and
// removes an identity that the other side would not understand.
func (b *bridge) convert(m protocol.Message, from, to *schema.Object) error {
	for _, name := range identityFields {
		if !b.sharesIdentity && m.Has(name) {
			m.Clear(name)
		}
	}
	for _, name := range valueFields {
		if b.sameType || !m.Has(name) {
			continue
		}
		value, err := m.Value(name, from.Type)
		if err == nil {
			value, err = reshape(value, to)
		}
		if err == nil {
			err = m.SetValue(name, value, to.Type)
		}
		if err != nil {
			return fmt.Errorf("asplanned cannot convert %s between %s and our provider: %w", name, b.lockedName, err)
		}
	}
	return nil
}

// importsFromNamedRegion reports an import whose region the locked schema would lose.
// The read that follows would then look in the provider's region, at another object.
func (b *bridge) importsFromNamedRegion(call protocol.Call) bool {
	const region = "region"
	if b.ours.Field(region) == nil || b.locked.Field(region) != nil {
		return false
	}
	return slices.ContainsFunc(call.Reply.Children(protocol.ImportedResources), func(imported protocol.Message) bool {
		state, _ := imported.Value(protocol.State, b.ours.Type) // null if it is malformed, which convert reports
		return !state.IsNull() && strings.HasSuffix(call.Request.Get(protocol.ImportID).String(), "@"+values.Text(state.GetAttr(region)))
	})
}
