package provider_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
)

func TestSeededHistoriesLoseNoRuleAndNoAction(t *testing.T) { playHistories(t, 10) }

// playHistories plays each seed on both resources. One runs alone with -run 'NAME/TYPE/^SEED$'.
func playHistories(t *testing.T, seeds uint64) {
	for _, kind := range []historyKind{lifecycleKind, scheduleKind} {
		t.Run(kind.typeName, func(t *testing.T) {
			for seed := range seeds {
				t.Run(fmt.Sprint(seed), func(t *testing.T) {
					options := awsmodel.Options{Alternate: rand.New(rand.NewPCG(seed, 1))}
					awstest.Simulate(t, kind.typeName, options, func(t *testing.T, terraform *awstest.Simulator, model *awsmodel.Model) {
						h := &history{historyKind: kind, t: t, terraform: terraform, model: model, random: rand.New(rand.NewPCG(seed, 2))}
						h.play()
					})
				})
			}
		})
	}
}

// A historyKind is a resource type, with several configurations of one object.
type historyKind struct {
	typeName string
	variants []historyVariant
	// served returns what the model holds, in the form of historyVariant.served.
	served      func(*awsmodel.Model) string
	put, delete string
}

type historyVariant struct{ json, served string }

// Some variants are others less a field, so a stale read looks like a store that drops it.
var lifecycleKind = historyKind{
	typeName: "aws_s3_bucket_lifecycle_configuration", put: awsmodel.PutLifecycle, delete: awsmodel.DeleteLifecycle,
	variants: []historyVariant{
		lifecycleVariant("", 30, false), lifecycleVariant("logs/", 30, false), lifecycleVariant("logs/", 30, true), lifecycleVariant("logs/", 60, false),
	},
	served: func(m *awsmodel.Model) string {
		return strings.Join(slices.DeleteFunc(m.Rules("bucket"), isForeign), "")
	},
}

func lifecycleVariant(prefix string, days int, aborts bool) historyVariant {
	var prefixXML, abortJSON, abortXML string
	if prefix != "" {
		prefixXML = "<Prefix>" + prefix + "</Prefix>"
	}
	if aborts {
		abortJSON = `{"days_after_initiation": 7}`
		abortXML = "<AbortIncompleteMultipartUpload><DaysAfterInitiation>7</DaysAfterInitiation></AbortIncompleteMultipartUpload>"
	}
	return historyVariant{
		json: fmt.Sprintf(`{"bucket": "bucket", "rule": [{"id": "r", "status": "Enabled", "filter": [{"prefix": %q, "and": [], "tag": []}],
			"expiration": [{"days": %d}], "abort_incomplete_multipart_upload": [%s],
			"transition": [], "noncurrent_version_expiration": [], "noncurrent_version_transition": []}]}`, prefix, days, abortJSON),
		served: fmt.Sprintf("<ID>r</ID><Filter>%s</Filter><Status>Enabled</Status><Expiration><Days>%d</Days></Expiration>%s", prefixXML, days, abortXML),
	}
}

func isForeign(rule string) bool { return strings.HasPrefix(rule, "<ID>foreign") }

var scheduleKind = historyKind{
	typeName: "aws_autoscaling_schedule", put: awsmodel.PutAction, delete: awsmodel.DeleteAction,
	variants: []historyVariant{scheduleVariant("0 10 * * *", 2), scheduleVariant("0 10 * * *", 5), scheduleVariant("0 8 * * *", 2)},
	served: func(m *awsmodel.Model) string {
		if action, ok := m.Action("group", "action"); ok {
			return fmt.Sprint(action.Recurrence, *action.MinSize)
		}
		return ""
	},
}

func scheduleVariant(recurrence string, size int) historyVariant {
	return historyVariant{
		json:   fmt.Sprintf(`{"autoscaling_group_name": "group", "scheduled_action_name": "action", "recurrence": %q, "min_size": %d}`, recurrence, size),
		served: fmt.Sprint(recurrence, size),
	}
}

