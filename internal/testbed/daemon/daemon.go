// Package daemon runs a server program for a test.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const startTimeout = 2 * time.Minute

// A Process is a running server.
type Process struct {
	process *os.Process
	exited  chan struct{}
}

// FreeAddress returns a loopback address whose port was free a moment ago.
func FreeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// Start runs cmd with its log in dir, and waits until ready succeeds. If the server
// exits first or is never ready, the error holds the log.
func Start(ctx context.Context, cmd *exec.Cmd, dir string, ready func(context.Context) error) (*Process, error) {
	name := filepath.Base(cmd.Path)
	log, err := os.Create(filepath.Join(dir, name+".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{process: cmd.Process, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Stop kills it, and an early exit is explained by the log
		close(p.exited)
	}()
	if err := p.await(ctx, ready); err != nil {
		p.Stop()
		output, readErr := os.ReadFile(log.Name())
		return nil, fmt.Errorf("starting %s: %w\n%s", name, errors.Join(err, readErr), output)
	}
	return p, nil
}

func (p *Process) await(ctx context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-p.exited:
			return errors.New("it exited")
		case <-ctx.Done():
			return err
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Stop ends the server and waits for it.
func (p *Process) Stop() {
	_ = p.process.Kill() // fails only if it has already exited
	<-p.exited
}
