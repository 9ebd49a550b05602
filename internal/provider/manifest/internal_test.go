package manifest

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

func parse(t testing.TB, text string) tree.Value {
	t.Helper()
	converted, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	value, err := tree.ParseJSON(converted)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestValidateNamesEachMistake(t *testing.T) {
	const good = `manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: x, creationTimestamp: null}, status: null}`
	if diags := validate(parse(t, good)); len(diags) > 0 {
		t.Errorf("a good manifest got %+v", *diags[0])
	}
	edited := func(from, to string) string { return strings.Replace(good, from, to, 1) }
	for config, want := range map[string]string{
		`manifest: "kind: Pod"`: "yamldecode",
		`manifest: [{}]`:        "for_each",
		`manifest: {apiVersion: v1, kind: List, items: []}`: "for_each over its items",
		edited("name: x", "generateName: x"):                "manifest.metadata.name is missing",
		edited("name: x", "name: ../secrets/x"):             "cannot be . or ..",
		edited("name: x", "name: [x]"):                      "must be a string",
		edited("v1", "apps/"):                               "GROUP/VERSION",
		edited("status: null", "status: {a: 1}"):            "manifest.status belongs to the server",
		good + "\nobject: {}":                               "Remove it",
		good + "\ncomputed_fields: ['a[*]']":                `"a[*]" is not a valid path`,
		good + "\ntimeouts: [{create: '10'}]":               `timeouts.create is "10"`,
		good + "\nwait: [{fields: {a: '('}}]":               "The pattern for a",
		good + "\nwait: [{rollout: true}]":                  "For a ConfigMap",
		good + "\nwait: [{condition: [{status: 'True'}]}]":  "Set type",
	} {
		if diags := validate(parse(t, config)); len(diags) != 1 || !strings.Contains(diags[0].Detail, want) {
			t.Errorf("%s: want one error with %q, got %d", config, want, len(diags))
		}
	}
}

func TestAnExpectationSaysWhatIsUnmet(t *testing.T) {
	const (
		rollout    = `wait: [{rollout: true}]`
		ready      = `wait: [{condition: [{type: Ready}]}]`
		deployment = `kind: Deployment, spec: {replicas: 2}, status: `
		stateful   = `kind: StatefulSet, spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}, status: `
	)
	for _, c := range []struct{ arguments, object, want string }{
		{rollout, deployment + `{observedGeneration: 1, replicas: 2, updatedReplicas: 2, availableReplicas: 2}`, "not yet seen"},
		{rollout, deployment + `{observedGeneration: 2, updatedReplicas: 1}`, "updatedReplicas was 1 of 2"},
		{rollout, deployment + `{observedGeneration: 2, replicas: 3, updatedReplicas: 2}`, "1 old replicas"},
		{rollout, deployment + `{observedGeneration: 2, replicas: 2, updatedReplicas: 2}`, "availableReplicas was 0 of 2"},
		{rollout, deployment + `{observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2}`, ""},
		{rollout, deployment + `{observedGeneration: 2, conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}`, "error: its rollout exceeded"},
		{rollout, stateful + `{observedGeneration: 2, readyReplicas: 3}`, "updatedReplicas was 0 of 1"},
		{rollout, stateful + `{observedGeneration: 2, readyReplicas: 3, updatedReplicas: 1}`, ""},
		{rollout, `kind: StatefulSet, status: {observedGeneration: 2, currentRevision: a, updateRevision: b}`, "old revision"},
		{rollout, `kind: DaemonSet, status: {observedGeneration: 2, desiredNumberScheduled: 2, updatedNumberScheduled: 2}`, "numberAvailable was 0 of 2"},
		{rollout, `kind: DaemonSet, spec: {updateStrategy: {type: OnDelete}}`, "error: its update strategy"},
		{ready, `status: {conditions: [{type: Other, status: "True"}]}`, "no condition Ready"},
		{ready, `status: {conditions: [{type: Ready, status: "False", message: why}]}`, `was False, not True ("why")`},
		{ready, `status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}`, "earlier generation"},
		{ready, `status: {observedGeneration: 1, conditions: [{type: Ready, status: "True"}]}`, "earlier generation"},
		{ready, `status: {observedGeneration: a1f, conditions: [{type: Ready, status: "True"}]}`, ""},
		{`wait: [{fields: {"a[1]": "^true$", b: "*"}}]`, `a: [1, true], b: {}`, ""},
		{`wait: [{fields: {status.a: "^1$"}}]`, `status: {a: 10}`, "status.a was 10"},
		{`wait: [{fields: {status.a: "^1$"}}]`, `spec: {a: hunter2}, status: {a: "db://me:hunter2@host"}`, `status.a was "db://me:(withheld)@host"`},
		{`wait: [{fields: {a: "^1$"}}]`, `a: 10`, "a did not match"},
		{`wait: [{fields: {a: "."}}]`, `a: [1]`, "error: a is a list"},
	} {
		got, err := argumentsOf(parse(t, c.arguments)).wait.unmet(parse(t, "{metadata: {generation: 2}, "+c.object+"}"))
		if err != nil {
			got = "error: " + err.Error()
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s on %s: got %q, want %q", c.arguments, c.object, got, c.want)
		}
	}
}

func TestAMaskedKeyIsNeverSent(t *testing.T) {
	manifest := parse(t, `{apiVersion: v1, kind: Secret, stringData: {theirs: "`+mask+`", ours: "`+mask+`"}}`)
	live := parse(t, `{data: {theirs: YQ==, ours: Yg==}, metadata: {managedFields: [{manager: m, operation: Apply, fieldsV1: {"f:data": {"f:ours": {}}}}]}}`)
	if got := secretRequest(manifest, live, "m"); got.Has("stringData") || got.Get("data").String() != `{"ours":"Yg=="}` {
		t.Errorf("sends %s", got)
	}
}

func TestAMaskThatAnEarlierReleaseStoredMovesIntoPrivateState(t *testing.T) {
	masked := parse(t, `manifest: {apiVersion: v1, kind: Secret, stringData: {password: "`+mask+`"}}`)
	declared := parse(t, `{apiVersion: v1, kind: Secret, stringData: {password: initial}}`)
	loaded := instance{masked, declared, privateState{UID: "u"}}
	for _, stored := range []tree.Value{masked, withoutMasks(masked)} {
		private, err := loaded.private(stored.Get("manifest"))
		if err == nil {
			loaded, err = loadInstance(stored, private)
		}
		if err != nil || !loaded.state.Equal(masked) || !loaded.declared.Equal(declared) || loaded.UID != "u" {
			t.Fatalf("%s comes back as %+v: %v", stored, loaded, err)
		}
	}
}

func TestPrivateStateOfALaterReleaseIsRefused(t *testing.T) {
	_, err := loadInstance(parse(t, `manifest: {}`), []byte(officialPrefix+"\xc2"+`{"version":2,"uid":{}}`))
	if err == nil || !strings.Contains(err.Error(), "upgrade the provider") {
		t.Errorf("got %v", err)
	}
}

func FuzzAnyPrivateStateCanBeUsedOrIsDropped(f *testing.F) {
	manifest := parse(f, `{a: [1, {b: 2}], c: 3}`)
	state := tree.NewObject(tree.Fields{"manifest": manifest})
	baseline := drift.Record(manifest, parse(f, `{a: [{b: "2"}, 0, 1]}`), drift.Options{})
	private, err := instance{state, parse(f, `a: [1]`), privateState{UID: "u", recordedAnswer: recordedAnswer{Baseline: &baseline}}}.private(manifest)
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{string(private), string(private[:40]), officialPrefix + "\xc3", `{"schema_version":"1"}`, ""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, private []byte) {
		loaded, _ := loadInstance(state, private)
		if !loaded.state.Equal(state) {
			t.Errorf("the state became %s", loaded.state)
		}
		loaded.compare(loaded.declared, manifest.With("a", tree.NewList(tree.NewInt(5))), arguments{})
		plan(loaded, state.With("manifest", manifest.With("c", tree.NewInt(4))), nil)
	})
}

