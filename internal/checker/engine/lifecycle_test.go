package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/plugin"
	"terraform.local/asplanned/internal/wire/schema"
)

// A spy notes each apply as "prior>planned" of one argument, and may answer in the provider's place.
type spy struct {
	Provider
	argument string
	applies  []string
	// failApply is asked with that note. An error of its own comes with the planned object, as from the legacy SDK.
	failApply func(note string) error
	failRead  error
	// misread, if set, is what a read gives for the argument.
	misread string
}

func spyOn(t *testing.T, argument string) (*Engine, *spy) {
	s := &spy{argument: argument, failApply: func(string) error { return nil }}
	e, _ := inProcess(t, false, func(p Provider) Provider {
		s.Provider = p
		return s
	})
	e.config.Redact = func(text string, _ []string) string { return text }
	return e, s
}

func (s *spy) Apply(
	ctx context.Context, r *schema.Resource, prior cty.Value, planned client.Object, config cty.Value, extra time.Duration,
) (client.Change, error) {
	note := values.Text(values.Attribute(prior, s.argument)) + ">" + values.Text(values.Attribute(planned.Value, s.argument))
	s.applies = append(s.applies, note)
	if err := s.failApply(note); err != nil && prior.IsNull() {
		return client.Change{Object: client.Object{Value: prior}}, err
	} else if err != nil {
		return client.Change{Object: planned}, err
	}
	return s.Provider.Apply(ctx, r, prior, planned, config, extra)
}

func (s *spy) Read(ctx context.Context, r *schema.Resource, current client.Object) (client.Object, error) {
	if s.failRead != nil {
		return client.Object{}, s.failRead
	}
	read, err := s.Provider.Read(ctx, r, current)
	if err == nil && s.misread != "" {
		attributes := read.Value.AsValueMap()
		attributes[s.argument] = cty.StringVal(s.misread)
		read.Value = cty.ObjectVal(attributes)
	}
	return read, err
}

func (s *spy) failOn(note string, err error) {
	s.failApply = func(other string) error {
		if other == note {
			return err
		}
		return nil
	}
}

func TestALifecycleBlockChangesWhatIsApplied(t *testing.T) {
	for _, c := range []struct {
		lifecycle     scenario.Lifecycle
		failing, want string
	}{
		{scenario.Lifecycle{}, "", ">a a> >b b>"},
		{scenario.Lifecycle{CreateBeforeDestroy: true}, "", ">a >b a> b>"},
		{scenario.Lifecycle{CreateBeforeDestroy: true}, ">b", ">a >b a>"},
		{scenario.Lifecycle{IgnoreChanges: []string{"zone"}}, "", ">a a>"},
	} {
		e, provider := spyOn(t, "zone")
		provider.failOn(c.failing, client.Reject("it exists"))
		s := setting("faulty_replaced_twin", "zone", "a", "b")
		s.Lifecycle = c.lifecycle
		outcome := mustPlay(t, e, s)
		if got := strings.Join(provider.applies, " "); got != c.want || verdict(outcome) != "" || len(e.config.Journal.Entries()) > 0 {
			t.Errorf("%+v: got %q and %q, want %q. The journal holds %+v", c.lifecycle, got, verdict(outcome), c.want, e.config.Journal.Entries())
		}
	}
}

func TestASecondObjectThatIsRefusedUnderCreateBeforeDestroyMakesNoError(t *testing.T) {
	for createFirst, want := range map[bool]contract.Severity{false: contract.Error, true: contract.Warning} {
		e, provider := spyOn(t, "zone")
		provider.misread = "moved" // so each plan replaces the object
		provider.failApply = func(note string) error {
			if note == ">a" && len(provider.applies) > 1 {
				return client.Reject("it exists")
			}
			return nil
		}
		s := setting("faulty_replaced_twin", "zone", "a")
		s.CreateBeforeDestroy = createFirst
		if v := mustPlay(t, e, s).Violations; len(v) != 1 || v[0].Rule != contract.Converge || v[0].Severity != want {
			t.Errorf("create_before_destroy = %t: want one %s, got %+v", createFirst, want, v)
		}
	}
}

func TestAFailedUpdateIsFollowedByAPlanAndByDeletesOfBothStates(t *testing.T) {
	e, provider := spyOn(t, "name")
	provider.failOn("a>b", client.Reject("not that name"))
	outcome := mustPlay(t, e, setting("faulty_uppercase_twin", "name", "a", "b"))
	var commands []string
	for _, event := range outcome.Events {
		commands = append(commands, fmt.Sprint(event.Command))
	}
	if got := strings.Join(slices.Concat(commands, provider.applies), " "); got != "apply plan apply plan destroy >a a>b b> a>" || outcome.LeftBehind {
		t.Errorf("got %q: %+v", got, outcome)
	}
}

