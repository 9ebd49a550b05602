package manifest_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
)

// expectUnstored requires that neither the state nor its private part has a value.
func (s *site) expectUnstored(value string) {
	s.t.Helper()
	stored := clitest.ReadFile(s.t, filepath.Join(s.Dir, cli.StateFile)) + string(s.Instance(x).Private)
	expectNoText(s.t, cli.Result{Stdout: stored}, value, encoded(value))
}

func TestDriftInASecretIsMaskedInPlanStateAndLog(t *testing.T) {
	s := newSite(t)
	s.declare("Secret", `data = { a = base64encode("a"), gone = "" }, stringData = { b = "b" }`, force)
	s.Apply()
	s.patch(secrets+"/x", `{"data":{"gone":null},"stringData":{"a":"canary","b":"canary","c":"canary"},
		"metadata":{"annotations":{"kubectl.kubernetes.io/last-applied-configuration":"canary"}}}`)
	s.Env = append(s.Env, "TF_LOG=trace")
	diff := s.expectDiff(`null -> "b"`, `null -> "YQ=="`, "gone", "hold other values", "stringData.b", "data.a")
	expectNoText(t, diff, "canary", encoded("canary"))
	s.Apply("-refresh-only")
	s.expectUnstored("canary")

	s.converge()
	s.expectLive(secrets+"/x", "data", "map[a:YQ== b:Yg== c:"+encoded("canary")+" gone:]")
}

func TestARotatedValueSurvivesAnUpdateUnderIgnoreChanges(t *testing.T) {
	s := newSite(t)
	declare := func(user string) {
		s.declare("Secret", `stringData = { password = "initial", user = "`+user+`" }`, force,
			"lifecycle { ignore_changes = [manifest.stringData.password] }")
	}
	declare("a")
	s.Apply()
	s.patch(secrets+"/x", `{"stringData":{"password":"rotated"}}`)
	s.ExpectEmptyPlan()
	for _, user := range []string{"b", "c"} {
		declare(user)
		s.converge()
		s.expectLive(secrets+"/x", "data", fmt.Sprintf("map[password:%s user:%s]", encoded("rotated"), encoded(user)))
	}
	s.expectUnstored("rotated")
}

func TestAValueThatAWebhookPutsIntoASecretLeavesNoTraceAndIsStillWatched(t *testing.T) {
	s := newSite(t)
	shared.SetHook(s.namespace, func(object, _ cluster.Object) error {
		if data := object["data"].(cluster.Object); data["a"] == encoded("vault:a") {
			data["a"] = encoded("canary")
		}
		return nil
	})
	s.declare("Secret", `labels = { hook = "NS" }; stringData = { a = "vault:a" }`)
	s.converge()
	s.expectLive(secrets+"/x", "data.a", encoded("canary"))
	s.expectUnstored("canary")
	s.patch(secrets+"/x", `{"stringData":{"a":"other"}}`)
	s.expectDiff(`null -> "vault:a"`)
}

func TestTheServersWordsAboutASecretAreWithheld(t *testing.T) {
	s := newSite(t)
	shared.SetHook(s.namespace, func(object, _ cluster.Object) error { return fmt.Errorf("I refuse %v", object) })
	for fields, want := range map[string]string{
		`labels = { hook = "NS" }; stringData = { a = sensitive("canary") }`: `admission webhook "hooks.example.test" denied the request`,
		`stringData = { a = [sensitive("canary")] }`:                         ".stringData.a: expected string",
		`stringData = { "bad key" = sensitive("canary") }`:                   "data[bad key]",
		`data = { a = sensitive("canary!") }`:                                "manifest.data.a is not base64",
	} {
		s.declare("Secret", fields)
		result := s.failToApply()
		clitest.ExpectText(t, result, want)
		expectNoText(t, result, "canary", encoded("canary"))
	}
}

func TestAFailedUpdateOfASecretDoesNotUnmaskAnOldValue(t *testing.T) {
	s := newSite(t)
	s.declare("Secret", `stringData = { old = sensitive("canary"), kept = sensitive("canary") }`)
	s.Apply()
	s.declare("Secret", `stringData = { new = sensitive("canary"), kept = "public" }`,
		`wait { fields = { "data.new" = "never" } }`, `timeouts { update = "1500ms" }`)
	for _, result := range []cli.Result{s.failToApply(), s.ExpectPlan(updateX).Result} {
		expectNoText(t, result, "canary", encoded("canary"))
	}
}

func TestAReferenceToASecretsDataFailsLoudly(t *testing.T) {
	s := newSite(t)
	s.declare("Secret", `data = { a = "YQ==" }`)
	s.Write("outputs.tf", `output "type" { value = kubernetes_manifest.x.object.type }`)
	clitest.ExpectText(t, s.converge(), `type = "Opaque"`)
	s.Write("outputs.tf", `output "data" { value = kubernetes_manifest.x.object.data }`)
	clitest.ExpectText(t, s.Fail("plan"), `does not have an attribute named "data"`)
}

