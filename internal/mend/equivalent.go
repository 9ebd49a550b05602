package mend

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/text/suggest"
	"terraform.local/asplanned/internal/values"
)

// An Equivalence names a way in which two different values mean the same.
// As a kind of mend, it keeps the user's value where the provider's means the same.
type Equivalence string

// The equivalences.
const (
	Empty       Equivalence = "empty"
	Order       Equivalence = "order"
	Case        Equivalence = "case"
	Whitespace  Equivalence = "whitespace"
	Number      Equivalence = "number"
	JSON        Equivalence = "json"
	YAML        Equivalence = "yaml"
	Duration    Equivalence = "duration"
	Quantity    Equivalence = "quantity"
	Timestamp   Equivalence = "timestamp"
	CIDR        Equivalence = "cidr"
	TrailingDot Equivalence = "trailing_dot"
)

// Equivalences lists them all, in the order in which a suggestion prefers them:
// where several fit, the one that claims the least comes first.
func Equivalences() []Equivalence {
	return []Equivalence{
		Empty, Order, Number, CIDR, Timestamp, Whitespace, JSON, Duration, Quantity, Case, TrailingDot, YAML,
	}
}

// IsStrict reports whether two spellings certainly mean the same to any server that reads this kind of value.
// Only such an equivalence may hold back an edit of the spelling alone.
func (e Equivalence) IsStrict() bool {
	return slices.Contains([]Equivalence{Duration, Quantity, Timestamp, CIDR, JSON}, e)
}

const equivalentArgument = "equivalent"

func (Equivalence) arguments() []string { return []string{equivalentArgument} }

func (Equivalence) decode(arguments map[string]cty.Value) (Kind, *ArgumentError) {
	given := values.Text(arguments[equivalentArgument])
	if given == "" {
		return nil, invalid(equivalentArgument,
			`equivalent takes one name, as in equivalent = "duration". For several, write a mend block for each.`)
	}
	if slices.Contains(Equivalences(), Equivalence(given)) {
		return Equivalence(given), nil
	}
	var names []string
	for _, e := range slices.Sorted(slices.Values(Equivalences())) {
		names = append(names, string(e))
	}
	hint := cmp.Or(suggest.DidYouMean(strings.ToLower(given), names), " Use one of: "+strings.Join(names, ", ")+".")
	return nil, invalid(equivalentArgument, "%q is not a valid equivalence.%s", given, hint)
}

func (e Equivalence) encode() map[string]cty.Value {
	return map[string]cty.Value{equivalentArgument: cty.StringVal(string(e))}
}

func (e Equivalence) check(a attribute) error {
	switch {
	case e == Order && !holds(a.shape, isList):
		return errors.New(`equivalent = "order" needs a list, and the attribute holds none. A set has no order already`)
	case e != Order && e != Empty && !holds(a.shape, isString):
		return fmt.Errorf("equivalent = %q compares strings, and the attribute holds none", e)
	default:
		return nil
	}
}

func (e Equivalence) risk() string { return equivalenceRisks[e] }

var equivalenceRisks = map[Equivalence]string{
	Empty: "false is not null where the default is true, and\nneither is 0 or \"\" where the default is " +
		"another value.",
	Order:       "wrong if the order matters to the server, as it does\nfor rules that are tried in turn.",
	Case:        "wrong if the server tells upper from lower case.",
	Whitespace:  "wrong if spacing matters to the server.",
	Number:      "wrong if this is a version or a name: 1.10 is not 1.1.",
	JSON:        "wrong if the exact text matters, as under a signature.",
	YAML:        "wrong if comments or the exact text matter.",
	Duration:    "wrong if a plain number here does not mean seconds.",
	Quantity:    "wrong if this is a tag or a name rather than an amount.",
	Timestamp:   "wrong if the time zone itself matters. A time without\na zone is taken as UTC.",
	CIDR:        "wrong if the exact text of the address matters.",
	TrailingDot: "wrong if a name without the dot is relative to a zone.",
}

// read keeps the prior spelling.
func (Equivalence) read(call contract.ReadCall, mends []*Mend) (result cty.Value, o Outcome) {
	result = o.respell(newPlace(call.Schema.Shape(), call.Result, cursorFor(mends...)).against(call.Prior))
	return result, o
}

// apply keeps the planned spelling.
func (Equivalence) apply(call Applying, mends []*Mend) (result cty.Value, o Outcome) {
	result = o.respell(newPlace(call.Schema.Shape(), call.Result, cursorFor(mends...)).against(call.Planned))
	return result, o
}

// holding returns the cursor with the equivalences that may hide a difference from the prior state here.
//
// Mends store nothing, so a configuration that is spelt otherwise than the state may be an edit. Only a strict
// equivalence may hold that back, or `empty` for the legacy SDK, which would not send a blank for a blank either.
func (p place) holding(legacy bool) cursor {
	if p.unset || values.Identical(p.config, p.prior) {
		return p.cursor
	}
	return p.only(func(m *Mend) bool {
		return m.Equivalence().IsStrict() || m.Equivalence() == Empty && legacy && values.IsBlank(p.config)
	})
}

