package route

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/release/family"
	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// A connection is the configuration that the CLI gave the locked provider. Ours gets
// it only when a routed type needs it, so what we could not honour in it does no
// harm to an alias that serves other types.
type connection struct {
	// configure configures our provider on first use, and returns its warnings.
	configure func() ([]protocol.Diagnostic, error)
	warned    atomic.Bool
}

func (r *router) newConnection(request protocol.Message) *connection {
	return &connection{configure: sync.OnceValues(func() ([]protocol.Diagnostic, error) { return r.configureOurs(request) })}
}

func (r *router) configureOurs(request protocol.Message) ([]protocol.Diagnostic, error) {
	ours, err := r.ours()
	if err != nil {
		return nil, err
	}
	catalog, err := r.locked.Catalog()
	if err != nil {
		return nil, err
	}
	official, err := request.Value(protocol.Config, catalog.Provider.Type)
	if err != nil || official.IsNull() || !official.IsKnown() {
		return nil, errors.New("the provider's configuration cannot be decoded")
	}
	config, err := ourConfiguration(official, r.locked, r.blocks, ours.catalog.Provider, os.Getenv)
	if err != nil {
		return nil, err
	}
	validate, configure := protocol.NewCall(protocol.ValidateProvider, ours.Protocol), protocol.NewCall(protocol.Configure, ours.Protocol)
	if err := configure.Request.Overwrite(request); err != nil {
		return nil, err
	}
	var warnings []protocol.Diagnostic
	for _, call := range []protocol.Call{validate, configure} {
		if err := call.Request.SetValue(protocol.Config, config, config.Type()); err != nil {
			return nil, err
		}
		if err := ours.Send(context.Background(), call); err != nil {
			return nil, err
		}
		var refusals []error
		for _, diagnostic := range call.Reply.Errors() {
			refusals = append(refusals, fmt.Errorf("our provider refuses the provider block or the route's options. %s", diagnostic))
		}
		if len(refusals) > 0 {
			return nil, errors.Join(refusals...)
		}
		for _, warning := range call.Reply.Warnings() {
			warning.Path = nil // the CLI would look for it in the resource
			warnings = append(warnings, warning)
		}
	}
	return warnings, nil
}

// ourConfiguration returns the configuration with which our provider reaches what the
// locked one reaches with official. Our provider's schema decides what is honoured.
func ourConfiguration(official cty.Value, locked Locked, blocks []settings.Route, ours *schema.Object, getenv func(string) string) (cty.Value, error) {
	f := officialFamily(locked.Address)
	block := schema.NewObject()
	if field := ours.Field(string(f)); field != nil {
		block = field.Nested
	}
	arguments := attributes(official)
	maps.DeleteFunc(arguments, func(name string, _ cty.Value) bool { return f.Ignores(name) })
	if names := unhonoured("", cty.ObjectVal(arguments), block); len(names) > 0 {
		return cty.NilVal, fmt.Errorf("the provider block sets %s, which our provider does not honour, so it might connect elsewhere than %s. "+
			"Use the argument's present name if it has been renamed, remove it, or remove the route", strings.Join(names, ", "), locked)
	}
	var err error
	switch f {
	case family.Kubernetes:
		err = followKubernetes(arguments, locked, getenv)
	case family.AWS:
		err = followAWS(arguments, locked, getenv)
	case family.Time:
	}
	if err != nil {
		return cty.NilVal, err
	}
	for name, value := range settings.RouteOptions(blocks, f) {
		if block.Field(name) == nil {
			return cty.NilVal, fmt.Errorf("terraform-provider-asplanned has no option %s. Take it from the same release as asplanned", name)
		}
		arguments[name] = value
	}
	config, err := reshape(cty.ObjectVal(map[string]cty.Value{string(f): cty.ObjectVal(arguments)}), ours)
	if err != nil {
		return cty.NilVal, fmt.Errorf("the provider block of %s does not fit ours: %w", locked, err)
	}
	return config, nil
}

// unhonoured lists, sorted, what a block sets that ours has no place for.
func unhonoured(prefix string, block cty.Value, ours *schema.Object) []string {
	// Ours has the endpoint of each service that it calls. Others come and go between versions.
	if prefix == "endpoints." {
		return nil
	}
	var names []string
	for name, value := range attributes(block) {
		switch field := ours.Field(name); {
		case field == nil && isSet(value):
			names = append(names, prefix+name)
		case field != nil && field.Nested != nil:
			for _, nested := range append(elements(value), value) {
				names = append(names, unhonoured(prefix+name+".", nested, field.Nested)...)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
