package settings

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// A Prerequisite is an object that is created once, for others to use.
type Prerequisite struct {
	Type, Name string
	// References lists what its configuration mentions.
	References []examples.Reference

	block *hcl.Block
}

// Address returns the name by which expressions refer to it.
func (p *Prerequisite) Address() string { return p.Type + "." + p.Name }

// MentionedIn reports whether any of the references is to p.
func (p *Prerequisite) MentionedIn(references []examples.Reference) bool {
	return slices.ContainsFunc(references, func(r examples.Reference) bool { return r.Address == p.Address() })
}

// order sorts the prerequisites so that each follows those that it mentions, and
// otherwise leaves them as they are written.
func (f *File) order() hcl.Diagnostics {
	remaining := f.Prerequisites
	for _, p := range remaining {
		p.References = f.evaluator.References(bodyOf(p.block))
	}
	f.Prerequisites = nil
	for len(remaining) > 0 {
		next := slices.IndexFunc(remaining, func(p *Prerequisite) bool {
			return !slices.ContainsFunc(remaining, func(other *Prerequisite) bool { return other.MentionedIn(p.References) })
		})
		if next < 0 {
			return errorAt(remaining[0].block.DefRange, "Prerequisites need each other",
				"%s can never be created, because its references lead in a circle. Remove one of them.", remaining[0].Address())
		}
		f.Prerequisites = append(f.Prerequisites, remaining[next])
		remaining = slices.Delete(remaining, next, next+1)
	}
	return nil
}

// References lists what the settings of a resource type mention.
func (f *File) References(resourceType string) []examples.Reference {
	r := f.resources[resourceType]
	if r == nil {
		return nil
	}
	references := f.evaluator.References(bodyOf(r.Block))
	for _, e := range slices.Concat(r.fixed, r.hints) {
		argument, _, _ := strings.Cut(e.name, ".")
		references = append(references, f.evaluator.ReferencesFrom(argument, e.value)...)
	}
	return references
}

// Needed returns, in the order of their creation, the prerequisites that
// references lead to, directly or through others.
func (f *File) Needed(references []examples.Reference) []*Prerequisite {
	var needed []*Prerequisite
	for _, p := range slices.Backward(f.Prerequisites) {
		if p.MentionedIn(references) {
			needed, references = append(needed, p), slices.Concat(references, p.References)
		}
	}
	slices.Reverse(needed)
	return needed
}

// Config evaluates a prerequisite, once those before it are in Objects. The
// error is examples.ErrNotCreated if it needs what one of them has yet to compute.
func (f *File) Config(p *Prerequisite, resource *schema.Resource) (scenario.Value, error) {
	config, err := f.evaluator.Config(bodyOf(p.block), resource.Object)
	if err != nil && !errors.Is(err, examples.ErrNotCreated) {
		err = f.format(errorFrom(err, p.block.DefRange, "Invalid prerequisite"))
	}
	return config, err
}