func TestAFailedDeleteLeavesItsErrorInTheJournal(t *testing.T) {
	e, provider := spyOn(t, "name")
	provider.failOn("a>", client.Reject("it is in use"))
	mustPlay(t, e, setting("faulty_uppercase_twin", "name", "a"))
	if left := e.config.Journal.Deletable(); len(left) != 1 || left[0].DeleteError != "it is in use" {
		t.Errorf("the journal holds %+v", left)
	}
}

func TestOnlyACreateWhoseAnswerWasLostStaysInTheJournal(t *testing.T) {
	for err, want := range map[error]int{client.Reject("no"): 0, &client.TransportError{Reason: "the connection was lost"}: 1} {
		e, provider := spyOn(t, "name")
		provider.failOn(">a", err)
		if outcome := mustPlay(t, e, setting("faulty_uppercase_twin", "name", "a")); outcome.Rejection == nil || len(e.config.Journal.Entries()) != want {
			t.Errorf("%v: the journal holds %+v", err, e.config.Journal.Entries())
		}
	}
}

func TestARefreshThatFailsAfterASuccessfulApplyIsAViolation(t *testing.T) {
	e, provider := spyOn(t, "name")
	provider.failRead = client.Reject("Unexpected Identity Change")
	outcome := mustPlay(t, e, setting("faulty_uppercase_twin", "name", "a"))
	if verdict(outcome) != "error converge call-failed in plan" || outcome.LeftBehind {
		t.Errorf("got %+v", outcome)
	}
}

func TestEachPlayHasFreshNamesAndItsOutcomeThePlainOnes(t *testing.T) {
	e, provider := spyOn(t, "name")
	s := setting("faulty_uppercase", "name", "web")
	s.FreshNames = []scenario.Path{scenario.Path{}.Key("name")}
	mustPlay(t, e, s)
	m := mustPlay(t, e, s).Violations[0].Mismatches[0]
	first, second := provider.applies[0], provider.applies[2]
	if first == second || !strings.HasPrefix(first, ">webx") || values.Text(m.Want) != "web" || values.Text(m.Got) != "WEB" {
		t.Errorf("it applied %q, and reports %#v", provider.applies, m)
	}
}

func TestACrashInAFreshCreateForTheHistoryRuleIsKept(t *testing.T) {
	e, provider := spyOn(t, "name")
	provider.failOn(">b", &plugin.Crash{Call: "apply", Reason: "panic: nil"})
	s := setting("faulty_uppercase_twin", "name", "a", "b")
	s.History = true
	crashed := mustPlay(t, e, s).ExtraCrash
	if crashed == nil || verdict(crashed.Outcome) != "error crash call-failed in apply" || len(crashed.Scenario.Steps) != 1 {
		t.Errorf("got %+v", crashed)
	}
}

// identified gives its objects an identity of one version and, like the plugin framework, refuses to upgrade that.
type identified struct{ Provider }

func (identified) IdentityVersion(context.Context, *schema.Resource) (int64, bool, error) {
	return 1, true, nil
}

func (identified) UpgradeIdentity(context.Context, *schema.Resource, int64, []byte) ([]byte, error) {
	return nil, client.Reject("Unexpected Identity Upgrade Request")
}

func (i identified) Apply(
	ctx context.Context, r *schema.Resource, prior cty.Value, planned client.Object, config cty.Value, extra time.Duration,
) (client.Change, error) {
	change, err := i.Provider.Apply(ctx, r, prior, planned, config, extra)
	change.Identity = []byte{0x80} // an empty object
	return change, err
}

func TestAnIdentityOfTheSameVersionIsNotUpgraded(t *testing.T) {
	wrap := func(p Provider) Provider { return identified{p} }
	e, _ := inProcess(t, false, wrap)
	e.config.Old, _ = inProcess(t, true, wrap)
	e.config.Old.config.Journal = e.config.Journal
	s := setting("faulty_uppercase_twin", "name", "a")
	s.Upgrade = true
	if outcome := mustPlay(t, e, s); verdict(outcome) != "" || outcome.Accepted != 1 {
		t.Errorf("got %+v", outcome)
	}
}

func TestOnlyADurationThatIsNamedLikeAWaitExtendsACallsLimit(t *testing.T) {
	config := cty.ObjectVal(map[string]cty.Value{"ttl": cty.StringVal("24h"), "create_duration": cty.StringVal("3s")})
	if got := configuredWait(config); got != 3*time.Second {
		t.Errorf("got %s", got)
	}
}
