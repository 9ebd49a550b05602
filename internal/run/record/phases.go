package record

import (
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/protocol"
)

// A process is one shim, and so one instance of a provider in one phase.
type process struct {
	Start
	calls []*Call
}

// processes lists the shims in the order in which they started.
func (r Recording) processes() []process {
	var all []process
	for _, shim := range r.Shims {
		if len(shim.Items) == 0 || shim.Items[0].Start == nil {
			continue
		}
		p := process{Start: *shim.Items[0].Start}
		for _, entry := range shim.Items {
			if entry.Call != nil {
				p.calls = append(p.calls, entry.Call)
			}
		}
		all = append(all, p)
	}
	slices.SortFunc(all, func(a, b process) int { return a.Time.Compare(b.Time) })
	return all
}

// last returns when the last call of a method ended, or the zero time.
func (p process) last(method protocol.Method) time.Time {
	for _, call := range slices.Backward(p.calls) {
		if call.Method == method {
			return call.Time
		}
	}
	return time.Time{}
}

func (p process) made(method protocol.Method) bool { return !p.last(method).IsZero() }

func (p process) changesSomething() bool { return p.made(protocol.Plan) || p.made(protocol.Apply) }

func (p process) configureRequest() (protocol.Message, bool) {
	request := protocol.NewCall(protocol.Configure, p.Protocol).Request
	i := slices.IndexFunc(p.calls, func(call *Call) bool { return call.Method == protocol.Configure })
	return request, i >= 0 && request.Unmarshal(p.calls[i].Request) == nil
}

// config returns the provider's own configuration, or cty.NilVal.
func (p process) config(catalogs *Catalogs) cty.Value {
	request, ok := p.configureRequest()
	catalog, err := catalogs.catalog(p.Provider.Address)
	if !ok || err != nil {
		return cty.NilVal
	}
	config, err := request.Value(protocol.Config, catalog.Provider.Type)
	if err != nil {
		return cty.NilVal
	}
	return config
}

// inApplyPhase tells for each process of a direct apply whether the CLI started it for the second phase.
//
// No call says which phase it is in. But only the first refreshes, and only the second applies. A process
// that does neither is of the second if it repeats an earlier one, which had the same provider configuration.
// The CLI ends the whole first phase before it starts the second, which settles the others.
func inApplyPhase(processes []process, catalogs *Catalogs) []bool {
	var lastRefresh time.Time
	for _, p := range processes {
		if last := p.last(protocol.Read); last.After(lastRefresh) {
			lastRefresh = last
		}
	}
	applying := make([]bool, len(processes))
	for i, p := range processes {
		repeats := func(earlier process) bool {
			return earlier.Provider == p.Provider && earlier.made(protocol.Plan) && earlier.last(protocol.Plan).Before(p.Time) &&
				p.canFollow(earlier, catalogs)
		}
		if p.made(protocol.Apply) || p.made(protocol.Plan) && p.Time.After(lastRefresh) && slices.ContainsFunc(processes[:i], repeats) {
			for j, other := range processes {
				applying[j] = j >= i || other.last(protocol.Plan).After(p.Time) || other.made(protocol.Apply)
			}
			break
		}
	}
	return applying
}

// canFollow reports whether a process has the configuration of an earlier one, wherever that was known.
func (p process) canFollow(earlier process, catalogs *Catalogs) bool {
	before, after := earlier.config(catalogs), p.config(catalogs)
	catalog, err := catalogs.catalog(p.Provider.Address)
	return err == nil && before != cty.NilVal && after != cty.NilVal && len(contract.CheckCompatible(catalog.Provider, before, after)) == 0
}
