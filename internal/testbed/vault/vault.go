// Package vault runs a real Vault, in its development mode, on a loopback port.
//
// Use only resource types that make Vault contact nothing, and give a mount or an
// auth backend a fixed type.
package vault

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// Token is the root token of every server.
const Token = "fake-root-token"

// A Server is a running Vault, which keeps its data in memory.
type Server struct {
	URL string

	process *os.Process
	exited  chan struct{}
}

// New starts a server for one test.
func New(t testing.TB) *Server {
	t.Helper()
	clitest.Tool(t, tools.Vault)
	s, err := Start(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	return s
}

// Start runs a server with dir as its home, and waits until it answers.
func Start(ctx context.Context, dir string) (*Server, error) {
	binary, err := tools.Vault.Path()
	if err != nil {
		return nil, err
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "vault.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(binary, "server", "-dev", "-dev-no-store-token", "-dev-listen-address="+address)
	cmd.Stdout, cmd.Stderr = log, log
	// Without an address for D-Bus, a library inside Vault starts a bus that outlives it.
	cmd.Env = append(cli.Environment(dir), "VAULT_DEV_ROOT_TOKEN_ID="+Token, "DBUS_SESSION_BUS_ADDRESS="+os.DevNull)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + address, process: cmd.Process, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Stop kills it, and an early exit is explained by the log
		close(s.exited)
	}()
	if err := s.awaitReady(ctx); err != nil {
		s.Stop()
		output, readErr := os.ReadFile(log.Name())
		return nil, fmt.Errorf("starting Vault: %w\n%s", errors.Join(err, readErr), output)
	}
	return s, nil
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// awaitReady waits for the mount that the development mode makes last.
func (s *Server) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for {
		err := s.Request(ctx, http.MethodGet, "sys/mounts/secret", "")
		if err == nil {
			return nil
		}
		select {
		case <-s.exited:
			return errors.New("it exited")
		case <-ctx.Done():
			return err
		case <-time.After(100 * time.Millisecond):
		}
	}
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

// Stop ends the server and waits for it.
func (s *Server) Stop() {
	_ = s.process.Kill() // fails only if it has already exited
	<-s.exited
}

// Arguments returns the HCL that leads a `provider "vault"` block here.
func (s *Server) Arguments() string {
	return fmt.Sprintf("\n  address          = %q\n  token            = %q\n  skip_child_token = true\n", s.URL, Token)
}
