package manifest_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
)

// `make compare` runs many more.
func TestHistoriesKeepThePromise(t *testing.T) {
	t.Parallel()
	runHistories(t, 0, 100, drawnTiming)
}

func drawnTiming(seed int) rand.Source { return rand.NewPCG(uint64(seed), 1) }

// noTiming gives histories without version changes, further imports and races.
func noTiming(int) rand.Source { return highestDraw{} }

type highestDraw struct{}

func (highestDraw) Uint64() uint64 { return math.MaxUint64 }

var defineSamples sync.Once

// runHistories plays the histories of count seeds, several at a time, on the real API server.
func runHistories(t *testing.T, first, count int, timing func(seed int) rand.Source) {
	namespace := newNamespace(t)
	defineSamples.Do(func() { must(t, shared.Define(t.Context(), clitest.ReadFile(t, "testdata/samples.yaml"))) })
	shared.SetHook("respell", respell)
	var next, failed, plans, applies atomic.Int64
	var workers sync.WaitGroup
	for range 6 {
		proxy := shared.NewProxy()
		defer proxy.Close()
		direct, proxied := newDriver(t, shared.URL, nil), newDriver(t, proxy.URL, nil)
		workers.Go(func() {
			for seed := first + int(next.Add(1)) - 1; seed < first+count && failed.Load() < 5; seed = first + int(next.Add(1)) - 1 {
				h := &history{t: t, Rand: rand.New(rand.NewPCG(uint64(seed), 0)), driver: direct, proxied: proxied, proxy: proxy}
				h.timing = rand.New(timing(seed))
				h.play(namespace, fmt.Sprint("h", seed))
				plans.Add(h.emptyPlans)
				applies.Add(h.applies)
				if h.failure != "" {
					failed.Add(1)
					t.Errorf("seed %d: %s\n%s", seed, h.failure, strings.Join(h.log, "\n"))
				}
			}
		})
	}
	workers.Wait()
	if plans.Load() < int64(count) && count > 1 {
		t.Errorf("only %d empty plans were judged", plans.Load())
	}
	t.Logf("%d histories, with %d applies and %d empty plans judged", min(int(next.Load()), count), applies.Load(), plans.Load())
}

// A history is one resource's life among other writers.
type history struct {
	*rand.Rand
	// timing draws the version changes, imports and races.
	timing *rand.Rand
	subject
	t               *testing.T
	driver, proxied *driver
	proxy           *cluster.Proxy
	path, importID  string

	// bare has the object's name and labels, and nothing else.
	bare, manifest, applied, backup cluster.Object
	computedFields                  []string
	force                           bool
	state                           snapshot

	log                 []string
	failure             string
	emptyPlans, applies int64
}

func (h *history) note(format string, a ...any) { h.log = append(h.log, fmt.Sprintf(format, a...)) }

func (h *history) fail(format string, a ...any) {
	if h.failure == "" {
		h.failure = fmt.Sprintf(format, a...)
		h.note("FAILED with the server at %s", jsonOf(h.t, h.live()))
	}
}

func (h *history) play(namespace, name string) {
	h.subject, h.force = sampleSubject, h.IntN(5) > 0
	if h.IntN(4) == 0 {
		h.subject = secretSubject
	}
	h.collection = strings.Replace(h.collection, "NS", namespace, 1)
	h.path = h.collection + "/" + name
	h.importID = fmt.Sprintf("apiVersion=%s,kind=%s,namespace=%s,name=%s", h.apiVersion, h.kind, namespace, name)
	labels := cluster.Object{[]string{"hook", "plain", "plain"}[h.IntN(3)]: "respell"}
	h.bare = cluster.Object{"apiVersion": h.apiVersion, "kind": h.kind, "metadata": cluster.Object{"name": name, "namespace": namespace, "labels": labels}}
	if h.kind == sampleSubject.kind {
		h.bare["spec"] = cluster.Object{}
	}
	// A history keeps to a few fields, so that its events bear on each other.
	h.fields = h.someFields(3)
	h.manifest = h.changed(h.Rand, h.bare, 5)
	if h.IntN(4) == 0 {
		h.changeComputedFields()
	}
	h.create()
	events := []func(){
		h.edit, h.edit, h.writeOutside, h.writeOutside, h.writeOutside, h.writeOutside,
		h.remove, h.recreate, h.restore, h.killAfterWrite, h.failAfterWrite,
		h.changeComputedFields, h.changeComputedFields, h.adopt, h.refreshOnly,
	}
	for round := 0; round < 2 && h.failure == ""; round++ {
		for range 1 + h.IntN(3) {
			events[h.IntN(len(events))]()
		}
		switch h.timing.IntN(10) {
		case 0:
			h.changeVersion()
		case 1:
			h.importAgain()
		}
		h.converge()
	}
}

// create starts the history. Creates are judged where an event has deleted the object.
func (h *history) create() {
	h.note("create %s, computed_fields %v", jsonOf(h.t, h.manifest), h.computedFields)
	if said := h.applyMaybeLosingTheReply(h.driver.plan(h.state, h.config())); said.failure() != "" {
		h.fail("the create failed")
	}
	h.applied, h.backup = h.manifest, h.live()
}

func (h *history) config() cty.Value {
	return h.driver.config(h.manifest, cluster.Object{"computed_fields": h.computedFields, "field_manager": []any{cluster.Object{"force_conflicts": h.force}}})
}

