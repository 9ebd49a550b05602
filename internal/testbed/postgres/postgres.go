// Package postgres runs a real PostgreSQL on a loopback port.
package postgres

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/daemon"
	"terraform.local/asplanned/internal/testbed/tools"
)

// User is the superuser of every server, and needs no password.
const User = "postgres"

// A Server is a running PostgreSQL.
type Server struct {
	Port string

	dir     string
	process *daemon.Process
}

// Start runs a server, and waits until it takes connections. It makes its own
// folder, because it may run as another user. The caller must call Stop.
func Start(ctx context.Context) (*Server, error) {
	if _, err := tools.PostgreSQL.Path(); err != nil {
		return nil, err
	}
	ports, err := daemon.FreePorts(1)
	if err != nil {
		return nil, err
	}
	s := &Server{Port: ports[0]}
	if s.dir, err = os.MkdirTemp("", "asplanned-postgres-"); err != nil {
		return nil, err
	}
	if err := s.start(ctx); err != nil {
		os.RemoveAll(s.dir)
		return nil, err
	}
	return s, nil
}

func (s *Server) start(ctx context.Context) error {
	bin, user, err := leaveRoot(s.dir)
	if err != nil {
		return err
	}
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, program), args...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, cli.Environment(s.dir), &user
		return cmd
	}
	initdb := command("initdb", "--pgdata=data", "--auth=trust", "--username="+User, "--encoding=UTF8", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	server := command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", s.Port, "-k", "", "-F")
	s.process, err = daemon.Start(ctx, server, s.dir, func(ctx context.Context) error {
		probe := filepath.Join(bin, "pg_isready")
		return exec.CommandContext(ctx, probe, "-h", "127.0.0.1", "-p", s.Port, "-U", User).Run()
	})
	return err
}

// Stop ends the server and removes its files.
func (s *Server) Stop() {
	s.process.StopWith(syscall.SIGQUIT) // a kill would leave its shared memory behind
	os.RemoveAll(s.dir)
}

// Environment returns the variables that lead psql here.
func (s *Server) Environment() []string {
	return []string{"PGHOST=127.0.0.1", "PGPORT=" + s.Port, "PGUSER=" + User}
}

// Arguments returns the HCL that leads a `provider "postgresql"` block here.
func (s *Server) Arguments() string {
	return fmt.Sprintf(`
  host     = "127.0.0.1"
  port     = %s
  username = %q
  sslmode  = "disable"
`, s.Port, User)
}
