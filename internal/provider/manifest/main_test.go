package manifest_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
)

// shared is the cluster of all tests. The first one that needs it starts it.
var (
	shared      *cluster.Cluster
	startShared = sync.OnceValue(func() (err error) {
		if shared, err = cluster.Start(context.Background()); err != nil {
			return err
		}
		return shared.Define(context.Background(), cluster.CertificateDefinitions)
	})
	namespaces atomic.Int64
)

func TestMain(m *testing.M) {
	code := clitest.Main(m)
	if shared != nil {
		shared.Stop()
	}
	os.Exit(code)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// x is the address of the resource in most tests.
const x = "kubernetes_manifest.x"

// The collections that tests use. NS stands for the test's namespace.
const (
	configMaps   = "/api/v1/namespaces/NS/configmaps"
	secrets      = "/api/v1/namespaces/NS/secrets"
	services     = "/api/v1/namespaces/NS/services"
	deployments  = "/apis/apps/v1/namespaces/NS/deployments"
	certificates = "/apis/certs.example.test/v1/namespaces/NS/certificates"
	issuers      = "/apis/certs.example.test/v1/namespaces/NS/issuers"
)

// A site is a module on our provider as it is shipped, with a namespace and a
// proxy of its own. In all that it is given, NS stands for that namespace.
type site struct {
	*clitest.Module
	t         *testing.T
	namespace string
	proxy     *cluster.Proxy
}

// newNamespace starts the shared cluster if need be, and makes a namespace in it.
func newNamespace(t testing.TB) string {
	t.Helper()
	clitest.SkipIfShort(t)
	must(t, startShared())
	name := fmt.Sprintf("t%d", namespaces.Add(1))
	_, err := shared.Create(t.Context(), "/api/v1/namespaces", "metadata: {name: "+name+"}")
	must(t, err)
	return name
}

func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	s := &site{t: t, namespace: newNamespace(t), proxy: shared.NewProxy(), Module: clitest.NewModule(t)}
	t.Cleanup(s.proxy.Close)
	s.MirrorOurs()
	s.Write("kubeconfig", shared.KubeconfigFor(s.proxy.URL, cluster.AdminToken))
	s.Write("versions.tf", cli.Requiring("kubernetes"))
	s.connect(`config_path = "kubeconfig"`)
	s.Run("init")
	return s
}

func (s *site) expand(text string) string { return strings.ReplaceAll(text, "NS", s.namespace) }

// connect sets the content of the kubernetes block.
func (s *site) connect(arguments string) {
	s.Write("provider.tf", "provider \"kubernetes\" {\n kubernetes {\n"+arguments+"\n }\n}\n")
}

// configure replaces main.tf.
func (s *site) configure(config string) { s.Write("main.tf", s.expand(config)) }

// useCase takes main.tf from a shared case.
func (s *site) useCase(name string) {
	s.configure(strings.ReplaceAll(clitest.ReadFile(s.t, "testdata/cases/"+name+"/main.tf"), `"default"`, `"NS"`))
}

// declare makes x the only resource.
func (s *site) declare(kind, fields string, arguments ...string) {
	s.configure(resource("x", kind, fields, arguments...))
}

// resource returns a resource whose object has the same name. Fields that start
// with "labels", "annotations" or "finalizers" go into metadata, up to a ";".
func resource(name, kind, fields string, arguments ...string) string {
	apiVersion := map[string]string{"Deployment": "apps/v1", "Certificate": "certs.example.test/v1", "Issuer": "certs.example.test/v1"}[kind]
	if group, bare, ok := strings.Cut(kind, " "); ok {
		apiVersion, kind = group, bare
	} else if apiVersion == "" {
		apiVersion = "v1"
	}
	metadata := ""
	if strings.HasPrefix(fields, "labels") || strings.HasPrefix(fields, "annotations") || strings.HasPrefix(fields, "finalizers") {
		metadata, fields, _ = strings.Cut(fields, ";")
	}
	return fmt.Sprintf(`
resource "kubernetes_manifest" %[1]q {
  manifest = {
    apiVersion = %[2]q
    kind       = %[3]q
    metadata   = { name = %[1]q, namespace = "NS", %[4]s }
    %[5]s
  }
  %[6]s
}
`, name, apiVersion, kind, metadata, fields, strings.Join(arguments, "\n"))
}

