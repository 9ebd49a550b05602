package generate

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/schema"
)

// A tally counts how often something got past the provider.
type tally struct{ accepted, rejected float64 }

// promise estimates the chance of being accepted. It never reaches zero, since a
// rejection may have been another edit's fault.
func (t tally) promise() float64 {
	chance := (t.accepted + 0.3) / (t.accepted + 0.3 + t.rejected)
	return max(chance*chance, 0.0005)
}

// A candidate is one value for a place, with what is known of its chances.
type candidate struct {
	value scenario.Value
	// prior is how likely the value seemed when it was added.
	prior float64
	tally
	// family is shared by the values that were added together, which tend to share
	// a fate. It spares trying every plain word on a timestamp.
	family *tally
}

// The priors.
const (
	awkward = 0.4
	plain   = 1.0
	hinted  = 3.0
	// told is for what the provider itself has asked for in an error.
	told = 6.0
)

// A pool holds the primitives to choose from at one slot.
type pool struct {
	kind       scenario.Kind
	candidates []*candidate
	// confined pools point at something, and take no values from prose.
	confined bool
	// brief pools may make the provider sleep.
	brief bool
}

const (
	largestPool = 96
	// modestSize bounds the numbers that are taken from prose.
	modestSize = 4096
)

// promise judges a value that has never been accepted by its family too. A hinted
// family, such as the names of algorithms, often has few members that fit.
func (c *candidate) promise() float64 {
	own, family := c.tally.promise(), c.family.promise()
	switch {
	case c.accepted > 0:
		return own
	case c.prior >= hinted:
		return min(own, math.Sqrt(family))
	default:
		return min(own, family)
	}
}

func (p *pool) add(prior float64, values ...scenario.Value) {
	family := &tally{}
	for _, value := range values {
		if known := p.find(value); known != nil {
			known.prior = max(known.prior, prior)
		} else if len(p.candidates) < largestPool {
			p.candidates = append(p.candidates, &candidate{value: value, prior: prior, family: family})
		}
	}
}

func (p *pool) find(value scenario.Value) *candidate {
	if i := slices.IndexFunc(p.candidates, func(c *candidate) bool { return c.value.Text == value.Text }); i >= 0 {
		return p.candidates[i]
	}
	return nil
}

func (p *pool) addFormat(prior float64, f *format) {
	if f == durations && p.brief {
		f = briefDurations
	}
	p.add(prior, texts(f.samples()...)...)
}

// study takes hints from a description or an error message. ignore holds words
// that are no values, such as the names of attributes.
func (p *pool) study(prior float64, prose string, ignore func(string) bool) {
	switch {
	case p.kind == scenario.Number && !p.brief && !p.confined:
		for _, number := range mineNumbers(prose, modestSize) {
			if !ignore(number) {
				p.add(prior, scenario.Num(number))
			}
		}
	case p.kind == scenario.String && !p.confined:
		for _, f := range formats {
			if matches(f.prose, prose) {
				p.addFormat(prior/hinted, f)
			}
		}
		for _, s := range mineStrings(prose) {
			if !ignore(s) && (!p.brief || !durations.value.MatchString(s)) {
				p.add(prior, scenario.Text(s))
			}
		}
	}
}

// imitate adds an example's value, and others like it.
func (p *pool) imitate(example scenario.Value) {
	p.add(hinted, example)
	switch {
	case example.Secret:
	case p.kind == scenario.Number:
		if n, err := strconv.Atoi(example.Text); err == nil && !p.confined {
			p.add(hinted, numbers(strconv.Itoa(n+1), strconv.Itoa(n-1))...)
		}
	case p.kind == scenario.String:
		i := slices.IndexFunc(formats, func(f *format) bool { return matches(f.value, example.Text) })
		if i >= 0 {
			p.addFormat(hinted, formats[i])
		} else if !p.confined && !pointsOutside(example.Text) {
			p.add(hinted, scenario.Text(example.Text+"2"))
		}
	}
}

// newPool infers what a slot takes from its name and its description.
func newPool(resource *schema.Resource, slot string, shape schema.Shape, kind scenario.Kind) *pool {
	spaced := strings.NewReplacer("_", " ", ".", " ")
	name := spaced.Replace(slot[strings.LastIndex(slot, ".")+1:])
	description := shape.Field.Description
	p := &pool{kind: kind, brief: sleepy.MatchString(spaced.Replace(resource.Name+" "+slot) + " " + description)}
	switch {
	case kind == scenario.Bool:
		p.add(plain, booleans...)
	case kind == scenario.Number && p.brief:
		p.add(plain, numbers("0", "1", "-1")...)
	case kind == scenario.Number && strings.HasSuffix(" "+name, " port"):
		p.add(plain, numbers("1", "2", "0", "65535")...)
		p.confined = true
	case kind == scenario.Number:
		p.add(plain, plainNumbers...)
		p.add(plain, scenario.Num("0"))
		p.add(plain, scenario.Num("-1"))
		p.add(awkward, largerNumbers...)
		p.add(awkward, fractions...)
	case strings.HasPrefix(slot, "timeouts."):
		// A short one would abandon real work half done.
		p.add(plain, texts("20m", "1h")...)
		p.confined = true
	default:
		for _, f := range formats {
			if matches(f.name, name) {
				p.addFormat(hinted, f)
				p.confined = p.confined || f.confined
			}
		}
		formless := len(p.candidates) == 0
		if !p.confined {
			p.add(awkward, slices.Concat(plainStrings, awkwardStrings)...)
		}
		if formless {
			p.add(plain, plainStrings...)
		}
		p.add(plain, scenario.Text(""))
	}
	p.study(hinted, description, func(word string) bool { return resource.Field(word) != nil })
	return p
}

// takesHugeNumbers reports whether a slot's name shows that it is no size.
func takesHugeNumbers(slot string) bool {
	return noSizeName.MatchString(strings.ReplaceAll(slot, "_", " "))
}

// kindOf returns the kind of literal for a primitive type, and Null for others.
func kindOf(t cty.Type) scenario.Kind {
	switch t {
	case cty.String:
		return scenario.String
	case cty.Number:
		return scenario.Number
	case cty.Bool:
		return scenario.Bool
	default:
		return scenario.Null
	}
}
