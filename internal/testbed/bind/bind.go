// Package bind runs a real BIND on a loopback port, with one zone that takes
// dynamic updates. It neither resolves nor notifies, so it contacts nothing.
package bind

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/daemon"
	"terraform.local/asplanned/internal/testbed/tools"
)

// Zone is the one zone of every server. It starts with the address of "ns".
const Zone = "example.test."

const records = `$TTL 300
@  IN SOA ns admin 1 3600 600 86400 60
@  IN NS  ns
ns IN A   127.0.0.1
`

// settings takes the port and the zone. Its paths are relative to the server's home.
const settings = `options {
  pid-file none;
  session-keyfile "session.key";
  listen-on port %s { 127.0.0.1; };
  listen-on-v6 { none; };
  recursion no;
  dnssec-validation no;
  notify no;
};
controls {};
zone %q {
  type primary;
  file "zone";
  allow-update { 127.0.0.1; };
};
`

// A Server is a running BIND.
type Server struct {
	*daemon.Process
	// Port takes UDP and TCP on 127.0.0.1.
	Port string
}

// Start runs a server with dir as its home, and waits until it answers for Zone.
func Start(ctx context.Context, dir string) (*Server, error) {
	binary, err := tools.BIND.Path()
	if err != nil {
		return nil, err
	}
	ports, err := daemon.FreePorts(1)
	if err != nil {
		return nil, err
	}
	s := &Server{Port: ports[0]}
	file := filepath.Join(dir, "named.conf")
	if err := errors.Join(
		os.WriteFile(file, fmt.Appendf(nil, settings, s.Port, Zone), 0o644),
		os.WriteFile(filepath.Join(dir, "zone"), []byte(records), 0o644),
	); err != nil {
		return nil, err
	}
	cmd := exec.Command(binary, "-g", "-4", "-n", "1", "-c", file)
	cmd.Dir, cmd.Env = dir, cli.Environment(dir)
	if s.Process, err = daemon.Start(ctx, cmd, dir, s.ready); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Server) ready(ctx context.Context) error {
	dig := filepath.Join(tools.BIND.BinDir(), "dig")
	query := exec.CommandContext(ctx, dig, "-r", "+short", "+tcp", "-p", s.Port, "@127.0.0.1", "ns."+Zone)
	answer, err := query.Output()
	if err == nil && strings.TrimSpace(string(answer)) != "127.0.0.1" {
		return fmt.Errorf("the zone is not loaded: got %q", answer)
	}
	return err
}

// Arguments returns the HCL that leads a `provider "dns"` block here. That serves its
// resources. Its data sources would ask the machine's own resolver, so use none.
func (s *Server) Arguments() string {
	return "\n  update {\n    server = \"127.0.0.1\"\n    port   = " + s.Port + "\n  }\n"
}
