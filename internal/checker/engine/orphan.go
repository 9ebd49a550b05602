package engine

import (
	"context"
	"maps"
	"regexp"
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

// A failedCreate is one that answered with an error and no object, or that crashed the provider.
type failedCreate struct {
	crashed bool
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

// idFor returns the id that a planned object would get, if that follows from the sample: each
// value that is a part of the sample's id gives way to the planned one.
func (s idSample) idFor(planned scenario.Value, suffix scenario.Suffix) (id string, known bool) {
	sampleID := s.state.Fields["id"].Text
	changes, known := map[string]string{}, true
	s.state.Walk(func(path scenario.Path, old scenario.Value) {
		now, _ := planned.At(path)
		if old.Kind != scenario.String || old.Text == "" || now.Kind == scenario.Null || !strings.Contains(sampleID, old.Text) {
			return
		}
		if other, met := changes[old.Text]; met && other != now.Text {
			known = false // either argument could be the one in the id
		}
		changes[old.Text] = now.Text
	})
	var parts []string
	// One value may be a part of another.
	for _, old := range slices.SortedFunc(maps.Keys(changes), func(a, b string) int { return len(b) - len(a) }) {
		parts = append(parts, regexp.QuoteMeta(old))
	}
	pattern, err := regexp.Compile(`\b(` + strings.Join(parts, "|") + `)\b`)
	if err != nil || len(parts) == 0 {
		return "", false
	}
	id = pattern.ReplaceAllStringFunc(sampleID, func(old string) string { return changes[old] })
	return id, known && suffix.IsIn(id) && (suffix == s.suffix || !s.suffix.IsIn(id))
}

// removeOrphan deletes what the scenario's failed create has made. If there is no telling, a
// create that crashed stays in the journal, and another is reported.
func (p *play) removeOrphan(parent context.Context) error {
	failed := p.failedCreate
	if failed == nil || p.engine.config.OnUnverified == nil {
		return nil
	}
	ctx, cancel := p.engine.cleanUpContext(parent)
	defer cancel()
	orphan, certain := p.findOrphan(ctx)
	if !certain {
		if !failed.crashed {
			p.engine.config.OnUnverified(failed.entry)
		}
		return nil
	}
	p.entry = failed.entry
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
