package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/scenario"
)

// A create that answers with an error and no object may have made one all the same: an orphan.
// If a type's id is made of a fresh name, an earlier object shows what the orphan's id would be,
// and whatever has that id can only be this scenario's.

// A failedCreate is one that answered with an error and no object.
type failedCreate struct {
	entry   journal.Entry
	planned client.Object
}

// An idSample is the state of an object whose id holds the suffix of its fresh names.
type idSample struct {
	state  scenario.Value
	suffix scenario.Suffix
}

func (p *play) keepIDSample(created cty.Value) {
	if p.suffix.IsIn(idOf(created)) {
		p.engine.idSamples[p.resource.Name] = idSample{scenario.FromCty(created), p.suffix}
	}
}

// idFor returns the id that a planned object would get, if that follows from the sample.
func (s idSample) idFor(planned scenario.Value, suffix scenario.Suffix) (id string, known bool) {
	id, known = s.state.Fields["id"].Text, true
	var renamed [][2]string
	s.state.Walk(func(path scenario.Path, old scenario.Value) {
		now, _ := planned.At(path)
		switch {
		case old.Kind != scenario.String || now.Kind == scenario.Null || !strings.Contains(id, old.Text):
		case s.suffix.IsIn(old.Text):
			renamed = append(renamed, [2]string{old.Text, now.Text})
		case old.Text != "" && old.Text != now.Text:
			known = false // it may be in another namespace, say
		}
	})
	// One name may be a part of another.
	slices.SortFunc(renamed, func(a, b [2]string) int { return len(b[0]) - len(a[0]) })
	for _, pair := range renamed {
		id = strings.ReplaceAll(id, pair[0], pair[1])
	}
	return id, known && suffix.IsIn(id) && (suffix == s.suffix || !s.suffix.IsIn(id))
}

// removeOrphan deletes what the scenario's failed create has made, or reports that create if there is no telling.
func (p *play) removeOrphan(parent context.Context) error {
	if p.failedCreate == nil || p.engine.config.OnUnverified == nil {
		return nil
	}
	ctx, cancel := p.engine.cleanUpContext(parent)
	defer cancel()
	orphan, certain := p.findOrphan(ctx)
	if !certain {
		p.engine.config.OnUnverified(p.failedCreate.entry)
		return nil
	}
	if orphan.Value.IsNull() {
		return nil
	}
	p.entry = journal.Entry{Resource: p.resource.Name, Config: p.failedCreate.entry.Config}
	if err := p.store(orphan); err != nil {
		return p.recordError(ctx, err)
	}
	return p.cleanUp(parent, false)
}

func (p *play) findOrphan(ctx context.Context) (orphan client.Object, certain bool) {
	planned := cty.UnknownAsNull(p.failedCreate.planned.Value)
	id, known := p.engine.idSamples[p.resource.Name].idFor(scenario.FromCty(planned), p.suffix)
	// An object that the scenario has failed to delete may have the same id.
	if !known || p.outcome.LeftBehind || p.engine.Connect(ctx) != nil {
		return orphan, false
	}
	read := func(suffix scenario.Suffix) (client.Object, error) {
		attributes := planned.AsValueMap()
		attributes["id"] = cty.StringVal(id)
		stub := withStrings(cty.ObjectVal(attributes), func(text string) string { return p.suffix.ReplaceIn(text, suffix) })
		return p.engine.provider.Read(ctx, p.resource, client.Object{Value: stub, Private: p.failedCreate.planned.Private})
	}
	orphan, err := read(p.suffix)
	if err != nil || orphan.Value.IsNull() {
		return orphan, err == nil
	}
	// Some providers return the state that they are given, whatever exists.
	absent, err := read(scenario.NewSuffix())
	return orphan, err == nil && absent.Value.IsNull() && p.suffix.IsIn(idOf(orphan.Value))
}