// asPrior gives each attribute its prior value, where the two mean the same and
// Terraform accepts that in a plan: it takes an argument only as a whole.
//
// A collection may be partly unknown in a first plan, which then fixes the configured spelling for the
// rest of it. So collections must be false for any plan that has a final plan, or is one.
func (o *Outcome) asPrior(root place, legacy, collections bool) cty.Value {
	return root.editAttributes(func(p place) cty.Value {
		var tentative Outcome
		p.cursor = p.holding(legacy)
		respelt := tentative.respell(p.against(p.prior))
		switch {
		case p.unset:
			// The provider may plan anything here.
		case !respelt.RawEquals(p.prior),
			!legacy && (p.value.IsNull() || p.prior.IsNull()),
			!collections && values.IsContainer(p.value) && !values.IsBlank(p.value):
			return p.value
		}
		o.Add(tentative)
		return respelt
	})
}

// replan asks the provider again, without the differences in spelling between the
// prior state and the configuration. A refresh without mends, or an import, leaves those.
func (Equivalence) replan(p *planning, mends []*Mend) {
	askAsPrior := func(collections bool) (answer *contract.PlanCall, by Outcome) {
		config := by.asPrior(rootOf(p.Own, p.Own.Config, cursorFor(mends...)), false, collections)
		if len(by.Acted) == 0 {
			return nil, by
		}
		return p.ask(p.Own.Prior, config), by
	}
	if p.Refresh != nil {
		if answer, by := askAsPrior(true); answer != nil && answer.Action() == contract.NoOp {
			p.prefer(answer, p.showing(answer), by)
			return
		}
	}
	if answer, by := askAsPrior(false); answer != nil {
		p.prefer(answer, p.showing(answer), by)
	}
	// What the configuration cannot take back may still be spared a replacement, if the prior state takes the
	// planned spelling. The legacy SDK may also be spared an update, as for its default of false against null.
	action := p.Shown.Action()
	if action == contract.NoOp || action == contract.Update && !p.Legacy {
		return
	}
	var by Outcome
	root := rootOf(p.Own, p.Own.Prior, cursorFor(mends...))
	root.planned = p.Own.Planned
	prior := root.editAttributes(func(at place) cty.Value {
		at.cursor = at.holding(p.Legacy)
		return by.respell(at.against(at.planned))
	})
	if len(by.Acted) == 0 {
		return
	}
	answer := p.ask(prior, p.Own.Config)
	if answer != nil && answer.Action() != action && answer.Action() != contract.Replace {
		p.prefer(answer, p.showing(answer), by)
	}
}

// plan gives back the configured spelling where the plan contradicts it, and then the prior one wherever it may.
func (Equivalence) plan(p *planning, mends []*Mend) {
	if p.Shown.Action() == contract.NoOp {
		return
	}
	p.edit(mends, func(o *Outcome, root place) cty.Value {
		contradictions := contract.CheckPlan(p.Schema, root.prior, root.config, root.value)
		configured := root
		configured.want = root.config
		root.value = configured.edit(func(field place) cty.Value {
			path := cty.GetAttrPath(field.key.AsString())
			if !slices.ContainsFunc(contradictions, func(m contract.Mismatch) bool { return m.Path.HasPrefix(path) }) {
				return field.value
			}
			return o.respell(field)
		})
		return o.asPrior(root, p.Legacy, false)
	})
	if p.Shown.Action() == contract.Replace {
		stopForSpelling(p, mends)
	}
}

// stopForSpelling stops a replacement that has no other reason than a spelling which may be an edit.
// To show it might destroy an object for nothing, and to hide it might lose the edit.
func stopForSpelling(p *planning, mends []*Mend) {
	var by Outcome
	forcing := p.Shown.ReplacePaths()
	root := newPlace(p.Schema.Shape(), p.Own.Prior, cursorFor(mends...)).against(p.Own.Planned)
	prior := root.edit(func(field place) cty.Value {
		isHere := func(path cty.Path) bool { return values.Overlap(path, cty.IndexPath(field.key)) }
		if !slices.ContainsFunc(forcing, isHere) {
			return field.value
		}
		return by.respell(field)
	})
	loose := slices.IndexFunc(by.Acted, func(m *Mend) bool { return !m.Equivalence().IsStrict() })
	if loose < 0 {
		return
	}
	if answer := p.ask(prior, p.Own.Config); answer == nil || answer.Action() == contract.Replace {
		return
	}
	m := by.Acted[loose]
	p.Stop = &Stop{
		Summary: "asplanned: a change of spelling alone would replace this object",
		Detail: fmt.Sprintf("The state and the configuration spell %q differently. The mend at %s says that they mean "+
			"the same (equivalent = %q), but this may also be an edit, which the provider can only make by a "+
			"replacement.\n\n"+
			"If you have not edited it, run `asplanned fix`, or write the value as the state has it.\n"+
			"To make the edit and replace the object, run `terraform taint` on it, and plan again.",
			m.Path, m.Origin, m.Equivalence()),
	}
}