// A history is a user who changes, renames, replaces and duplicates one resource,
// on a server whose reads alternate and whose replies get lost.
type history struct {
	historyKind
	t         *testing.T
	terraform *awstest.Simulator
	model     *awsmodel.Model
	random    *rand.Rand

	// The configured resource. address is "" while there is none.
	address, alias string
	variant        historyVariant
	// names counts the names given out. failed is set if the last run ended in an error.
	names  int
	failed bool
}

// A historyStep is one plan and its apply.
type historyStep struct {
	name string
	// twin is the address of a second resource for the object, and twinAlias its alias.
	twin, twinAlias      string
	replace, createFirst bool
	// slow lets calls start a minute apart, as under -parallelism=1 or behind a dependency.
	slow bool
	// mayFail is set if an error is a right result even without a fault.
	mayFail bool
	// undisturbed is for a step with no lost reply and no rule of somebody else's.
	undisturbed bool
}

func (h *history) chance(percent int) bool { return h.random.IntN(100) < percent }

func (h *history) newName() string {
	h.names++
	return fmt.Sprint("name", h.names)
}

func (h *history) play() {
	for range 6 {
		h.run(h.edit())
		if h.chance(30) {
			time.Sleep(time.Duration(h.random.IntN(60)) * time.Second)
		}
	}
	time.Sleep(awsmodel.StaleWindow + time.Second)
	h.run(historyStep{name: "settle", mayFail: h.failed, undisturbed: true})
	if !h.failed {
		if next := h.terraform.Plan(h.config(historyStep{})); len(next.Errors)+len(next.Changes) > 0 {
			h.t.Fatalf("the last plan is not empty: %+v %v", next.Changes, next.Errors)
		}
	}
}

// edit changes the configuration.
func (h *history) edit() historyStep {
	before := h.variant
	if h.address == "" || h.chance(50) {
		h.variant = h.variants[h.random.IntN(len(h.variants))]
	}
	// After an error, the state may hold an earlier name with earlier content.
	differs := h.variant != before || h.failed
	slow, someAlias := h.chance(40), h.alias
	if h.chance(50) {
		someAlias = h.newName()
	}
	switch choice := h.random.IntN(10); {
	case h.address == "":
		h.address = h.newName()
		return historyStep{name: "create", mayFail: h.failed}
	case choice == 0:
		h.address = h.newName()
		return historyStep{name: "rename", slow: slow, mayFail: differs}
	case choice < 3:
		h.address, h.alias = h.newName(), h.newName()
		return historyStep{name: "rename to another alias", slow: slow, mayFail: h.failed || (differs && slow)}
	case choice == 3:
		return historyStep{name: "replace", replace: true, mayFail: h.failed}
	case choice == 4:
		return historyStep{name: "replace, creating first", replace: true, createFirst: true, mayFail: differs}
	case choice == 5:
		return historyStep{name: "add a second resource", twin: h.newName(), twinAlias: someAlias, slow: slow, mayFail: true}
	case choice == 6 && !h.failed:
		h.terraform.State[h.newName()] = awstest.Instance{Alias: someAlias, Value: h.terraform.State[h.address].Value}
		return historyStep{name: "remove one of two adopted resources", mayFail: true}
	case choice == 7:
		h.address = ""
		return historyStep{name: "destroy", mayFail: h.failed}
	}
	return historyStep{name: "update", mayFail: h.failed}
}

func (h *history) config(step historyStep) map[string]awstest.Resource {
	config := map[string]awstest.Resource{}
	for address, alias := range map[string]string{h.address: h.alias, step.twin: step.twinAlias} {
		if address != "" {
			config[address] = awstest.Resource{Alias: alias, JSON: h.variant.json, Replace: step.replace, CreateFirst: step.createFirst}
		}
	}
	return config
}

