package manifest_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
)

// tunnel starts an HTTP proxy that leads to the cluster, whatever it is asked for.
func tunnel(t *testing.T) (url string, used *atomic.Bool) {
	used = &atomic.Bool{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		used.Store(true)
		upstream, err := net.Dial("tcp", strings.TrimPrefix(shared.URL, "https://"))
		if err != nil {
			t.Error(err)
			return
		}
		defer upstream.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, upstream) }() // either end may hang up
		_, _ = io.Copy(upstream, client)
	}))
	t.Cleanup(server.Close)
	return server.URL, used
}

func TestEachWayOfConnectingReachesTheCluster(t *testing.T) {
	s := newSite(t)
	s.declare("ConfigMap", "")
	s.Apply()
	s.Write("tls.crt", shared.Certificate)
	s.Write("tls.key", shared.Key)
	proxy, proxied := tunnel(t)
	host, token := fmt.Sprintf("host = %q\n", shared.URL), fmt.Sprintf("token = %q\n", cluster.AdminToken)
	const trust = "cluster_ca_certificate = file(\"tls.crt\")\n"
	for _, arguments := range []string{
		host + trust + "client_certificate = file(\"tls.crt\")\n client_key = file(\"tls.key\")",
		host + token + "insecure = true",
		host + token + trust + fmt.Sprintf("tls_server_name = %q\n proxy_url = %q", cluster.ServerName, proxy),
		host + trust + `exec {
		  api_version = "client.authentication.k8s.io/v1"
		  command     = "sh"
		  args        = ["-c", "echo \"$CREDENTIAL\""]
		  env = { CREDENTIAL = jsonencode({ apiVersion = "client.authentication.k8s.io/v1", kind = "ExecCredential", status = { ` + token + ` } }) }
		}`,
	} {
		s.connect(arguments)
		expectNoText(t, s.ExpectEmptyPlan(), "Warning")
	}
	if !proxied.Load() {
		t.Error("proxy_url was not used")
	}

	s.connect(host + token + trust + `tls_server_name = "other.invalid"`)
	clitest.ExpectText(t, s.Fail("plan"), "certificate is valid for")

	s.Write("provider.tf", "")
	s.Env = append(s.Env, "KUBE_HOST="+shared.URL, "KUBE_TOKEN="+cluster.AdminToken, "KUBE_CLUSTER_CA_CERT_DATA="+shared.Certificate)
	s.ExpectEmptyPlan()
}

func TestWithoutAManifestTheConnectionIsNeverUsed(t *testing.T) {
	s := newSite(t)
	s.connect(`config_path = "missing"`)
	s.configure(`resource "time_static" "t" { provider = kubernetes }`)
	s.converge()
}

func TestAnAdoptedObjectIsNotTakenForDeletedWhileAVariableNamesAnotherCluster(t *testing.T) {
	s := newSite(t)
	s.declare("ConfigMap", "")
	s.Apply()
	s.remove(configMaps + "/x")
	s.Env = append(s.Env, "KUBE_CONFIG_PATH=other")
	s.ExpectPlan(createX)

	// The official provider does not record where it applied.
	state := clitest.ReadFile(t, filepath.Join(s.Dir, cli.StateFile))
	s.Write(cli.StateFile, strings.Replace(state, `"private"`, `"unused"`, 1))
	clitest.ExpectText(t, s.Fail("plan"), "may be in another cluster", "KUBE_CONFIG_PATH")
}
