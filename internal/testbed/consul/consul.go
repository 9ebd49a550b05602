// Package consul runs a real Consul, in its development mode, on loopback ports.
//
// Register no health check and join no other agent: Consul would contact them.
package consul

import (
	"context"
	"os/exec"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/daemon"
	"terraform.local/asplanned/internal/testbed/tools"
)

// A Server is a running Consul, which keeps its data in memory.
type Server struct {
	*daemon.Process
	// Address is the host and port of the HTTP API.
	Address string
}

// Start runs a server with dir as its home, and waits until it has elected itself.
func Start(ctx context.Context, dir string) (*Server, error) {
	binary, err := tools.Consul.Path()
	if err != nil {
		return nil, err
	}
	ports, err := daemon.FreePorts(4)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(binary, "agent", "-dev", "-node=test", "-bind=127.0.0.1", "-client=127.0.0.1",
		"-http-port="+ports[0], "-serf-lan-port="+ports[1], "-serf-wan-port="+ports[2], "-server-port="+ports[3],
		"-dns-port=-1", "-grpc-port=-1", "-hcl=disable_update_check=true")
	cmd.Dir, cmd.Env = dir, cli.Environment(dir)
	s := &Server{Address: "127.0.0.1:" + ports[0]}
	// Without a leader, the catalog answers with an error.
	ready := daemon.Answers("http://" + s.Address + "/v1/catalog/nodes")
	if s.Process, err = daemon.Start(ctx, cmd, dir, ready); err != nil {
		return nil, err
	}
	return s, nil
}

// Arguments returns the HCL that leads a `provider "consul"` block here.
func (s *Server) Arguments() string { return "\n  address = \"" + s.Address + "\"\n" }
