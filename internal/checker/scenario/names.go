package scenario

import (
	"crypto/rand"
	"slices"
	"strings"
	"unicode"
)

// A Suffix makes an object's names differ from those of all earlier objects. The
// empty one changes nothing.
type Suffix string

// NewSuffix returns one of only letters and digits, which every kind of name allows.
func NewSuffix() Suffix { return Suffix("x" + strings.ToLower(rand.Text()[:6])) }

// UnderFreshNames returns the scenario with a new suffix on each of its FreshNames, in every element.
func (s Scenario) UnderFreshNames() (Scenario, Suffix) {
	if len(s.FreshNames) == 0 {
		return s, ""
	}
	suffix := NewSuffix()
	return s.MapConfigs(func(_ int, config Value) Value {
		return config.Transform(func(path Path, v Value) Value {
			if v.Kind == String && !v.Secret && slices.ContainsFunc(s.FreshNames, path.sameButForPositions) {
				v.Text = suffix.addTo(v.Text)
			}
			return v
		})
	}), suffix
}

func (p Path) sameButForPositions(other Path) bool {
	return slices.EqualFunc(p, other, func(a, b Selector) bool { return a.Key == b.Key })
}

// HasFreshNames reports whether there are FreshNames, and each takes a suffix in every step.
func (s Scenario) HasFreshNames() bool {
	renamed, suffix := s.UnderFreshNames()
	for _, step := range renamed.Steps {
		for _, path := range s.FreshNames {
			if v, _ := step.Config.At(path); !suffix.IsIn(v.Text) {
				return false
			}
		}
	}
	return suffix != ""
}

// addTo keeps what may be the point of a name: its case, and the spaces or the slash at its end.
func (s Suffix) addTo(name string) string {
	stem := strings.TrimRightFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	switch {
	case stem == "":
		return name
	case name == strings.ToUpper(name) && name != strings.ToLower(name):
		return stem + strings.ToUpper(string(s)) + name[len(stem):]
	default:
		return stem + string(s) + name[len(stem):]
	}
}

// RemoveFrom returns a text with the plain names.
func (s Suffix) RemoveFrom(text string) string { return s.ReplaceIn(text, "") }

// IsIn reports whether a text holds a name with the suffix.
func (s Suffix) IsIn(text string) bool { return s.RemoveFrom(text) != text }

// ReplaceIn returns a text whose names have another suffix.
func (s Suffix) ReplaceIn(text string, other Suffix) string {
	if s == "" {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, string(s), string(other)), strings.ToUpper(string(s)), strings.ToUpper(string(other)))
}
