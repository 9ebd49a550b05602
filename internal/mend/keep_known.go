package mend

import (
	"errors"
	"regexp"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

// KeepKnown empties a plan that would do nothing but make such attributes unknown.
type KeepKnown struct{}

const keepKnownArgument = "keep_known"

func (KeepKnown) arguments() []string { return []string{keepKnownArgument} }

func (k KeepKnown) decode(arguments map[string]cty.Value) (Kind, *ArgumentError) {
	return k, decodeTrue(keepKnownArgument, arguments[keepKnownArgument])
}

func (KeepKnown) encode() map[string]cty.Value {
	return map[string]cty.Value{keepKnownArgument: cty.True}
}

func (KeepKnown) check(a attribute) error {
	if !a.hasComputed() {
		return errors.New("keep_known needs a computed attribute: any other is unknown only if the configuration " +
			"makes it so")
	}
	return nil
}

func (KeepKnown) risk() string {
	return "this also stops an update that is wanted for its\nside effect."
}

// plan acts only after a refresh that changed nothing, since an unknown is how some providers say that they
// have seen drift. So it never acts on a final plan, where it could undo an update that the user has approved.
func (KeepKnown) plan(p *planning, mends []*Mend) {
	action := p.Shown.Action()
	if action == contract.NoOp || action == contract.Create || p.Refresh == nil || !p.Config.IsWhollyKnown() {
		return
	}
	var by Outcome
	var keep func(place) cty.Value
	keep = func(at place) cty.Value {
		if at.value.IsKnown() {
			return at.edit(keep)
		}
		if len(at.active) == 0 || !at.unset || isAbsent(at.prior) {
			return at.value
		}
		by.credit(at.active...)
		return at.prior
	}
	kept := keep(rootOf(p.Shown, p.Shown.Planned, cursorFor(mends...)))
	switch {
	case len(by.Acted) == 0 || differ(p.Schema, p.Prior, kept, p.Legacy):
		// The plan has another reason.
	case action == contract.Replace:
		p.Add(by.stoodAside(WouldNotReplace))
	case differ(p.Schema, p.Refresh.Prior, p.Prior, p.Legacy):
		p.Add(by.stoodAside(WouldHideDrift))
	default:
		p.edit(mends, func(o *Outcome, _ place) cty.Value {
			*o = by
			return p.Prior
		})
	}
}

// guess needs an update that has just failed to end the unknown. Any other may be there to put
// right a drift that an earlier refresh has stored.
func (k KeepKnown) guess(s search, p place, n name) []Mend {
	if s.rule != contract.Converge || !s.followsApply || p.want.IsKnown() {
		return nil
	}
	// A provider that keeps a hash of the object makes it unknown when the object has drifted. That may have
	// happened during the apply, and so without any change in the refresh.
	if holdsDigest(values.Text(p.prior)) {
		return nil
	}
	return []Mend{{Path: n.path, Kind: k}}
}

var holdsDigest = regexp.MustCompile(`[[:xdigit:]]{32}|^[\w+/-]{22,}==?$`).MatchString
