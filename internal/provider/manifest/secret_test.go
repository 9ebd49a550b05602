package manifest_test

import (
	"fmt"
	"path/filepath"
	"testing"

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
	diff := s.expectDiff(`"(changed outside Terraform)" -> "b"`, `"(changed outside Terraform)" -> "YQ=="`, "gone")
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
	s.expectDiff(`"(changed outside Terraform)" -> "vault:a"`)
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
	clitest.ExpectText(t, s.converge(), `"(changed outside Terraform)" -> "b"`)
	s.expectLive(secrets+"/x", "data.password", encoded("rotated"))
}
