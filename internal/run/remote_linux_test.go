package run

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
)

const fakeToken = "fake-token-5d1c"

// A service is a model of as much of HCP Terraform's API as a local plan without
// state needs. Only on Linux does a variable make the CLI trust its certificate.
type service struct {
	host       string
	isRemote   atomic.Bool
	runsPosted atomic.Int32
}

func newService(t *testing.T, m *clitest.Module) *service {
	t.Helper()
	s := &service{}
	server := httptest.NewTLSServer(s)
	t.Cleanup(server.Close)
	s.host = server.Listener.Addr().String()
	certificate := filepath.Join(m.Home, "certificate.pem")
	writeFile(t, certificate, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	m.Env = append(m.Env, "SSL_CERT_FILE="+certificate)
	return s
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("TFP-API-Version", "2.6")
	mode := "local"
	if s.isRemote.Load() {
		mode = "remote"
	}
	workspace := fmt.Sprintf(`{"type": "workspaces", "id": "ws-1", "attributes": {"name": "prod", "execution-mode": %q, "operations": %t,
		"terraform-version": "latest", "permissions": {"can-queue-run": true, "can-update": true}}}`, mode, s.isRemote.Load())
	switch path := strings.TrimPrefix(r.URL.Path, "/api/v2/"); {
	case path == "/.well-known/terraform.json":
		fmt.Fprint(w, `{"tfe.v2": "/api/v2/", "tfe.v2.1": "/api/v2/"}`)
	case r.Header.Get("Authorization") != "Bearer "+fakeToken:
		w.WriteHeader(http.StatusUnauthorized)
	case path == "ping":
		w.WriteHeader(http.StatusNoContent)
	case path == "organizations/acme/entitlement-set":
		fmt.Fprint(w, `{"data": {"type": "entitlement-sets", "id": "org-1", "attributes": {"operations": true}}}`)
	case path == "organizations/acme/workspaces/prod":
		fmt.Fprintf(w, `{"data": %s}`, workspace)
	case path == "organizations/acme/workspaces":
		fmt.Fprintf(w, `{"data": [%s], "meta": {"pagination": {"current-page": 1, "total-pages": 1}}}`, workspace)
	case strings.HasSuffix(path, "/configuration-versions"):
		s.runsPosted.Add(1)
		w.WriteHeader(http.StatusNotFound)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func (s *service) backend(kind string) string {
	return fmt.Sprintf("terraform {\n%s {\nhostname = %q\norganization = \"acme\"\nworkspaces { name = \"prod\" }\n}\n}\n", kind, s.host)
}

func (s *service) savedLogin() string {
	return fmt.Sprintf(`{"credentials": {%q: {"token": %q}}}`, s.host, fakeToken)
}

func TestCredentialsReachABackendThatDemandsThem(t *testing.T) {
	m := newModule(t, healthy)
	s := newService(t, m)
	useHomeConfiguration(t, m)
	m.Write("backend.tf", s.backend(`backend "remote"`))
	m.Write(settings.FileName, someMend) // so that our own question must be answered too
	login := filepath.Join(m.Home, ".terraform.d", "credentials.tfrc.json")
	writeFile(t, login, s.savedLogin())
	m.Run("init")
	wrapped := runtest.Wrap(t, m)
	result := wrapped.Run("plan", "-lock=false")
	expect(t, result, 0, overridesNotice, "1 to add")
	expectNo(t, result, "DEBUG")
	// The host has a port, and dash would drop a variable that is named for it.
	script := filepath.Join(m.Home, "bin", clitest.CLI().Program)
	writeFile(t, script, "#!/bin/sh\n"+clitest.Tool(t, clitest.CLI())+` "$@"`)
	expect(t, runCommand(t, m, script, "plan", "-lock=false"), 0, overridesNotice, "1 to add")

	must(t, os.Remove(login))
	expect(t, finish(t, wrapped.Command(t.Context(), "plan", "-lock=false")), 1, "cannot tell whether", "401 Unauthorized")

	writeFile(t, filepath.Join(m.Home, ".terraform.d", "helper.tfrc"), `credentials_helper "fake" { args = ["`+fakeToken+`"] }`)
	writeFile(t, filepath.Join(m.Home, ".terraform.d", "plugins", "terraform-credentials-fake"), "#!/bin/sh\necho \"{\\\"token\\\": \\\"$1\\\"}\"\n")
	expect(t, wrapped.Run("plan", "-lock=false"), 0, overridesNotice, "1 to add")
}

func TestARemoteRunIsANoticeOrWithMendsAnError(t *testing.T) {
	m := newModule(t, healthy)
	s := newService(t, m)
	useHomeConfiguration(t, m)
	m.Write("backend.tf", s.backend("cloud"))
	writeFile(t, filepath.Join(m.Home, ".terraform.d", "credentials.tfrc.json"), s.savedLogin())
	s.isRemote.Store(true)
	m.Run("init")
	wrapped := runtest.Wrap(t, m)

	m.Write(settings.FileName, someMend)
	expect(t, finish(t, wrapped.Command(t.Context(), "plan")), 1, s.host+"/acme/prod runs remotely", "cannot take effect")
	if s.runsPosted.Load() != 0 {
		t.Error("a remote run was started without the mend")
	}
	m.Write(settings.FileName, "")
	expect(t, wrapped.Fail("plan"), 1, "nothing is wrapped: the workspace") // the model takes no runs
	if s.runsPosted.Load() == 0 {
		t.Error("the CLI did not try a remote run")
	}
}
