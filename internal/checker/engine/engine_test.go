package engine

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/testbed/clienttest"
	"terraform.local/asplanned/internal/testbed/faulty"
	"terraform.local/asplanned/internal/wire/schema"
)

// inProcess returns an engine on the faulty provider, and a count of its starts. wrap
// may put something between the two.
func inProcess(t *testing.T, repaired bool, wrap func(Provider) Provider) (e *Engine, starts *int) {
	connect := func() *client.Provider {
		return clienttest.Connect6(t, func() tfprotov6.ProviderServer { return faulty.NewServer(repaired) })
	}
	j, err := journal.Create(t.TempDir(), journal.Run{})
	if err != nil {
		t.Fatal(err)
	}
	starts = new(int)
	e = New(Config{Catalog: connect().Catalog, Journal: j, CleanUpTime: time.Minute, Start: func(ctx context.Context) (Provider, error) {
		*starts++
		provider := connect()
		err := provider.Configure(ctx, provider.Catalog.Provider.Empty())
		if wrap != nil {
			return wrap(provider), err
		}
		return provider, err
	}})
	t.Cleanup(func() {
		e.Close()
		j.Close()
	})
	return e, starts
}

// setting returns a scenario that gives one argument each value in turn. A value that
// starts with ? is unknown until apply.
func setting(resource, argument string, texts ...string) scenario.Scenario {
	var configs []scenario.Value
	for _, text := range texts {
		v := scenario.Text(strings.TrimPrefix(text, "?"))
		v.Unknown = v.Text != text
		configs = append(configs, scenario.Object(map[string]scenario.Value{argument: v}))
	}
	return scenario.Applying(resource, configs...)
}

