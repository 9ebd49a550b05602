package generate

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// counts says how often the provider accepted and rejected something.
type counts struct{ accepted, rejected float64 }

// acceptance estimates the chance of being accepted. It never reaches zero, since a
// rejection may have been another edit's fault.
func (t counts) acceptance() float64 {
	chance := (t.accepted + 0.3) / (t.accepted + 0.3 + t.rejected)
	return max(chance*chance, leastAcceptance)
}

const leastAcceptance = 0.0005

// A candidate is one value for a place, with what is known of its chances.
type candidate struct {
	value scenario.Value
	// prior is how likely the value seemed when it was added.
	prior float64
	// offered is set if a description or an error message has named it.
	offered bool
	// excluded is set if an error has listed the allowed values without it.
	excluded bool
	counts
	// group is shared by the values that were added together, which tend to be accepted
	// or rejected together. It avoids trying every plain word on a timestamp.
	group *counts
}

// The priors.
const (
	priorAwkward = 0.4
	priorPlain   = 1.0
	priorHinted  = 3.0
	// priorFromError is for what the provider itself has asked for in an error.
	priorFromError = 6.0
)

// A pool holds the primitives to choose from at one schema path.
type pool struct {
	kind       scenario.Kind
	candidates []*candidate
	// samplesOnly is set for values that point at a file, a host or a port. Such a pool takes
	// no values from descriptions or messages.
	samplesOnly bool
	// maySleep is set if the provider may sleep for as long as the value says.
	maySleep bool
}

const (
	largestPool = 96
	// modestSize bounds the numbers that are taken from descriptions or messages.
	modestSize = 4096
)

// acceptance judges a value that has never been accepted by its group too. A hinted
// group, such as the names of algorithms, often has few members that fit.
func (c *candidate) acceptance() float64 {
	own, group := c.counts.acceptance(), c.group.acceptance()
	switch {
	case c.accepted > 0:
		return own
	case c.excluded:
		return leastAcceptance
	case c.prior >= priorHinted:
		return min(own, math.Sqrt(group))
	default:
		return min(own, group)
	}
}

