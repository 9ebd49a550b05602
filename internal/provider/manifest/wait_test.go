package manifest_test

import (
	"context"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
)

// reportLater plays a controller. It writes x's status once the provider has
// looked at the applied object and found it not ready.
func (s *site) reportLater(collection, status string) {
	s.proxy.Inject(1, writeTo("/x"), after(func() {
		s.proxy.Inject(1, func(cluster.Request) bool { return true }, after(func() { s.patch(collection+"/x/status", `{"status":`+status+`}`) }))
	}))
}

func TestApplyWaitsForARollout(t *testing.T) {
	s := newSite(t)
	s.declare("Deployment", deployment("", web), "wait { rollout = true }")
	s.reportLater(deployments, `{"observedGeneration":1,"replicas":1,"updatedReplicas":1,"readyReplicas":1,"availableReplicas":1}`)
	s.converge()
	s.expectLive(deployments+"/x", "status.availableReplicas", "1")
}

func TestApplyWaitsForConditionsAndFields(t *testing.T) {
	s := newSite(t)
	s.declare("Certificate", "", `wait {
		fields = { "status.conditions[0].reason" = "^Iss" }
		condition { type = "Ready" }
	}`)
	s.reportLater(certificates, `{"conditions":[{"type":"Ready","status":"True","reason":"Issued"}]}`)
	s.converge()
	s.expectLive(certificates+"/x", "status.conditions.0.status", "True")

	s.declare("Certificate", "spec = { isCA = true }", `wait_for = { fields = { "status.serial" = "*" } }`)
	s.reportLater(certificates, `{"serial":7}`)
	clitest.ExpectText(t, s.converge(), "wait_for is deprecated")
	s.expectLive(certificates+"/x", "status.serial", "7")
}

func TestAWaitThatTimesOutRecordsACreateAndKeepsAnUpdatesDiff(t *testing.T) {
	s := newSite(t)
	declare := func(name string) {
		s.declare("Certificate", `spec = { commonName = "`+name+`" }`,
			`wait { fields = { "status.name" = "^`+name+`$" } }`, "timeouts {\n create = \"2s\"\n update = \"2s\"\n}")
	}
	declare("a")
	clitest.ExpectText(t, s.failToApply(), "Wait timed out", "status.name was not set", "timeouts.create")
	if status := s.Instance(x).Status; status != "tainted" {
		t.Errorf("the resource is %q", status)
	}
	s.Run("untaint", x)
	s.ExpectEmptyPlan()

	declare("b")
	s.failToApply()
	s.expectLive(certificates+"/x", "spec.commonName", "b")
	s.expectDiff(`commonName = "a" -> "b"`)
	s.patch(certificates+"/x/status", `{"status":{"name":"b"}}`)
	s.converge()
}

func TestAnInterruptEndsTheWaitAndRecordsTheObject(t *testing.T) {
	s := newSite(t)
	s.declare("Deployment", deployment("", web), "wait { rollout = true }")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s.proxy.Inject(1, writeTo("/x"), after(func() { s.proxy.Inject(1, func(cluster.Request) bool { return true }, before(interrupt)) }))
	result, _ := s.Workspace.Apply(ctx)
	clitest.ExpectText(t, result, "Wait was interrupted")
	expectNoText(t, result, "timeouts.create")
	s.Instance(x)
}
