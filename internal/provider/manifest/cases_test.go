package manifest_test

import (
	"encoding/base64"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

const step2 = "-var=step=2"

func TestCaseBadValueFailsAtPlan(t *testing.T) {
	s := newSite(t)
	s.useCase("bad-value")
	result := s.Fail("plan")
	clitest.ExpectText(t, result, "spec.template.spec.containers[0].imagePullPolicy", `supported values: "Always"`)
	expectNoText(t, result, `"Sometimes"`)
	s.expectNoWrites()
}

func TestCaseCertificateConvergesAndShowsDrift(t *testing.T) {
	s := newSite(t)
	s.useCase("certificate")
	s.converge()
	s.expectLive(certificates+"/x", "spec.duration", "24h0m0s")
	s.expectLive(certificates+"/x", "spec.isCA", "<nil>")

	s.patch(certificates+"/x", `{"spec":{"duration":"999h"}}`)
	expectNoText(t, s.expectDiff(`duration = "999h0m0s" -> "24h"`), "renewBefore =", "isCA")
	clitest.ExpectText(t, s.failToApply(), `spec.duration: conflict with "outsider"`, "force_conflicts")

	s.Write("force_override.tf", `resource "kubernetes_manifest" "x" {`+"\n"+force+"\n}")
	s.converge()
	s.expectLive(certificates+"/x", "spec.duration", "24h0m0s")
}

func TestCaseCRDWithItsResourceTakesOneApply(t *testing.T) {
	s := newSite(t)
	s.configure(replaceAll(clitest.ReadFile(t, "testdata/cases/crd-with-its-resource/main.tf"), `"default"`, `"NS"`, "shop.", "shop-NS."))
	expectNoText(t, s.converge(), "Warning")
	s.expectLive("/apis/shop-NS.example.test/v1/namespaces/NS/widgets/x", "spec.size", "1")
	s.Run("destroy", "-auto-approve")
	if s.exists("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.shop-NS.example.test") {
		t.Error("the definition is still there")
	}
}

func TestCaseEmptyValuesConverge(t *testing.T) {
	s := newSite(t)
	s.useCase("empty-values")
	s.converge()
	s.patch(deployments+"/x", `{"spec":{"template":{"spec":{"hostNetwork":true}}}}`)
	s.expectDiff("hostNetwork = true -> false")
}

func TestCaseImmutableSelectorNeedsReplace(t *testing.T) {
	s := newSite(t)
	s.useCase("immutable-selector")
	s.Apply()
	uid := s.uid(deployments + "/x")
	clitest.ExpectText(t, s.ExpectPlan(updateX, step2).Result, "Warning: Change cannot be made in place", "spec.selector", "-replace")
	clitest.ExpectText(t, s.Fail("apply", cli.SavedPlan), "Error: Change cannot be made in place", "-replace")
	s.expectLive(deployments+"/x", "metadata.uid", uid)
	s.ExpectPlan(updateX, step2)

	expectNoText(t, s.Apply(step2, "-replace="+x), "already exists")
	s.expectLive(deployments+"/x", "spec.selector.matchLabels.app", "web-2")
	s.ExpectEmptyPlan(step2)
}

func TestCaseOtherWriterCountsOnlyOnOurFields(t *testing.T) {
	s := newSite(t)
	s.useCase("other-writer")
	s.Apply()
	s.patch(configMaps+"/x", `{"data":{"other":"1"}}`)
	s.ExpectEmptyPlan()
	s.patch(configMaps+"/x", `{"metadata":{"labels":{"team":"y"}}}`)
	s.expectDiff(`team = "y" -> "x"`)
}

func TestCaseQuantitiesConverge(t *testing.T) {
	s := newSite(t)
	s.useCase("quantities")
	s.converge()
	s.expectLive(deployments+"/x", "spec.template.spec.containers.0.resources.limits", "map[cpu:500m memory:1Gi]")
}

func TestCaseSidecarConverges(t *testing.T) {
	s := newSite(t)
	s.useCase("sidecar")
	s.converge()
	s.expectLive(deployments+"/x", "spec.template.spec.containers.0.name", "sidecar")
	s.patch(deployments+"/x", `[{"op":"replace","path":"/spec/template/spec/containers/0/image","value":"sidecar:2"}]`)
	s.ExpectEmptyPlan()
	s.patch(deployments+"/x", `[{"op":"replace","path":"/spec/template/spec/containers/1/image","value":"web:9"}]`)
	s.expectDiff(`image = "web:9" -> "web:1"`)
}

func TestCaseStringDataConvergesUnseen(t *testing.T) {
	s := newSite(t)
	s.useCase("string-data")
	for _, result := range []cli.Result{s.converge(), s.converge(step2)} {
		expectNoText(t, result, "canary", encoded("canary-1"), encoded("canary-2"))
	}
	s.expectLive(secrets+"/x", "data", "map[new:"+encoded("canary-2")+"]")
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestCaseVersionBumpKeepsTheObject(t *testing.T) {
	s := newSite(t)
	s.useCase("version-bump")
	s.Apply()
	uid := s.uid(certificates + "/x")
	s.ExpectPlan(updateX, step2)
	s.Run("apply", cli.SavedPlan)
	s.ExpectEmptyPlan(step2)
	s.expectLive(certificates+"/x", "metadata.uid", uid)
}
