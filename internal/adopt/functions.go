package adopt

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/release/family"
)

// A functionCall is provider::NAME::FUNCTION, for one of the time functions.
type functionCall struct {
	file     *file
	provider string
	function string
	// name is the place of the provider's name.
	name hcl.Range
}

func (c functionCall) address() string { return "provider::time::" + c.function }

func (c functionCall) finding(reason string) Finding {
	return Finding{File: c.file.Path, Line: c.name.Start.Line, Subject: c.address(), Reason: reason}
}

func (c functionCall) redirect(provider string) {
	c.file.replace(c.name.Start.Byte, c.name.End.Byte, provider)
}

// functionCalls lists the calls in a module, but for those in provider blocks:
// a provider's configuration cannot depend on that provider.
func (m *module) functionCalls() []functionCall {
	var calls []functionCall
	for _, f := range m.files {
		body, native := f.Body.(*hclsyntax.Body)
		if !native || !bytes.Contains(f.Source, []byte("::")) {
			continue
		}
		first := len(calls)
		for _, b := range body.Blocks {
			if b.Type == "provider" {
				continue
			}
			_ = hclsyntax.VisitAll(b, func(node hclsyntax.Node) hcl.Diagnostics { // the visitor reports nothing
				if call, ok := f.asFunctionCall(node); ok {
					calls = append(calls, call)
				}
				return nil
			})
		}
		slices.SortFunc(calls[first:], func(a, b functionCall) int { return cmp.Compare(a.name.Start.Byte, b.name.Start.Byte) })
	}
	return calls
}

func (f *file) asFunctionCall(node hclsyntax.Node) (functionCall, bool) {
	call, ok := node.(*hclsyntax.FunctionCallExpr)
	if !ok {
		return functionCall{}, false
	}
	tokens, _ := hclsyntax.LexExpression(call.NameRange.SliceBytes(f.Source), f.Path, call.NameRange.Start) // it has been parsed
	names := filter(tokens, func(t hclsyntax.Token) bool { return t.Type == hclsyntax.TokenIdent })
	if len(names) != 3 || string(names[0].Bytes) != "provider" || !slices.Contains(timeFunctions, string(names[2].Bytes)) {
		return functionCall{}, false
	}
	return functionCall{f, string(names[1].Bytes), string(names[2].Bytes), names[1].Range}, true
}

// timeName returns the local name under which a module requires hashicorp/time,
// as it must in order to call its functions.
func (m *module) timeName() (name string, ok bool) {
	for _, name := range slices.Sorted(maps.Keys(m.sources)) {
		if isOfficial(family.Time, m.source(name)) {
			return name, true
		}
	}
	return "", false
}

// ownsFunctionCalls reports that any call of our functions in the module can be
// taken for Adopt's. A call has no room for a marker, so this holds only where
// the user has not required our provider by hand.
func (m *module) ownsFunctionCalls() bool {
	return !slices.ContainsFunc(m.entries(), func(e entry) bool {
		_, added := e.added()
		return !added
	})
}