func (h *history) run(step historyStep) {
	h.model.ClearFaults()
	spread := 6 * time.Second
	if step.slow {
		spread = time.Minute
	}
	h.terraform.Delay = func() time.Duration { return time.Duration(h.random.Int64N(int64(spread))) }
	h.terraform.SavesPlans = h.chance(50)
	if h.chance(30) {
		h.model.Inject(awsmodel.Fault{Operation: awsmodel.DescribeActions, After: h.random.IntN(3), Times: 1, Empty: true})
	}
	servedBefore := h.served(h.model)
	run := h.terraform.Plan(h.config(step))
	var lostForGood bool
	if len(run.Errors) > 0 {
		h.removeOrphans()
	} else {
		lostForGood = h.disturb(step)
		foreign := slices.DeleteFunc(h.model.Rules("bucket"), func(rule string) bool { return !isForeign(rule) })
		planWarnings := slices.Clone(run.Warnings)
		run.Apply()
		step.mayFail = step.mayFail || len(foreign) > 0
		h.checkForeignRules(step, run, planWarnings, foreign)
	}
	h.t.Logf("%s: the state has %v after the errors %q", step.name, slices.Sorted(maps.Keys(h.terraform.State)), run.Errors)
	h.failed = len(run.Errors) > 0
	want, served := h.variant.served, h.served(h.model)
	if h.address == "" {
		want = ""
	}
	switch {
	case !h.failed && served != want:
		h.t.Fatalf("lost: %s succeeded, but the server has %q, not %q", step.name, served, want)
	case !h.failed && step.twin != "":
		h.t.Fatal("two resources for one object were accepted")
	case h.failed && !lostForGood && want != "" && servedBefore != "" && served == "":
		h.t.Fatalf("lost: %s failed, and deleted the object", step.name)
	case h.failed && !lostForGood && !step.mayFail:
		h.t.Fatalf("refused: %s failed with no cause", step.name)
	case strings.Contains(fmt.Sprint(run.Warnings, run.Errors), "store dropped"):
		h.t.Fatalf("refused: a stale read was taken for a dropped field: %q", run.Warnings)
	}
}

// disturb acts between a plan and its apply. It reports whether replies get lost
// beyond the SDK's retries.
func (h *history) disturb(step historyStep) (lostForGood bool) {
	if step.undisturbed {
		return false
	}
	if h.typeName == lifecycleKind.typeName && h.chance(12) {
		action := "<Expiration><Days>9</Days></Expiration>"
		if h.chance(50) { // alone, this one looks like a store's default
			action = "<AbortIncompleteMultipartUpload><DaysAfterInitiation>9</DaysAfterInitiation></AbortIncompleteMultipartUpload>"
		}
		rule := fmt.Sprintf("<ID>foreign-%s-</ID><Filter></Filter><Status>Enabled</Status>%s", h.newName(), action)
		h.setRules(append(h.model.Rules("bucket"), rule))
	}
	if !h.chance(35) {
		return false
	}
	lost := awsmodel.Fault{Operation: h.put, Times: 1 + h.random.IntN(2), Status: 504, Code: "GatewayTimeout", TakesEffect: true}
	if h.chance(50) {
		lost.Operation = h.delete
	}
	h.model.Inject(lost)
	return lost.Times > 1
}

// checkForeignRules requires that a rule of somebody else's goes only if the plan showed it.
func (h *history) checkForeignRules(step historyStep, run *awstest.Run, planWarnings, before []string) {
	for _, rule := range before {
		id, _, _ := strings.Cut(strings.TrimPrefix(rule, "<ID>"), "<")
		if !slices.Contains(h.model.Rules("bucket"), rule) && !strings.Contains(fmt.Sprint(run.Prior, planWarnings), id) {
			h.t.Fatalf("lost: %s deleted the rule %s, which its plan did not show", step.name, id)
		}
	}
	if len(before) > 0 && len(h.terraform.State) == 0 { // it would block every create
		h.setRules(nil)
	}
}

func (h *history) setRules(rules []string) {
	if err := h.model.SetRules("bucket", rules...); err != nil {
		h.t.Fatal(err)
	}
}

// removeOrphans follows the advice of a plan that fails over two resources.
func (h *history) removeOrphans() {
	for _, address := range slices.Sorted(maps.Keys(h.terraform.State)) {
		if address != h.address && len(h.terraform.State) > 1 {
			delete(h.terraform.State, address)
		}
	}
}