func (p *pool) add(prior float64, values ...scenario.Value) {
	group := &counts{}
	for _, value := range values {
		if known := p.find(value); known != nil {
			known.prior = max(known.prior, prior)
		} else if len(p.candidates) < largestPool {
			p.candidates = append(p.candidates, &candidate{value: value, prior: prior, group: group})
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
	if f == durations && p.maySleep {
		f = shortDurations
	}
	p.add(prior, texts(f.samples()...)...)
}

// addFromText takes values from a description or an error message. ignore reports words
// that are not values, such as the names of attributes. A description may mention a format in
// passing, so its samples count for less than those of a format that an error asks for.
func (p *pool) addFromText(prior float64, text string, ignore func(string) bool) {
	switch {
	case p.kind == scenario.Number && !p.maySleep && !p.samplesOnly:
		for _, number := range extractNumbers(text, modestSize) {
			if !ignore(number) {
				p.add(prior, scenario.Num(number))
			}
		}
	case p.kind == scenario.String && !p.samplesOnly:
		for _, f := range formats {
			if matches(f.text, text) {
				p.addFormat(max(priorPlain, prior-priorHinted), f)
			}
		}
		if prior == priorFromError {
			text = offeredPart(text)
		}
		for _, s := range extractStrings(text) {
			if !slices.ContainsFunc(strings.Split(s, ","), ignore) && (!p.maySleep || !durations.value.MatchString(s)) {
				p.add(prior, scenario.Text(s))
				if added := p.find(scenario.Text(s)); added != nil {
					added.offered = true
				}
			}
		}
	}
}

// restrictTo takes a list of allowed values. It is no guess, so it holds for any pool.
func (p *pool) restrictTo(allowed []string) {
	if p.kind != scenario.String || len(allowed) == 0 {
		return
	}
	p.add(priorFromError, texts(allowed...)...)
	for _, c := range p.candidates {
		c.offered = slices.Contains(allowed, c.value.Text)
		c.excluded = !c.offered
	}
}

// addExample adds an example's value, and further values of its format.
func (p *pool) addExample(example scenario.Value) {
	p.add(priorHinted, example)
	switch {
	case example.Secret:
	case p.kind == scenario.Number:
		if n, err := strconv.Atoi(example.Text); err == nil && !p.samplesOnly {
			p.add(priorHinted, numbers(strconv.Itoa(n+1), strconv.Itoa(n-1))...)
		}
	case p.kind == scenario.String:
		i := slices.IndexFunc(formats, func(f *format) bool { return matches(f.value, example.Text) })
		if i >= 0 {
			p.addFormat(priorHinted, formats[i])
		} else if !p.samplesOnly {
			p.add(priorHinted, texts(lookalikes(example.Text)...)...)
		}
	}
}

// lookalikes returns other strings of an example's form: a plain one and, if the pool's own awkward strings lack
// that form, awkward ones. For a host's name they stay at or below it, so they lead to nobody else's machine.
func lookalikes(example string) []string {
	stem := strings.TrimRight(example, "./:-_")
	switch end := example[len(stem):]; {
	case hostName.MatchString(example):
		return []string{"a." + example, "bücher." + example, strings.ToUpper(example)}
	case pointsOutside(example):
		return nil
	case end == "":
		return []string{example + "2"}
	default:
		return []string{stem + "2" + end, stem + "é" + end, strings.ToUpper(example)}
	}
}

// newPool infers what a schema path takes from its name and its description.
func newPool(resource *schema.Resource, path scenario.Path, kind scenario.Kind) *pool {
	schemaPath, shape := path.SchemaPath(resource.Object), path.Shape(resource.Object)
	spaced := strings.NewReplacer("_", " ", ".", " ")
	name := spaced.Replace(schemaPath[strings.LastIndex(schemaPath, ".")+1:])
	description := shape.Field.Description
	p := &pool{kind: kind, maySleep: sleepWord.MatchString(spaced.Replace(resource.Name+" "+schemaPath) + " " + description)}
	switch {
	case kind == scenario.Bool:
		p.add(priorPlain, booleans...)
	case kind == scenario.Number && p.maySleep:
		p.add(priorPlain, numbers("0", "1", "-1")...)
	case kind == scenario.Number && strings.HasSuffix(" "+name, " port"):
		p.add(priorPlain, numbers("1", "2", "0", "65535")...)
		p.samplesOnly = true
	case kind == scenario.Number:
		p.add(priorPlain, plainNumbers...)
		p.add(priorPlain, scenario.Num("0"))
		p.add(priorPlain, scenario.Num("-1"))
		p.add(priorAwkward, largerNumbers...)
		p.add(priorAwkward, fractions...)
	case strings.HasPrefix(schemaPath, "timeouts."):
		p.add(priorPlain, longTimeouts...)
		p.samplesOnly = true
	default:
		for _, f := range formats {
			if matches(f.name, name) {
				p.addFormat(priorHinted, f)
				p.samplesOnly = p.samplesOnly || f.samplesOnly
			}
		}
		noFormat := len(p.candidates) == 0
		if !p.samplesOnly {
			p.add(priorAwkward, slices.Concat(plainStrings, awkwardStrings)...)
		}
		if noFormat {
			p.add(priorPlain, plainStrings...)
		}
		p.add(priorPlain, scenario.Text(""))
	}
	p.addFromText(priorHinted, description, func(word string) bool { return isArgumentNear(resource, path, word) })
	return p
}

// isArgumentNear reports whether a word names an attribute of an object that a place is in.
func isArgumentNear(resource *schema.Resource, path scenario.Path, word string) bool {
	for length := range path {
		if object := path[:length].Shape(resource.Object).Object; object != nil && object.Field(word) != nil {
			return true
		}
	}
	return false
}

// takesHugeNumbers reports whether an attribute's name shows that it is not a size.
func takesHugeNumbers(schemaPath string) bool {
	return noSizeName.MatchString(strings.ReplaceAll(schemaPath, "_", " "))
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