// live returns the object, or nil.
func (h *history) live() cluster.Object {
	object, err := shared.Get(h.t.Context(), h.path)
	if status, ok := errors.AsType[*cluster.StatusError](err); err != nil && (!ok || status.Code != http.StatusNotFound) {
		h.t.Error(err)
	}
	return object
}

// converge plans and applies as a user would, and holds both to the promise.
func (h *history) converge() {
	config := h.config()
	p := h.driver.plan(h.state, config)
	h.state = p.prior
	h.note("plan %s, computed_fields %v, force %v\n  from %s\n%s",
		jsonOf(h.t, h.manifest), h.computedFields, h.force, jsonOf(h.t, cluster.At(plain(p.before), "manifest")), p.messages)
	if p.messages.failure() != "" {
		h.fail("the plan failed")
		return
	}
	if p.isEmpty() {
		h.expectTrue(h.live())
		return
	}
	// A create that was killed has left its object behind.
	if p.before.IsNull() && strings.Contains(p.messages.String(), "Object already exists") {
		h.note("import")
		h.state = h.driver.importByID(h.importID)
		h.converge()
		return
	}
	var seen, before cluster.Object
	if !p.before.IsNull() {
		seen = h.live()
		before = seen
	}
	overtaken := false
	overtake := func() {
		h.writeOutside()
		overtaken, before = true, h.live()
	}
	var said messages
	switch isUpdate := seen != nil; {
	case isUpdate && (h.IntN(8) == 0 || h.timing.IntN(8) == 0):
		overtake()
		said = h.applyMaybeLosingTheReply(p)
	case isUpdate && h.timing.IntN(6) == 0:
		said = h.applyRacedBy(p, overtake)
	default:
		said = h.applyMaybeLosingTheReply(p)
	}
	after := h.live()
	switch failure := said.failure(); {
	case failure == "Fields belong to another manager" && !h.force, failure == "Object changed since it was read" && overtaken,
		failure == "Change cannot be made in place" && h.serverRefusesManifest():
		if changed := differences(before, after); len(changed) > 0 {
			h.fail("the failed apply changed %v", changed)
		}
		return
	case failure != "":
		h.fail("the apply failed")
		return
	}
	h.applies++
	h.applied = h.manifest
	if h.backup == nil || h.IntN(3) == 0 {
		h.backup = after
	}
	if before != nil {
		// Under computed_fields, an edit is written whatever the server holds.
		if lost := outside(overwritten(seen, before, after, p), h.computedFields); len(lost) > 0 {
			h.fail("the apply overwrote %v, which changed after the plan; the server was at %s", lost, jsonOf(h.t, before))
		}
		if unplanned := outside(differences(before, after), append(shownBy(p), defaulted(before, after)...)); len(unplanned) > 0 {
			h.fail("the apply changed %v, which the plan did not show; the server was at %s", unplanned, jsonOf(h.t, before))
		}
	}
	switch next := h.driver.plan(h.state, config); {
	case next.isEmpty():
		h.expectTrue(after)
	case !overtaken || !strings.Contains(said.String(), "Later changes were left alone"):
		h.fail("the next plan is not empty, but starts from %s\n%s", jsonOf(h.t, plain(next.before)), next.messages)
	}
}

func (h *history) applyMaybeLosingTheReply(p proposal) (said messages) {
	d := h.driver
	if h.IntN(10) == 0 {
		h.note("a reply is lost")
		d = h.proxied
		h.proxy.Inject(1, cluster.Request.IsWrite, cluster.LoseReply)
		defer h.proxy.TakeRequests()
		defer h.proxy.Heal()
	}
	h.state, said = d.apply(p)
	h.note("apply\n%s", said)
	return said
}

// applyRacedBy lets an event happen between the apply's read and its first write.
func (h *history) applyRacedBy(p proposal, event func()) (said messages) {
	h.note("a race")
	h.proxy.Inject(1, cluster.Request.IsWrite, before(event))
	defer h.proxy.TakeRequests()
	defer h.proxy.Heal()
	h.state, said = h.proxied.apply(p)
	h.note("apply\n%s", said)
	return said
}

// forcedDryRun returns what the server would make of the manifest.
func (h *history) forcedDryRun() (cluster.Object, error) {
	return shared.Apply(h.t.Context(), h.path+"?fieldManager=Terraform&dryRun=All", jsonOf(h.t, asSent(h.manifest)))
}

// serverRefusesManifest reports whether no client could apply the manifest: the server turns a list
// that the apply empties into null if another manager has a share in it, and then rejects its own result.
func (h *history) serverRefusesManifest() bool {
	_, err := h.forcedDryRun()
	return isRefusedEmptying(err)
}

// expectTrue judges an empty plan: a forced dry run of the manifest must change nothing.
func (h *history) expectTrue(live cluster.Object) {
	h.emptyPlans++
	predicted, err := h.forcedDryRun()
	if isRefusedEmptying(err) && h.computedFields != nil {
		h.emptyPlans-- // it removes a computed field, and the server will not say what else
		return
	}
	if err != nil {
		h.fail("the oracle's dry run: %v", err)
	}
	if changed := outside(differences(live, predicted), h.computedFields); len(changed) > 0 {
		h.fail("the plan is empty, but an apply would change %v", changed)
	}
}

func (h *history) someFields(count int) map[string]func(*rand.Rand) any {
	var paths []string
	for path := range h.fields {
		paths = append(paths, path)
	}
	slices.Sort(paths)
	some := map[string]func(*rand.Rand) any{}
	for range count {
		path := paths[h.IntN(len(paths))]
		some[path] = h.fields[path]
	}
	return some
}
