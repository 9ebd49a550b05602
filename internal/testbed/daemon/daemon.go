// Package daemon runs a server program for a test.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"terraform.local/asplanned/internal/wire/process"
)

const startTimeout = 2 * time.Minute

// A Process is a running server.
type Process struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

// FreeAddresses returns distinct loopback addresses whose ports were free a moment ago.
func FreeAddresses(count int) ([]string, error) {
	var addresses []string
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}

// FreePorts is FreeAddresses for a server that takes 127.0.0.1 and a port apart.
func FreePorts(count int) ([]string, error) {
	ports, err := FreeAddresses(count)
	for i, address := range ports {
		_, ports[i], _ = strings.Cut(address, ":")
	}
	return ports, err
}

// Answers returns a check for Start that passes once a GET of url succeeds.
func Answers(url string) func(context.Context) error {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("GET %s: %s", url, response.Status)
		}
		return nil
	}
}

// Launch runs cmd with its log in dir, and does not wait until it is ready.
func Launch(cmd *exec.Cmd, dir string) (*Process, error) {
	log, err := os.Create(filepath.Join(dir, filepath.Base(cmd.Path)+".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	p := &Process{cmd: cmd, log: log.Name(), exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		defer close(p.exited)
		// A test that panics or times out must not leave a server behind. The kernel
		// watches the starting thread, so that must live as long as the command.
		runtime.LockOSThread()
		process.EndWithParent(cmd)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // exitError reports it, with the log
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// Start launches cmd and waits until ready succeeds.
func Start(ctx context.Context, cmd *exec.Cmd, dir string, ready func(context.Context) error) (*Process, error) {
	p, err := Launch(cmd, dir)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := Await(ctx, func() error { return ready(ctx) }, p); err != nil {
		p.Stop()
		return nil, fmt.Errorf("starting %s: %w", filepath.Base(cmd.Path), err)
	}
	return p, nil
}

// Await repeats a check until it passes, or one of the servers or the context ends.
func Await(ctx context.Context, check func() error, servers ...*Process) error {
	for {
		err := check()
		if err == nil {
			return nil
		}
		for _, p := range servers {
			if err := p.exitError(); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// exitError returns the end of the server's log as an error, if it has ended.
func (p *Process) exitError() error {
	select {
	case <-p.exited:
		log, _ := os.ReadFile(p.log) // an unreadable log leaves the exit status
		return fmt.Errorf("%s: %s\n%s", filepath.Base(p.cmd.Path), p.cmd.ProcessState, log[max(0, len(log)-2000):])
	default:
		return nil
	}
}

// Stop kills the server and waits for it. Its data is thrown away, and a graceful stop is slow.
func (p *Process) Stop() { p.StopWith(os.Kill) }

// StopWith is Stop for a server that leaves something behind if it is killed.
func (p *Process) StopWith(signal os.Signal) {
	_ = p.cmd.Process.Signal(signal) // fails only if it has already exited
	<-p.exited
}
