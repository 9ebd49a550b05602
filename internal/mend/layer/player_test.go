package layer_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/mend/layer"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/wire/plugin"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// A player plays scenarios on the mock, in the test's own process.
type player struct {
	t       *testing.T
	catalog *protocol.Catalog
	journal *journal.Journal

	played int
	acted  map[string]int
}

func newPlayer(t *testing.T) *player {
	call := protocol.NewCall(protocol.GetSchema, 6)
	if err := mock.New(nil).Handle(t.Context(), call); err != nil {
		t.Fatal(err)
	}
	p := &player{t: t, catalog: runtest.Must(protocol.DecodeCatalog(runtest.Must(call.Reply.Marshal()), 6)), acted: map[string]int{}}
	p.journal = runtest.Must(journal.Create(t.TempDir(), journal.Run{}))
	t.Cleanup(func() { p.journal.Close() })
	return p
}

// A lifecycle is what happened in one play.
type lifecycle struct {
	trace.Outcome
	// stopped is set if a mend ended a plan with an error.
	stopped bool
	// foreignPlan is set if an apply did not get the provider's own plan.
	foreignPlan bool
	mended      mend.Outcome
}

func (p *player) play(resource *schema.Resource, s scenario.Scenario, mends []mend.Mend) *lifecycle {
	played := new(lifecycle)
	provider := mock.New(mock.Memory{})
	handle := layer.New(layer.Options{
		Mends: mends, Schema: func(string) (*schema.Resource, error) { return resource, nil }, Report: played.mended.Add,
	}, provider.Handle)
	watched := func(ctx context.Context, call protocol.Call) error {
		err := handle(ctx, call)
		if call.Reply.Defines("diagnostics") {
			played.stopped = played.stopped || strings.Contains(fmt.Sprint(call.Reply.Errors()), "spelling alone")
			for _, warning := range call.Reply.Warnings() {
				if warning.Summary != mock.ForeignPlan {
					p.t.Errorf("%s\n%v\n%s", warning, s.Steps, mend.Format(mends))
				}
				played.foreignPlan = true
			}
		}
		return err
	}
	e := engine.New(engine.Config{Catalog: p.catalog, Journal: p.journal, CleanUpTime: time.Minute, Start: func(ctx context.Context) (engine.Provider, error) {
		connected := runtest.Must(client.New(ctx, client.Connection{Protocol: 6, Process: noProcess{}}, time.Minute, p.catalog))
		connected.Through(func(protocol.Handler) protocol.Handler { return watched })
		return connected, nil
	}})
	played.Outcome = runtest.Must(e.Play(p.t.Context(), engine.Request{Resource: resource, Scenario: s}))
	return played
}

type noProcess struct{}

func (noProcess) ExitsWithin(time.Duration) bool    { return false }
func (noProcess) Crash(string) *plugin.Crash        { return nil }
func (noProcess) Attachment(string) (string, error) { return "", errors.ErrUnsupported }
func (noProcess) Kill()                             {}
func (noProcess) Close()                            {}
