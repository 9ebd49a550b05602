package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

func TestEachFaultIsNamedAndItsHealthyTwinIsNot(t *testing.T) {
	for _, c := range []struct{ resourceType, before, atPlan, atApply, want string }{
		{"mock_thing", ``, ``, `name = "a", size = 100`, "apply-result value-not-kept size"},
		{"mock_thing", ``, ``, `name = "a", zones = ["a", "c", "b"]`, "apply-result respelt zones[1] zones[2]"},
		{"mock_thing", `name = "a", size = 1`, ``, `name = "a", size = 2`, "apply-result stale-computed etag"},
		{"mock_respelt", ``, ``, `member = [{name = "A", weight = 1, serial = null}, {name = "b", weight = 2, serial = null}]`,
			"apply-result respelt member[*].name"},
		{"mock_respelt", ``, ``, `tags = {team = "A"}, manifest = {spec = {name = "B"}}`, `apply-result respelt manifest.spec.name tags["team"]`},
		{"mock_server_adds", ``, ``, ``, "apply-result undeclared-default input"},
		{"mock_not_taken", `enabled = false`, ``, `enabled = true`, "apply-result old-value-stays enabled"},
		{"mock_vanished", ``, ``, ``, "apply-result object-lost"},
		{"mock_left_unknown", ``, ``, `slot = [{name = "a", serial = null}]`, "apply-result left-unknown slot[*].serial status"},
		{"mock_respelt_plan", ``, ``, `name = "A"`, "plan-valid respelt name"},
		{"mock_unknown_misread", ``, `input = u`, `input = "a"`, "final-plan unknown-ignored hash"},
		{"mock_flipping_default", ``, `input = u`, `input = "a"`, "final-plan respelt force"},
		{"mock_action_changed", `input = "a"`, `input = u`, `input = "b"`, "final-plan late-replacement input"},
		{"mock_legacy_respelt", ``, ``, `ttl = "24h"`, "converge respelt ttl"},
		{"mock_usage_refused", ``, ``, `usage = []`, "converge value-not-kept usage"},
		{"mock_unknown_every_plan", ``, ``, ``, "converge always-unknown status"},
	} {
		for resourceType, want := range map[string][]string{c.resourceType: {c.want}, c.resourceType + "_twin": nil} {
			t.Run(resourceType, func(t *testing.T) {
				t.Parallel()
				prior := nothing(resourceType)
				if c.before != "" {
					prior = newCommand(t).apply(resourceType, prior, c.before, c.before)
				}
				run := newCommand(t)
				run.apply(resourceType, prior, cmp.Or(c.atPlan, c.atApply), c.atApply)
				if got := run.recorded(); !slices.Equal(got, want) || len(run.warnings) != len(want) {
					t.Errorf("recorded %q, want %q; the warnings are %v", got, want, run.warnings)
				}
			})
		}
	}
}

func TestAStaleValueOfTheLegacySDKIsRecordedWithoutAWarning(t *testing.T) {
	const resourceType = "mock_legacy_changed"
	prior := newCommand(t).apply(resourceType, nothing(resourceType), `input = "a"`, `input = "a"`)
	run := newCommand(t)
	run.apply(resourceType, prior, `input = "b"`, `input = "b"`)
	if got := run.recorded(); !slices.Equal(got, []string{"apply-result stale-computed url"}) || len(run.warnings) > 0 {
		t.Errorf("recorded %q, with the warnings %v", got, run.warnings)
	}
}

func TestAnUnknownThatWouldForceAReplacementIsNotSuggested(t *testing.T) {
	for resourceType, c := range map[string]struct {
		before, after string
		mends         int
	}{
		"mock_listed_serial": {`input = "a"`, `input = "b"`, 0},
		"mock_thing":         {`name = "a", size = 1`, `name = "a", size = 2`, 1},
	} {
		prior := newCommand(t).apply(resourceType, nothing(resourceType), c.before, c.before)
		run := newCommand(t)
		run.apply(resourceType, prior, c.after, c.after)
		entries := runtest.Must(record.Read(run.dir))
		if len(entries) != 1 || entries[0].Diagnosis == nil {
			t.Fatalf("%s: recorded %q", resourceType, run.recorded())
		}
		d := entries[0].Diagnosis
		calls := []record.Call{{Method: protocol.Plan, Action: contract.Update}, {Method: protocol.Apply, Action: contract.Update}}
		if len(d.Mends) != c.mends || !slices.Equal(d.Calls, calls) {
			t.Errorf("%s: suggested %+v after the calls %+v", resourceType, d.Mends, d.Calls)
		}
	}
}