func mustPlay(t *testing.T, e *Engine, s scenario.Scenario) trace.Outcome {
	t.Helper()
	resource, err := e.config.Catalog.Resource(s.Resource)
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := e.Play(t.Context(), Request{Resource: resource, Scenario: s})
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func verdict(outcome trace.Outcome) string {
	var parts []string
	for _, v := range outcome.Violations {
		parts = append(parts, fmt.Sprint(v.Severity, " ", v.Rule, " ", v.Kind, " in ", outcome.Events[v.Event].Command))
	}
	return strings.Join(parts, ", ")
}

func TestEachFaultIsFoundAndItsTwinPasses(t *testing.T) {
	e, _ := inProcess(t, false, nil)
	e.config.Old, _ = inProcess(t, true, nil)
	e.config.Old.config.Journal = e.config.Journal
	with := func(s scenario.Scenario, change func(*scenario.Scenario)) scenario.Scenario {
		change(&s)
		return s
	}
	history, importing := func(s *scenario.Scenario) { s.History = true }, func(s *scenario.Scenario) { s.Import = true }
	upgrade := func(s *scenario.Scenario) { s.Upgrade = true }
	for want, s := range map[string]scenario.Scenario{
		"error crash call-failed in apply":                                                          setting("faulty_negative", "size", "-1"),
		"error plan-valid changed-spacing in apply":                                                 setting("faulty_trimmed", "name", " a "),
		"error final-plan changed in apply":                                                         setting("faulty_doubled", "value", "?2"),
		"error final-plan wrong-action in apply":                                                    setting("faulty_replaced", "zone", "a", "?b"),
		"error apply-result changed-case in apply":                                                  setting("faulty_uppercase", "name", "a"),
		"error apply-result unknown-after-apply in apply":                                           setting("faulty_unset", "name", "a", "b"),
		"warning apply-result appeared in apply":                                                    setting("faulty_legacy", "name", "a"),
		"error recovery call-failed in plan":                                                        setting("faulty_wedged", "slow", "true"),
		"warning apply-result changed in apply, warning apply-result stale-for-dependents in apply": setting("faulty_lagging", "name", "a", "b"),
		"error converge changed in plan":                                                            setting("faulty_drifting", "interval", "1h"),
		"warning history stale-computed-value in plan":                                              with(setting("faulty_stale", "name", "a", "b"), history),
		"warning import wrong-action in import":                                                     with(setting("faulty_partial", "zone", "a"), importing),
		"error upgrade plans-replace in plan":                                                       with(setting("faulty_defaulted", "name", "a"), upgrade),
		"error upgrade call-failed in plan":                                                         with(setting("faulty_renamed", "name", "a"), upgrade),
	} {
		if outcome := mustPlay(t, e, s); verdict(outcome) != want {
			t.Errorf("%s: got %q (%+v), want %q", s.Resource, verdict(outcome), outcome.Rejection, want)
		}
		s.Resource += "_twin"
		if outcome := mustPlay(t, e, s); verdict(outcome) != "" || !outcome.Planned {
			t.Errorf("%s: got %q (%+v)", s.Resource, verdict(outcome), outcome.Rejection)
		}
	}
	if left := e.config.Journal.Entries(); len(left) != 1 || left[0].Resource != "faulty_negative" || left[0].Deletable() {
		t.Errorf("only the create that crashed should be left in the journal: %+v", left)
	}
}

func TestALifecycleIsTracedAsTheCommandsThatAUserWouldRun(t *testing.T) {
	e, starts := inProcess(t, false, nil)
	outcome := mustPlay(t, e, setting("faulty_replaced_twin", "zone", "a", "b"))
	var got []string
	for _, event := range outcome.Events {
		got = append(got, fmt.Sprint(event.Command, " ", event.Action))
	}
	const want = "apply create, plan no-op, apply replace, plan no-op, destroy delete"
	if strings.Join(got, ", ") != want || !outcome.Lifecycle || *starts != 1 {
		t.Errorf("got %q in %d processes: %+v", got, *starts, outcome)
	}
}

func TestWithoutAJournalNothingIsApplied(t *testing.T) {
	e, _ := inProcess(t, false, func(p Provider) Provider { return failingApply{p, func(client.Object) bool { return true }} })
	e.config.Journal = nil
	outcome := mustPlay(t, e, setting("faulty_doubled", "value", "?2"))
	if verdict(outcome) != "error final-plan changed in plan" || !outcome.Violations[0].InvisibleToCLI {
		t.Errorf("got %+v", outcome)
	}
	if outcome := mustPlay(t, e, setting("faulty_uppercase", "name", "a")); outcome.Accepted != 1 || outcome.Rejection != nil {
		t.Errorf("got %+v", outcome)
	}
}

// failingApply rejects some applies.
type failingApply struct {
	Provider
	fails func(planned client.Object) bool
}

func (f failingApply) Apply(
	ctx context.Context, r *schema.Resource, prior cty.Value, planned client.Object, config cty.Value, extra time.Duration,
) (client.Change, error) {
	if f.fails(planned) {
		return client.Change{Object: client.Object{Value: prior}}, client.Reject("it is locked")
	}
	return f.Provider.Apply(ctx, r, prior, planned, config, extra)
}

func TestAnObjectThatCannotBeDeletedStaysInTheJournalUntilItCan(t *testing.T) {
	locked := true
	e, _ := inProcess(t, false, func(p Provider) Provider {
		return failingApply{p, func(planned client.Object) bool { return locked && planned.Value.IsNull() }}
	})
	outcome := mustPlay(t, e, setting("faulty_uppercase_twin", "name", "a"))
	left := e.config.Journal.Deletable()
	if !outcome.LeftBehind || len(left) != 1 {
		t.Fatalf("got %+v, and the journal holds %+v", outcome, left)
	}
	locked = false
	resource, err := e.config.Catalog.Resource(left[0].Resource)
	if err == nil {
		err = e.Delete(t.Context(), resource, left[0])
	}
	left = e.config.Journal.Entries()
	if err != nil || len(left) > 0 {
		t.Errorf("got %v, and the journal holds %+v", err, left)
	}
}

// counted claims to have served a number of calls.
type counted struct {
	Provider
	calls *int
}

func (c counted) Calls() int { return *c.calls }

func TestAProviderIsRestartedBetweenScenariosAfterManyCalls(t *testing.T) {
	calls := callsPerProcess - 1
	e, starts := inProcess(t, false, func(p Provider) Provider { return counted{p, &calls} })
	s := setting("faulty_uppercase_twin", "name", "a", "b")
	mustPlay(t, e, s)
	mustPlay(t, e, s)
	if *starts != 1 {
		t.Fatalf("below the limit, there were %d processes", *starts)
	}
	calls++
	mustPlay(t, e, s)
	if *starts != 2 {
		t.Errorf("at the limit, there were %d processes", *starts)
	}
}

func TestTheNewVersionIsRestartedOnceTheOldOneHasDeletedItsObject(t *testing.T) {
	for resource, want := range map[string]int{"faulty_defaulted": 2, "faulty_defaulted_twin": 1} {
		e, starts := inProcess(t, false, nil)
		e.config.Old, _ = inProcess(t, true, nil)
		e.config.Old.config.Journal = e.config.Journal
		upgrade := setting(resource, "name", "a")
		upgrade.Upgrade = true
		mustPlay(t, e, upgrade)
		mustPlay(t, e, setting(resource, "name", "a"))
		if *starts != want {
			t.Errorf("%s: the two scenarios had %d processes, want %d", resource, *starts, want)
		}
	}
}
