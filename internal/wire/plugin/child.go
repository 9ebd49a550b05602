package plugin

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"terraform.local/asplanned/internal/wire/process"
)

// A child is the provider's process, as go-plugin's runner.Runner. Unlike the
// stock runner it notices an exit at once, even if a grandchild holds the pipes
// open, and it can end the whole process group.
type child struct {
	// cmd is nil for a provider that another process has started.
	cmd    *exec.Cmd
	pid    int
	launch Launch
	stdout *os.File
	stderr tail
	exited chan struct{}
	// emptyStderr feeds the reader that Stderr returned, and is never written to.
	emptyStderr *io.PipeWriter

	// log is the other end of its standard error, which is copied until logEnded.
	log      *os.File
	logEnded chan struct{}
	// lifeline is set if it can be handed on.
	lifeline   *os.File
	isDetached atomic.Bool
}

// lastWords is how long a log is read after its provider has ended, since a grandchild may hold it open.
const lastWords = 500 * time.Millisecond

func (c *child) Start(context.Context) (err error) {
	var stdout, stderr, lifeline *os.File
	defer func() {
		closeAll(stdout, stderr, lifeline)
		if err != nil {
			closeAll(c.stdout, c.log, c.lifeline)
		}
	}()
	if c.stdout, stdout, err = os.Pipe(); err != nil {
		return err
	}
	if c.log, stderr, err = os.Pipe(); err != nil {
		return err
	}
	c.cmd.Stdout, c.cmd.Stderr = stdout, stderr
	if c.launch.Transferable {
		lifeline, c.lifeline = newLifeline()
	}
	switch {
	case lifeline != nil:
		c.cmd.ExtraFiles = []*os.File{lifeline}
	case c.launch.Isolated:
		process.Isolate(c.cmd)
	default:
		process.EndWithParent(c.cmd)
	}
	start := c.launch.Starter
	if start == nil {
		start = process.Start
	}
	wait, err := start(c.cmd)
	if err != nil {
		return err
	}
	c.pid, c.exited = c.cmd.Process.Pid, make(chan struct{})
	c.copyLog()
	go func() {
		// The status is read from ProcessState.
		_ = wait()
		c.awaitLog()
		c.sendKill()
		closeAll(c.stdout, c.log)
		close(c.exited)
	}()
	if lifeline != nil {
		return tieLifeline(lifeline, c.pid)
	}
	return nil
}

// newLifeline returns nil where a provider cannot be handed on.
func newLifeline() (providers, ours *os.File) {
	reader, writer, err := os.Pipe()
	if err != nil || !armLifeline(reader) {
		closeAll(reader, writer)
		return nil, nil
	}
	return reader, writer
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close() // a nil one only gives an error
	}
}

func (c *child) copyLog() {
	c.logEnded = make(chan struct{})
	go func() {
		defer close(c.logEnded)
		to := cmp.Or[io.Writer](c.launch.Log, &c.stderr)
		if c.launch.SkipTrace {
			copyWithoutTrace(to, c.log)
			return
		}
		_, _ = io.Copy(to, c.log) // it ends with the provider, or by Detach
	}()
}

func (c *child) awaitLog() {
	select {
	case <-c.logEnded:
	case <-time.After(lastWords):
	}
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
	switch {
	case c.exited == nil || c.exitsWithin(0):
	case c.cmd == nil:
		c.lifeline.Close()
		c.awaitLog()
		c.log.Close()
	default:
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
func (c *child) ID() string                      { return strconv.Itoa(c.pid) }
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