// counting makes each plan's hash depend on how many plans came before it.
func counting(next protocol.Handler, count *int) protocol.Handler {
	return func(ctx context.Context, call protocol.Call) error {
		err := next(ctx, call)
		if call.Method == protocol.Plan {
			t := mock.Schema("mock_unknown_misread").Type
			*count++
			planned := runtest.Must(call.Reply.Value("planned_state", t)).AsValueMap()
			planned["hash"] = cty.StringVal(fmt.Sprint(*count))
			return call.Reply.SetValue("planned_state", cty.ObjectVal(planned), t)
		}
		return err
	}
}

func TestAPlanIsPairedOnlyWithOneThatItCanFollowFrom(t *testing.T) {
	const resourceType = "mock_unknown_misread"
	for name, c := range map[string]struct {
		label, arguments string
		sameProcess      bool
		want             []string
	}{
		"the same configuration":  {"a", `input = "x"`, false, []string{"final-plan unstable-plan hash"}},
		"another configuration":   {"a", `input = "y"`, false, nil},
		"another provider alias":  {"b", `input = "x"`, false, nil},
		"a sibling in this phase": {"a", `input = "x"`, true, nil},
	} {
		run, count := newCommand(t), 0
		run.wrap = func(next protocol.Handler) protocol.Handler { return counting(next, &count) }
		process := run.start("a")
		process.plan(resourceType, nothing(resourceType), `input = "x"`)
		if !c.sameProcess {
			process = run.start(c.label)
		}
		process.plan(resourceType, nothing(resourceType), c.arguments)
		if got := run.recorded(); !slices.Equal(got, c.want) {
			t.Errorf("%s: recorded %q, want %q", name, got, c.want)
		}
	}
}

func TestAPlanThatFitsAnyFirstPlanIsNoFault(t *testing.T) {
	const resourceType = "mock_unknown_misread"
	run := newCommand(t)
	first := run.start("")
	first.plan(resourceType, nothing(resourceType), `input = u`)
	first.plan(resourceType, nothing(resourceType), `input = "x"`)
	run.start("").plan(resourceType, nothing(resourceType), `input = "x"`)
	if got := run.recorded(); got != nil {
		t.Errorf("recorded %q", got)
	}
}

// In `terraform test`, a run that plans a replacement may be followed by one that plans nothing.
func TestAReplacementIsNotPairedWithALaterPlanFromTheSameState(t *testing.T) {
	const resourceType = "mock_thing_twin"
	prior := newCommand(t).apply(resourceType, nothing(resourceType), `name = "a"`, `name = "a"`)
	run := newCommand(t)
	run.start("").plan(resourceType, prior, `name = u`)
	run.start("").plan(resourceType, prior, `name = "a"`)
	if got := run.recorded(); got != nil {
		t.Errorf("recorded %q", got)
	}
}

// The first plan gets a fraction as the refresh returned it, and the final one as the state's JSON gives it.
func TestPlansArePairedWhateverThePrecisionOfTheirNumbers(t *testing.T) {
	fingerprint := unknowns{}.fingerprint
	refreshed := fingerprint(cty.NumberFloatVal(0.1))
	if refreshed != fingerprint(cty.MustParseNumberVal("0.1")) || refreshed == fingerprint(cty.NumberFloatVal(0.2)) {
		t.Error("only equal numbers should have the same fingerprint")
	}
}

// The CLI evaluates uuid() and timestamp() anew for the call of Apply.
func TestAConfigurationThatChangesAfterTheFinalPlanIsNoFault(t *testing.T) {
	for resourceType, want := range map[string]string{"mock_legacy_respelt_twin": "", "mock_legacy_respelt": "converge respelt ttl"} {
		t.Run(resourceType, func(t *testing.T) {
			t.Parallel()
			process, object := newCommand(t).start(""), mock.Schema(resourceType)
			call := applyOf(process.plan(resourceType, nothing(resourceType), `ttl = "24h", host = "first."`))
			runtest.Must(0, call.Request.SetValue("config", configOf(object, `ttl = "24h", host = "second."`), object.Type))
			process.send(call)
			if got := strings.Join(process.recorded(), ", "); got != want {
				t.Errorf("recorded %q, want %q", got, want)
			}
		})
	}
}