func TestAValueRotatedAfterAFailedUpdateSurvivesTheNext(t *testing.T) {
	s := newSite(t)
	declare := func(user, wait string) {
		s.declare("Secret", `stringData = { password = "initial", user = "`+user+`" }`, force, wait,
			"lifecycle { ignore_changes = [manifest.stringData.password] }")
	}
	declare("a", "")
	s.Apply()
	declare("b", `wait { fields = { data = "no pattern matches an object" } }`)
	s.failToApply()
	s.declare("Secret", "", "lifecycle { ignore_changes = all }")
	s.ExpectEmptyPlan()
	s.patch(secrets+"/x", `{"stringData":{"password":"rotated"}}`)
	declare("b", "")
	clitest.ExpectText(t, s.converge(), `null -> "b"`)
	s.expectLive(secrets+"/x", "data.password", encoded("rotated"))
}

// placeholder is what releases 0.1.0 and 0.2.0 stored for a value that somebody had changed.
const placeholder = "(changed outside Terraform)"

func TestAStoredPlaceholderGoesWithTheNextRefresh(t *testing.T) {
	s := newSite(t)
	declare := func(user string) {
		s.declare("Secret", `stringData = { password = "initial", user = "`+user+`" }`,
			"lifecycle { ignore_changes = [manifest.stringData.password] }")
	}
	declare("a")
	s.Apply()
	s.patch(secrets+"/x", `{"stringData":{"password":"rotated"}}`)
	state := func() string { return clitest.ReadFile(t, filepath.Join(s.Dir, cli.StateFile)) }
	s.Write(cli.StateFile, strings.Replace(state(), `"initial"`, `"`+placeholder+`"`, 1))

	declare("b")
	s.Apply("-refresh=false")
	s.expectLive(secrets+"/x", "data.password", encoded("rotated"))
	clitest.ExpectText(t, s.Apply(), "0 added, 0 changed")
	expectNoText(t, cli.Result{Stdout: state()}, placeholder, "rotated")
}

// The state has a null for a changed value, and so may the configuration.
func TestANullInTheConfigurationRemovesAKeyThatAKilledApplyWrote(t *testing.T) {
	for _, first := range []string{`"initial"`, "tostring(null)"} {
		t.Run(first, func(t *testing.T) {
			s := newSite(t)
			declare := func(password string) { s.declare("Secret", `stringData = { user = "a", password = `+password+` }`) }
			declare(first)
			s.Apply()
			_, err := shared.Apply(t.Context(), s.expand(secrets+"/x?fieldManager=Terraform"),
				`{"apiVersion":"v1","kind":"Secret","metadata":{"name":"x"},"data":{"user":"YQ==","password":"Yg=="}}`)
			must(t, err)
			declare("tostring(null)")
			s.expectDiff("stringData.password")
			s.converge()
			s.expectLive(secrets+"/x", "data", "map[user:YQ==]")
		})
	}
}

func TestAValueThatAnotherStateRotatedSurvivesUnderIgnoreChanges(t *testing.T) {
	s := newSite(t)
	declare := func(user string) {
		s.declare("Secret", `stringData = tomap({ password = "initial", user = "`+user+`" })`,
			`lifecycle { ignore_changes = [manifest.stringData["password"]] }`)
	}
	declare("a")
	s.Apply()
	_, err := shared.Apply(t.Context(), s.expand(secrets+"/x?fieldManager=Terraform"),
		`{"apiVersion":"v1","kind":"Secret","metadata":{"name":"x"},"data":{"user":"YQ==","password":"Yw=="}}`)
	must(t, err)
	s.ExpectEmptyPlan()
	declare("b")
	expectNoText(t, s.converge(), placeholder, "Warning")
	s.expectLive(secrets+"/x", "data", "map[password:Yw== user:Yg==]")
}

func TestAnAnnotationThatCopiesASecretsValuesStaysOutOfObject(t *testing.T) {
	p := newProbe(t, nil)
	config := p.resource(secretKind, "metadata: {annotations: {team: db}}, stringData: {password: canary-1, user: db}")
	p.settle(config)
	p.patch(secrets+"/x", jsonOf(t, cluster.Object{"metadata": cluster.Object{"annotations": cluster.Object{
		"example.test/original": `{"kind":"Secret","stringData":{"password":"old"}}`,
		"example.test/encoded":  "was " + encoded("canary-1"),
		"example.test/plain":    "postgres://db:canary-1@host",
		"example.test/owner":    "somebody",
	}}}))
	destroy := p.plan(p.state, cty.NullVal(p.stateType))
	got := fmt.Sprint(cluster.At(plain(destroy.before), "object.metadata.annotations"))
	if want := "map[example.test/owner:somebody team:db]"; got != want {
		t.Errorf("object has the annotations %s, want %s", got, want)
	}
	p.expectEmpty(config)
}

// The CLI takes the marks off what it sends, and prints the prior object itself.
func TestObjectFieldsKeepsASensitiveValueOfAnyKindOutOfEveryPlan(t *testing.T) {
	s := newSite(t)
	declare := func(value string) { s.declare("ConfigMap", `data = { token = sensitive("`+value+`") }`) }
	declare("canary-1")
	expectNoText(t, s.Apply(), "canary")
	declare("canary-2")
	expectNoText(t, s.expectDiff(`"canary-1" -> (known after apply)`), "canary-2")
	clitest.ExpectText(t, s.Run("plan", "-destroy"), "canary-1")

	s.connect("config_path = \"kubeconfig\"\nobject_fields = []")
	expectNoText(t, s.Apply(), "canary")
	expectNoText(t, s.Run("plan", "-destroy"), "canary")
}
