// Package vault runs a real Vault, in its development mode, on a loopback port.
//
// Use only resource types that make Vault contact nothing, and give a mount or an
// auth backend a fixed type.
package vault

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/daemon"
	"terraform.local/asplanned/internal/testbed/tools"
)

// Token is the root token of every server.
const Token = "fake-root-token"

// A Server is a running Vault, which keeps its data in memory.
type Server struct {
	*daemon.Process
	URL string
}

// New starts a server for one test.
func New(t testing.TB) *Server {
	t.Helper()
	return clitest.NewServer(t, tools.Vault, Start)
}

// Start runs a server with dir as its home, and waits until it answers.
func Start(ctx context.Context, dir string) (*Server, error) {
	binary, err := tools.Vault.Path()
	if err != nil {
		return nil, err
	}
	addresses, err := daemon.FreeAddresses(1)
	if err != nil {
		return nil, err
	}
	address := addresses[0]
	cmd := exec.Command(binary, "server", "-dev", "-dev-no-store-token", "-dev-listen-address="+address)
	// Without an address for D-Bus, a library inside Vault starts a bus that outlives it.
	cmd.Env = append(cli.Environment(dir), "VAULT_DEV_ROOT_TOKEN_ID="+Token, "DBUS_SESSION_BUS_ADDRESS="+os.DevNull)
	s := &Server{URL: "http://" + address}
	if s.Process, err = daemon.Start(ctx, cmd, dir, s.ready); err != nil {
		return nil, err
	}
	return s, nil
}

// ready looks for the mount that the development mode makes last.
func (s *Server) ready(ctx context.Context) error {
	return s.Request(ctx, http.MethodGet, "sys/mounts/secret", "")
}

// Request calls the API as root, as a change from outside Terraform would. path
// comes after /v1/, and body is JSON or empty.
func (s *Server) Request(ctx context.Context, method, path, body string) error {
	request, err := http.NewRequestWithContext(ctx, method, s.URL+"/v1/"+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("X-Vault-Token", Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	return nil
}

// Arguments returns the HCL that leads a `provider "vault"` block here.
func (s *Server) Arguments() string {
	return fmt.Sprintf("\n  address          = %q\n  token            = %q\n  skip_child_token = true\n", s.URL, Token)
}