func TestAnApplyThatFailsHalfwayIsNotOneToUntaint(t *testing.T) {
	const resourceType = "mock_left_unknown"
	run := newCommand(t)
	run.wrap = func(next protocol.Handler) protocol.Handler {
		return func(ctx context.Context, call protocol.Call) error {
			if call.Method == protocol.Apply {
				call.Reply.AddError(protocol.Diagnostic{Summary: "timed out"})
			}
			return next(ctx, call)
		}
	}
	run.apply(resourceType, nothing(resourceType), ``, ``)
	if got := run.recorded(); !slices.Equal(got, []string{"apply-result failed-halfway status"}) || strings.Contains(fmt.Sprint(run.warnings), "untaint") {
		t.Errorf("recorded %q, with the warnings %v", got, run.warnings)
	}
}

func TestIgnoreChangesIsNoFault(t *testing.T) {
	const resourceType = "mock_legacy_respelt"
	block := func(resourceType, list string) string {
		return fmt.Sprintf("resource %q \"a\" {\n lifecycle { ignore_changes = %s }\n}\n", resourceType, list)
	}
	for name, c := range map[string]struct{ file, content, want string }{
		"one of two":       {"main.tf", block(resourceType, "[ttl]"), "converge respelt host"},
		"all":              {"main.tf", block(resourceType, "all"), ""},
		"in a module":      {"child/main.tf", block(resourceType, "[host, ttl]"), ""},
		"in JSON":          {"main.tf.json", `{"resource": {"mock_legacy_respelt": {"a": {"lifecycle": {"ignore_changes": ["host"]}}}}}`, "converge respelt ttl"},
		"for another type": {"main.tf", block("mock_thing", "all"), "converge respelt host ttl"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := newCommand(t)
			for file, content := range map[string]string{c.file: c.content, "modules/modules.json": `{"Modules": [{"Dir": "."}, {"Key": "c", "Dir": "child"}]}`} {
				runtest.Must(0, os.MkdirAll(filepath.Dir(filepath.Join(run.dir, file)), 0o700))
				runtest.Must(0, os.WriteFile(filepath.Join(run.dir, file), []byte(content), 0o600))
			}
			run.apply(resourceType, nothing(resourceType), `ttl = "24h", host = "A"`, `ttl = "24h", host = "A"`)
			if got := strings.Join(run.recorded(), ", "); got != c.want {
				t.Errorf("recorded %q, want %q", got, c.want)
			}
		})
	}
}

// onRead puts its own answer in place of the mock's, whenever answer returns true.
func onRead(answer func(protocol.Call) bool) func(protocol.Handler) protocol.Handler {
	return func(next protocol.Handler) protocol.Handler {
		return func(ctx context.Context, call protocol.Call) error {
			if call.Method == protocol.Read && answer(call) {
				return nil
			}
			return next(ctx, call)
		}
	}
}

func TestOnlyALastingAnswerToTheRefreshIsAFault(t *testing.T) {
	const resourceType = "mock_thing_twin"
	reads := 0
	for name, c := range map[string]struct {
		answer func(protocol.Call) bool
		want   string
	}{
		"always gone":   {func(protocol.Call) bool { return true }, "converge object-not-found"},
		"gone at first": {func(protocol.Call) bool { reads++; return reads == 1 }, ""},
		"an error":      {func(call protocol.Call) bool { call.Reply.AddError(protocol.Diagnostic{Summary: "no"}); return true }, ""},
		"a panic in us": {func(protocol.Call) bool { panic("a-canary") }, "a call about mock_thing_twin was passed on but not judged, because of a bug in asplanned"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := newCommand(t)
			run.wrap = onRead(c.answer)
			result := run.apply(resourceType, nothing(resourceType), `name = "a"`, `name = "a"`)
			if got := strings.Join(run.recorded(), ", "); got != c.want || result.IsNull() {
				t.Errorf("recorded %q, want %q; the result is %#v", got, c.want, result)
			}
		})
	}
}