func FuzzAWaitOrComputedPathIsUsedOrRefused(f *testing.F) {
	object := parse(f, `{apiVersion: v1, kind: Secret, metadata: {name: x}, stringData: {a: b}, status: {list: [{a.b: 1}]}}`)
	for _, seed := range [][2]string{{`status.list[0]["a.b"]`, "^1$"}, {"status.list.-1", "*"}, {"stringData", "("}, {"a[*]", ""}, {"", "."}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, path, pattern string) {
		args, diags := parseArguments(tree.NewObject(tree.Fields{
			"computed_fields": tree.NewList(tree.NewString(path)),
			"wait":            tree.NewList(tree.Value{}.With("fields", tree.Value{}.With(path, tree.NewString(pattern)))),
		}))
		if len(args.computed)+len(args.wait.fields)+len(diags) != 2 {
			t.Errorf("%d diagnostics for %+v", len(diags), args)
		}
		if unmet, err := args.wait.unmet(object); unmet != "" && err != nil {
			t.Errorf("both %q and %v", unmet, err)
		}
		if sent := requestFor(object, object, object.With("data", parse(t, "a: Yg==")), args); sent.Get("data", "a").Text() != "Yg==" {
			t.Errorf("sends %s", sent)
		}
	})
}

func FuzzAnImportIDReadsBackAsItPrints(f *testing.F) {
	for _, seed := range []string{"apiVersion=v1,kind=Namespace,name=a", " name=a:b=c, kind=Role,apiVersion=g/v1,namespace=n", "name=a,name=b", "a/b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, id string) {
		if ref, err := parseImportID(id); err == nil {
			if again, err := parseImportID(importID(ref)); err != nil || again != ref || ref.Name == "" {
				t.Errorf("%#v became %#v (%v)", ref, again, err)
			}
		}
	})
}
