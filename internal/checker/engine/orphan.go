package engine

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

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

// A sample is an object that was created without an error, with the suffix of its fresh names.
type sample struct {
	client.Object
	suffix scenario.Suffix
}

// Seen is what all engines have learned of one real target. The zero value is ready.
type Seen struct {
	// samples holds the latest sample of each type, and readsGone the types whose deleted objects have read as gone.
	samples, readsGone sync.Map
	mu                 sync.Mutex
	// Unverified lists the failed creates for whose object there was no way to look. Read it when no engine plays.
	Unverified []journal.Entry
}

func (s *Seen) addUnverified(entry journal.Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Unverified = append(s.Unverified, entry)
}

// sample returns the zero value if there is none.
func (p *play) sample() sample {
	latest, _ := p.engine.config.Seen.samples.LoadOrStore(p.resource.Name, sample{})
	return latest.(sample)
}

func (p *play) keepSample(created client.Object) {
	if seen := p.engine.config.Seen; seen != nil && (p.sample().suffix == "" || p.suffix.IsIn(idOf(created.Value))) {
		seen.samples.Store(p.resource.Name, sample{created, p.suffix})
	}
}

// idFor returns the id that a planned object would get, if that follows from the sample: each
// value that is a part of the sample's id gives way to the planned one.
func (s sample) idFor(planned scenario.Value, suffix scenario.Suffix) (id string, known bool) {
	state := scenario.FromCty(s.Value)
	sampleID := state.Fields["id"].Text
	changes, known := map[string]string{}, s.suffix.IsIn(sampleID)
	state.Walk(func(path scenario.Path, old scenario.Value) {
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
	if failed == nil || p.engine.config.Seen == nil {
		return nil
	}
	ctx, cancel := p.engine.cleanUpContext(parent)
	defer cancel()
	orphan, certain := p.findOrphan(ctx)
	if !certain {
		if !failed.crashed {
			p.engine.config.Seen.addUnverified(failed.entry)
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
	id, known := p.sample().idFor(scenario.FromCty(planned), p.suffix)
	// An object that the scenario has failed to delete may have the same id.
	if !known || p.outcome.LeftBehind || p.engine.Connect(ctx) != nil {
		return orphan, false
	}
	attributes := planned.AsValueMap()
	attributes["id"] = cty.StringVal(id)
	stub := client.Object{Value: cty.ObjectVal(attributes), Private: p.failedCreate.planned.Private}
	orphan, err := p.readAs(ctx, stub, p.suffix)
	if err != nil || orphan.Value.IsNull() {
		return orphan, err == nil
	}
	// Some providers return the state that they are given, whatever exists.
	absent, err := p.readAs(ctx, stub, scenario.NewSuffix())
	return orphan, err == nil && absent.Value.IsNull() && p.suffix.IsIn(idOf(orphan.Value))
}

// readAs reads an object as if its fresh names had another suffix. The answer has the play's own again.
func (p *play) readAs(ctx context.Context, object client.Object, other scenario.Suffix) (client.Object, error) {
	object.Value = withStrings(object.Value, func(text string) string { return p.suffix.ReplaceIn(text, other) })
	object, err := p.engine.provider.Read(ctx, p.resource, object)
	object.Value = withStrings(object.Value, func(text string) string { return other.ReplaceIn(text, p.suffix) })
	return object, err
}

// isPhantom reports whether a failed create has left only a state, as with a name that the server cannot take. The
// provider then fails to read it, though it reads an earlier object without an error, so the target is up.
func (p *play) isPhantom(ctx context.Context, entry journal.Entry) bool {
	if !entry.Tainted || p.engine.config.Seen == nil || p.sample().Value.IsNull() || p.engine.Connect(ctx) != nil {
		return false
	}
	if _, err := p.engine.provider.Read(ctx, p.resource, p.sample().Object); err != nil {
		return false
	}
	_, err := (&play{engine: p.engine, resource: p.resource, entry: entry}).refresh(ctx)
	return isProviderError(err)
}

// noteIfItStays reads an object that has just been deleted, since some providers keep one unless an argument says
// otherwise. It stays if it reads as before, and the same object under an unused name does not. A type whose deleted
// objects read as gone is not asked again.
func (p *play) noteIfItStays(ctx context.Context, deleted client.Object) error {
	seen := p.engine.config.Seen
	if seen == nil || p.suffix == "" {
		return nil
	}
	if _, known := seen.readsGone.Load(p.resource.Name); known {
		return nil
	}
	if after, err := p.readAs(ctx, deleted, p.suffix); err != nil || !after.Value.RawEquals(deleted.Value) {
		if err == nil && after.Value.IsNull() {
			seen.readsGone.Store(p.resource.Name, true)
		}
		return nil
	}
	unused, err := p.readAs(ctx, deleted, scenario.NewSuffix())
	if err != nil || unused.Value.RawEquals(deleted.Value) {
		return nil //nolint:nilerr // the provider's answer says nothing about what exists
	}
	config := p.config.literal.Masked(p.resource.Object).String()
	return p.engine.config.Journal.Record(&journal.Entry{Resource: p.resource.Name, Config: config, Stays: true})
}