// deployment returns the fields of a Deployment with these containers.
func deployment(spec, containers string) string {
	return fmt.Sprintf(`spec = {
	  %s
	  selector = { matchLabels = { app = "web" } }
	  template = { metadata = { labels = { app = "web" } }, spec = { containers = [%s] } }
	}`, spec, containers)
}

const (
	web   = `{ name = "web", image = "web:1" }`
	force = "field_manager { force_conflicts = true }"
)

var (
	updateX  = map[string]string{x: "update"}
	createX  = map[string]string{x: "create"}
	replaceX = map[string]string{x: "delete,create"}
)

// converge applies, and requires the next plan to be empty.
func (s *site) converge(args ...string) cli.Result {
	s.t.Helper()
	result := s.Apply(args...)
	s.ExpectEmptyPlan(args...)
	return result
}

func (s *site) failToApply() cli.Result {
	s.t.Helper()
	return s.Fail("apply", "-auto-approve")
}

// expectDiff requires an update of x that prints these phrases.
func (s *site) expectDiff(phrases ...string) cli.Result {
	s.t.Helper()
	plan := s.ExpectPlan(updateX)
	clitest.ExpectText(s.t, plan.Result, phrases...)
	return plan.Result
}

func (s *site) get(path string) cluster.Object {
	s.t.Helper()
	object, err := shared.Get(s.t.Context(), s.expand(path))
	must(s.t, err)
	return object
}

func (s *site) create(collection, object string) {
	s.t.Helper()
	_, err := shared.Create(s.t.Context(), s.expand(collection), s.expand(object))
	must(s.t, err)
}

func (s *site) patch(path, patch string) {
	s.t.Helper()
	_, err := shared.Patch(s.t.Context(), s.expand(path), s.expand(patch))
	must(s.t, err)
}

func (s *site) remove(path string) {
	s.t.Helper()
	must(s.t, shared.Delete(s.t.Context(), s.expand(path)))
}

func (s *site) exists(path string) bool {
	_, err := shared.Get(s.t.Context(), s.expand(path))
	status, ok := errors.AsType[*cluster.StatusError](err)
	return !ok || status.Code != http.StatusNotFound
}

// eventually waits for something that the API server does in its own time.
func (s *site) eventually(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("waited in vain until %s", what)
		}
	}
}

func (s *site) uid(path string) string { return fmt.Sprint(cluster.At(s.get(path), "metadata.uid")) }

// expectLive requires a field on the server, as fmt.Sprint prints it.
func (s *site) expectLive(path, field, want string) {
	s.t.Helper()
	if got := fmt.Sprint(cluster.At(s.get(path), field)); got != want {
		s.t.Errorf("%s of %s is %s, want %s", field, path, got, want)
	}
}

// stored returns a part of x's object in the state.
func (s *site) stored(field string) any {
	s.t.Helper()
	return cluster.At(s.Instance(x).Attributes["object"], "value."+field)
}

func (s *site) expectNoWrites() {
	s.t.Helper()
	for _, request := range s.proxy.TakeRequests() {
		if request.IsWrite() {
			s.t.Errorf("wrote to the cluster: %+v", request)
		}
	}
}

func expectNoText(t testing.TB, result cli.Result, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(result.Text(), phrase) {
			t.Errorf("the output has %q:\n%s", phrase, result.Output())
		}
	}
}

func replaceAll(text string, oldAndNew ...string) string {
	return strings.NewReplacer(oldAndNew...).Replace(text)
}
