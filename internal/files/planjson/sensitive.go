package planjson

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// MarksSensitive reports whether the plan says what is sensitive, as it does from Terraform 0.15 on.
func (p *Plan) MarksSensitive() bool {
	return !slices.ContainsFunc(p.Changes, func(r ResourceChange) bool { return !r.Change.marksSensitive() })
}

// SensitiveKeys lists the instance keys, as in ["a"], that are made from sensitive values. A CLI shows them, since
// for_each takes them only through nonsensitive(). unmasks reports whether the text does that for an address.
func (p *Plan) SensitiveKeys(unmasks func(address string) bool) (keys []string) {
	if p == nil {
		return nil
	}
	for _, r := range p.Changes {
		if strings.Contains(r.Address, `["`) && unmasks(r.Address) {
			keys = append(keys, slices.DeleteFunc(instanceKey.FindAllString(r.Address, -1),
				func(key string) bool { return key[1] != '"' })...)
		}
	}
	var add func(raw any)
	add = func(raw any) {
		switch raw := raw.(type) {
		case string:
			keys = append(keys, KeyText(cty.StringVal(raw)))
		case []any:
			for _, element := range raw {
				add(element)
			}
		case map[string]any:
			for key, element := range raw {
				add(key)
				add(element)
			}
		}
	}
	for name, variable := range p.Variables {
		if root := p.Configuration.Root; root != nil && root.Variables[name].Sensitive {
			add(variable.Value)
		}
	}
	return keys
}

func (c Change) marksSensitive() bool { return c.BeforeSensitive != nil || c.AfterSensitive != nil }

// sensitivePaths lists what any of the marks hides. An element may move within its list between
// two values, so what is hidden in one element is hidden in all. A set is hidden as a whole.
func sensitivePaths(path cty.Path, t cty.Type, marks []any) []cty.Path {
	var elements []any
	keys, longest := map[string][]any{}, 0
	for _, mark := range marks {
		switch mark := mark.(type) {
		case bool:
			if mark {
				return []cty.Path{path}
			}
		case []any:
			elements, longest = append(elements, mark...), max(longest, len(mark))
		case map[string]any:
			for key, inner := range mark {
				keys[key] = append(keys[key], inner)
			}
		}
	}
	var found []cty.Path
	for key, inner := range keys {
		step, innerType := stepInto(t, cty.StringVal(key))
		found = append(found, sensitivePaths(append(path.Copy(), step), innerType, inner)...)
	}
	if longest == 0 {
		return found
	}
	const mostPaths = 1000
	_, elementType := stepInto(t, cty.Zero)
	inElements := sensitivePaths(nil, elementType, elements)
	if len(inElements) > 0 && t.IsSetType() || len(inElements)*longest > mostPaths {
		return []cty.Path{path}
	}
	for _, rest := range inElements {
		for i := range longest {
			found = append(found, append(path.IndexInt(i), rest...))
		}
	}
	return found
}
