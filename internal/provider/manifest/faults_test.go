package manifest_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
)

func TestPassingFaultsDoNotShowInAnyOperation(t *testing.T) {
	s := newSite(t)
	faults := map[string]cluster.Fault{
		"throttled": cluster.Page(http.StatusTooManyRequests),
		"failed":    cluster.Page(http.StatusInternalServerError),
		"dropped":   cluster.DropConnection,
		"lost":      cluster.LoseReply,
	}
	for _, value := range []string{"1", "2", ""} {
		config := ""
		for name, fault := range faults {
			s.proxy.Inject(2, writeTo("/"+name), fault)
			s.proxy.Inject(1, func(r cluster.Request) bool { return !r.IsWrite() && strings.HasSuffix(r.Path, "/"+name) }, fault)
			if value != "" {
				config += resource(name, "ConfigMap", fmt.Sprintf("data = { a = %q }", value))
			}
		}
		s.proxy.Inject(1, func(r cluster.Request) bool { return r.Path == "/api/v1" }, faults["failed"])
		s.configure(config)
		s.converge()
		s.proxy.Heal()
		for name := range faults {
			if value != "" {
				s.expectLive(configMaps+"/"+name, "data.a", value)
			} else if s.exists(configMaps + "/" + name) {
				t.Errorf("%s was not deleted", name)
			}
		}
	}
}

func TestACreateThatNeverGetsThroughIsNotRecorded(t *testing.T) {
	s := newSite(t)
	s.proxy.Inject(cluster.Always, writeTo("/x"), cluster.Page(http.StatusInternalServerError))
	s.declare("ConfigMap", "", `timeouts { create = "1500ms" }`)
	clitest.ExpectText(t, s.failToApply(), "HTTP 500")
	s.expectNoState()
}

func TestARedirectedWriteFails(t *testing.T) {
	s := newSite(t)
	s.declare("ConfigMap", `data = { a = "1" }`)
	s.Apply()
	s.proxy.Inject(1, writeTo("/x"), func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, r.URL.Path, http.StatusFound)
	})
	s.declare("ConfigMap", `data = { a = "2" }`)
	clitest.ExpectText(t, s.failToApply(), "HTTP 302")
}

// cutOffAfterWrite lets one write land, loses its reply, and then lets nothing through.
func (s *site) cutOffAfterWrite() {
	s.proxy.Inject(1, writeTo("/x"), func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		s.proxy.Inject(cluster.Always, func(cluster.Request) bool { return true }, cluster.DropConnection)
		cluster.LoseReply(w, r, upstream)
	})
}

func TestAWriteOfUnknownOutcomeIsNotForgotten(t *testing.T) {
	s := newSite(t)
	declare := func(data string) {
		s.declare("ConfigMap", "data = { "+data+" }", "timeouts {\n create = \"2s\"\n update = \"2s\"\n}")
	}
	declare(`a = "1"`)
	s.cutOffAfterWrite()
	clitest.ExpectText(t, s.failToApply(), "Object may have been created")
	s.proxy.Heal()
	s.Run("untaint", x)
	s.ExpectEmptyPlan()

	declare(`a = "1", b = "2"`)
	s.cutOffAfterWrite()
	s.failToApply()
	s.proxy.Heal()
	s.expectDiff(`+ b = "2"`)
	// Going back must take b off the server, though the state never had it.
	declare(`a = "1"`)
	s.converge()
	s.expectLive(configMaps+"/x", "data", "map[a:1]")
}

func TestAWebhookThatIsNotUpDoesNotFailThePlan(t *testing.T) {
	s := newSite(t)
	const webhooks = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
	down := shared.NewProxy()
	down.Close()
	s.create(webhooks, `
metadata: {name: NS}
webhooks:
- name: down.example.test
  clientConfig: {url: "`+down.URL+`"}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NS}}
  rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}]
  sideEffects: None
  admissionReviewVersions: [v1]`)
	s.eventually("the webhook is called", func() bool {
		_, err := shared.Create(t.Context(), s.expand(configMaps+"?dryRun=All"), "metadata: {name: probe}")
		return err != nil
	})
	s.declare("ConfigMap", "")
	s.proxy.Inject(1, writeTo("/x"), after(func() { s.remove(webhooks + "/NS") }))
	clitest.ExpectText(t, s.converge(), "Warning: Cannot apply the manifest", "failed calling webhook")
}

func TestAPlanNeedsNoPermissionToWriteNorAKubeconfigYet(t *testing.T) {
	s := newSite(t)
	s.declare("ConfigMap", "")
	s.Write("kubeconfig", shared.KubeconfigFor(s.proxy.URL, cluster.GuestToken))
	clitest.ExpectText(t, s.ExpectPlan(createX).Result, "forbidden")
	s.connect(`config_path = "not-written-yet"`)
	clitest.ExpectText(t, s.ExpectPlan(createX).Result, "not-written-yet")
	s.connect("")
	clitest.ExpectText(t, s.failToApply(), "no cluster is configured")
}
