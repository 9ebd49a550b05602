package mend

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/mend/document"
	"terraform.local/asplanned/internal/values"
)

// ServerAdds lists the keys of a map, or of a JSON or YAML text, that are the server's own
// unless they are configured. In each, * stands for any text, and a dot leads into a key.
// An entry may also be the digest of one key, where the key itself is not to be shown.
type ServerAdds []string

const serverAddsArgument = "server_adds"

func (ServerAdds) arguments() []string { return []string{serverAddsArgument} }

func (ServerAdds) decode(arguments map[string]cty.Value) (Kind, *ArgumentError) {
	keys, ok := decodeTexts(arguments[serverAddsArgument])
	if !ok {
		return nil, invalid(serverAddsArgument,
			`server_adds takes a list of one or more keys or patterns, as in ["hidden-link:*"].`)
	}
	return ServerAdds(keys), nil
}

func (k ServerAdds) encode() map[string]cty.Value {
	return map[string]cty.Value{serverAddsArgument: encodeTexts(k)}
}

func (ServerAdds) check(a attribute) error {
	switch {
	case !a.shape.IsMap() && !a.shape.IsDynamic() && !isString(a.shape):
		return errors.New("server_adds needs a map, or a string that holds JSON or YAML. For anything else, use skip")
	case a.readOnly:
		return errors.New("server_adds needs an argument, and no configuration can set this attribute")
	default:
		return nil
	}
}

func (ServerAdds) risk() string {
	return "no plan shows a change to these keys while you leave\nthem unset, and none removes one that you once set."
}

// digestOf returns the entry that names a key without showing it.
func digestOf(key string) string { return fmt.Sprintf("sha256:%.8x", sha256.Sum256([]byte(key))) }

func (k ServerAdds) names(key string) bool {
	return slices.Contains(k, digestOf(key)) || slices.ContainsFunc(k, func(pattern string) bool {
		return matches(pattern, key)
	})
}

// matches is path.Match with only *, which here also stands for a slash: keys are often URLs.
func matches(pattern, key string) bool {
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(key, parts[0])
	if len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

// claimant returns a function that reports whether one of the mends at a place names a key, and credits it.
func (o *Outcome) claimant(p place) func(key string) bool {
	return func(key string) bool {
		i := slices.IndexFunc(p.active, func(m *Mend) bool { return m.Kind.(ServerAdds).names(key) })
		if i >= 0 {
			o.credit(p.active[i])
		}
		return i >= 0
	}
}

// replan asks the provider with the server's keys in the configuration.
func (ServerAdds) replan(p *planning, mends []*Mend) {
	var by Outcome
	edited := func(config cty.Value) cty.Value {
		return rootOf(p.Own, config, cursorFor(mends...)).editTargets(func(at place) cty.Value {
			return withServersKeys(at, "", by.claimant(at))
		})
	}
	config := edited(p.Own.Config)
	if config.RawEquals(p.Own.Config) {
		return
	}
	answer := p.ask(p.Own.Prior, config)
	if answer == nil {
		p.Add(by.stoodAside(WouldBeInvalid))
		return
	}
	shown := p.showing(answer)
	shown.Config = edited(shown.Config)
	p.prefer(answer, shown, by)
}

// withServersKeys returns a configured value with those keys of the prior one that are the server's.
func withServersKeys(p place, prefix string, isServers func(key string) bool) cty.Value {
	switch {
	case p.unset || values.IsBlank(p.prior):
		return p.value
	case values.Text(p.value) != "" && prefix == "":
		text, prior := p.value.AsString(), values.Text(p.prior)
		if document.Merge(text, prior, func(a document.Addition) bool { return isServers(a.Key) }) == prior {
			return p.prior
		}
		// An edited text is sent whole. A server may refuse to be given a default that it has only reported.
		return cty.StringVal(document.Merge(text, prior, func(a document.Addition) bool {
			return !a.IsEmpty && isServers(a.Key)
		}))
	case p.hasFreeKeys() || p.shape.IsMap() && p.value.IsKnown():
		return p.editKeys(func(child place) cty.Value {
			key := prefix + child.key.AsString()
			switch {
			case !isAbsent(child.value):
				return withServersKeys(child, key+".", isServers)
			case !child.prior.IsNull() && isServers(key):
				return priorAsConfig(child)
			default:
				return child.value
			}
		})
	case p.shape.IsDynamic() && sameOutline(p.value, p.prior):
		return p.edit(func(element place) cty.Value { return withServersKeys(element, prefix, isServers) })
	default:
		return p.value
	}
}

// apply makes the server's keys in a result as they were planned. The next refresh reads them again.
func (ServerAdds) apply(call Applying, mends []*Mend) (result cty.Value, o Outcome) {
	if call.Legacy || call.Failed {
		return call.Result, o // the CLI stores what the server said
	}
	root := newPlace(call.Schema.Shape(), call.Result, cursorFor(mends...))
	root.want, root.config = call.Planned, call.Config
	result = root.editTargets(func(p place) cty.Value {
		if p.unset || !p.want.IsWhollyKnown() || isAbsent(p.want) || isAbsent(p.config) {
			return p.value
		}
		// The two agree in all else if the configuration, with the server's keys of each, gives each.
		var by Outcome
		for _, side := range []cty.Value{p.value, p.want} {
			configured := newPlace(p.shape, p.config, p.cursor)
			configured.prior = side
			merged := withServersKeys(configured, "", by.claimant(p))
			if !values.Identical(merged, side) &&
				!slices.Equal(EquivalencesBetween(merged, side), []Equivalence{JSON}) {
				return p.value
			}
		}
		o.Add(by)
		return p.want
	})
	return result, o
}
