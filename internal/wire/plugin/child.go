package plugin

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"time"

	"terraform.local/asplanned/internal/wire/process"
)

// A child is the provider's process, as go-plugin's runner.Runner. Unlike the
// stock runner it notices an exit at once, even if a grandchild holds the pipes
// open, and it can end the whole process group.
type child struct {
	cmd    *exec.Cmd
	launch Launch
	stdout *os.File
	stderr tail
	exited chan struct{}
	// emptyStderr feeds the reader that Stderr returned, and is never written to.
	emptyStderr *io.PipeWriter
}

func (c *child) Start(context.Context) error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer writer.Close()
	c.cmd.Stdout, c.cmd.Stderr, c.cmd.WaitDelay = writer, &c.stderr, 200*time.Millisecond
	if c.launch.Log != nil {
		c.cmd.Stderr = c.launch.Log
	}
	if c.launch.Isolated {
		process.Isolate(c.cmd)
	} else {
		process.EndWithParent(c.cmd)
	}
	start := c.launch.Starter
	if start == nil {
		start = process.Start
	}
	wait, err := start(c.cmd)
	if err != nil {
		return errors.Join(err, reader.Close())
	}
	c.stdout, c.exited = reader, make(chan struct{})
	go func() {
		// The status is read from ProcessState.
		_ = wait()
		c.sendKill()
		reader.Close()
		close(c.exited)
	}()
	return nil
}

func (c *child) Wait(context.Context) error {
	<-c.exited
	return nil
}

func (c *child) Kill(context.Context) error {
	c.kill()
	return nil
}

func (c *child) kill() {
	if c.exited != nil && !c.exitsWithin(0) {
		c.sendKill()
		<-c.exited
	}
}

func (c *child) sendKill() {
	if c.launch.Isolated {
		process.Kill(c.cmd)
		return
	}
	_ = c.cmd.Process.Kill() // fails only if it has ended
}

func (c *child) exitsWithin(d time.Duration) bool {
	if d > 0 {
		select {
		case <-c.exited:
		case <-time.After(d):
		}
	}
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

// Stderr is empty, which spares go-plugin from parsing every line of the log. It
// ends only once Stdout is called: go-plugin adds the second reader to a WaitGroup
// on which it already waits, and that is a race if the first has finished.
func (c *child) Stderr() io.ReadCloser {
	reader, writer := io.Pipe()
	c.emptyStderr = writer
	return reader
}

func (c *child) Stdout() io.ReadCloser {
	c.emptyStderr.Close()
	return c.stdout
}

func (c *child) Name() string                    { return c.cmd.Path }
func (c *child) ID() string                      { return strconv.Itoa(c.cmd.Process.Pid) }
func (c *child) Diagnose(context.Context) string { return "" }

func (c *child) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (c *child) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const size = 128 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*size {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-size:]...)
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.kept)
}