func TestATypesFirstProbeNeverRunsBesideAnotherCall(t *testing.T) {
	t.Parallel()
	const resourceType = "mock_thing_twin"
	run, reads := newCommand(t), 0
	slowBegan, endSlow := make(chan struct{}), make(chan struct{})
	run.wrap = func(next protocol.Handler) protocol.Handler {
		return onRead(func(protocol.Call) bool { reads++; return false })(func(ctx context.Context, call protocol.Call) error {
			if call.Method == protocol.Import {
				slowBegan <- struct{}{}
				<-endSlow
				return nil
			}
			return next(ctx, call)
		})
	}
	process := run.start("")
	create := func() { process.send(applyOf(process.plan(resourceType, nothing(resourceType), `name = "a"`))) }
	createBesideASlowCall := func() {
		ended := make(chan error)
		go func() { ended <- process.handle(t.Context(), newCall(protocol.Import, resourceType, nil)) }()
		<-slowBegan
		create()
		endSlow <- struct{}{}
		runtest.Must(0, <-ended)
	}
	for i, step := range []func(){createBesideASlowCall, create, createBesideASlowCall} {
		step()
		if reads != i {
			t.Fatalf("after step %d there were %d reads", i, reads)
		}
	}
	process.send(protocol.NewCall(protocol.Stop, 6))
	create()
	if reads != 2 {
		t.Error("a probe ran after Stop")
	}
}

func TestNoValueReachesAWarningOrAFile(t *testing.T) {
	const nested = `{name = "Canary", weight = 7654321, serial = null}`
	for resourceType, arguments := range map[string]string{
		"mock_thing": `name = "Canary", zones = ["z-canary", "a-canary"], text = "canary ", secret = "canary ", size = 7654321`,
		"mock_respelt": `tags = {a = "Canary"}, hosts = ["Canary"], manifest = {spec = {name = "Canary"}}, one = ` + nested +
			`, many = [` + nested + `], unique = [` + nested + `], named = {a = ` + nested + `}, member = [` + nested + `]`,
		"mock_left_unknown":   `input = "canary", slot = [{name = "canary", serial = null}]`,
		"mock_legacy_respelt": `host = "Canary"`,
	} {
		run := newCommand(t)
		run.apply(resourceType, nothing(resourceType), arguments, arguments)
		written := fmt.Sprint(run.warnings)
		runtest.Must(0, filepath.WalkDir(run.dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				written += path + string(runtest.Must(os.ReadFile(path)))
			}
			return err
		}))
		if len(run.warnings) != 1 || strings.Contains(strings.ToLower(written), "canary") || strings.Contains(written, "7654321") {
			t.Errorf("%s: %d warnings, and this was written:\n%s", resourceType, len(run.warnings), written)
		}
	}
}

func TestKeysBelowASensitiveAttributeAreHidden(t *testing.T) {
	login := cty.Object(map[string]cty.Type{"user": cty.String})
	root := schema.NewObject(
		&schema.Field{Name: "plain", Type: cty.Map(cty.String)},
		&schema.Field{Name: "hosts", Type: cty.Set(cty.String)},
		&schema.Field{Name: "any", Type: cty.DynamicPseudoType, WriteOnly: true},
		&schema.Field{Name: "logins", Type: cty.Map(cty.List(login)), Sensitive: true},
		&schema.Field{Name: "outer", Sensitive: true, Nesting: schema.Map, Nested: schema.NewObject(&schema.Field{Name: "inner", Type: cty.Map(cty.String)})},
	)
	for want, path := range map[string]cty.Path{
		`plain["a\"\n$${b}"]`: cty.GetAttrPath("plain").IndexString("a\"\n${b}"),
		`hosts[*]`:            cty.GetAttrPath("hosts").IndexString("canary"),
		`any[*][*]`:           cty.GetAttrPath("any").GetAttr("canary").IndexString("canary"),
		`logins[*][1].user`:   cty.GetAttrPath("logins").IndexString("canary").IndexInt(1).GetAttr("user"),
		`outer[*].inner[*]`:   cty.GetAttrPath("outer").IndexString("inner").GetAttr("inner").IndexString("canary"),
	} {
		if got := record.NewPath(root, path).String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
