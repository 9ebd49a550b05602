package cluster

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"terraform.local/asplanned/internal/process"
	"terraform.local/asplanned/internal/testbed/tools"
)

// A serverProcess is one of the cluster's servers.
type serverProcess struct {
	cmd  *exec.Cmd
	log  string
	done chan struct{}
}

func (c *Cluster) run(tool tools.Tool, args ...string) error {
	binary, err := tool.Path()
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(c.dir, tool.Program+".log"))
	if err != nil {
		return err
	}
	p := &serverProcess{cmd: exec.Command(binary, args...), log: log.Name(), done: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = c.dir, []string{"HOME=" + c.dir, "GOGC=300"}, log, log // collecting garbage is much of their work
	started := make(chan error)
	go func() {
		defer close(p.done)
		defer log.Close()
		// A test that panics or times out must not leave a server behind. The kernel
		// watches the starting thread, so that must live as long as the command.
		runtime.LockOSThread()
		process.EndWithParent(p.cmd)
		err := p.cmd.Start()
		started <- err
		if err == nil {
			_ = p.cmd.Wait() // exited reports it, with the log
		}
	}()
	if err := <-started; err != nil {
		return err
	}
	c.processes = append(c.processes, p)
	return nil
}

// exited returns the end of the process's log as an error, if it has ended.
func (p *serverProcess) exited() error {
	select {
	case <-p.done:
		log, _ := os.ReadFile(p.log) // an unreadable log leaves the exit status
		return fmt.Errorf("%s: %s\n%s", filepath.Base(p.cmd.Path), p.cmd.ProcessState, log[max(0, len(log)-2000):])
	default:
		return nil
	}
}

// kill does not ask first: the data is thrown away, and a graceful stop is slow.
func (p *serverProcess) kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.done
}

// freePorts returns distinct loopback ports that were free a moment ago.
func freePorts(count int) ([]string, error) {
	var ports []string
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		_, port, err := net.SplitHostPort(listener.Addr().String())
		if err != nil {
			return nil, err
		}
		ports = append(ports, port)
	}
	return ports, nil
}
