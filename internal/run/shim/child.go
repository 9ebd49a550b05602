package shim

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/wire/plugin"
	"terraform.local/asplanned/internal/wire/process"
)

// A child is a provider behind the shim. If it ends, the shim stays and fails
// each call as a lost connection does, which is what the CLI would have seen.
type child struct {
	// Protocol is 5 or 6.
	Protocol int

	of *children
	// process starts the provider at its first use.
	process func() (*plugin.Process, error)
}

// children starts the shim's providers, and ends them with it.
type children struct {
	config Config
	// recorder is set once the locked provider has started.
	recorder *recorder
	launch   plugin.Launch
	// markServing is called at each call of the CLI.
	markServing func()

	mu      sync.Mutex
	started []*plugin.Process
}

func newChildren(config Config) *children {
	serving := make(chan struct{})
	return &children{
		config:      config,
		markServing: sync.OnceFunc(func() { close(serving) }),
		launch: plugin.Launch{
			Env:       providerEnvironment(config),
			SocketDir: config.CommandDir,
			MutualTLS: true,
			Log:       os.Stderr,
			SkipTrace: !cliKeepsLog(),
			Stdout:    relay{serving, &os.Stdout},
			Stderr:    relay{serving, &os.Stderr},
		},
	}
}

// cliKeepsLog reports whether a log may have been asked for. If not, the CLI parses a provider's trace only to drop it.
func cliKeepsLog() bool {
	return slices.ContainsFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "TF_LOG") || strings.HasPrefix(entry, "TF_TEMP_LOG")
	})
}

func providerEnvironment(config Config) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(config.UnsetEnv, name)
	})
	return append(inherited, config.SetEnv...)
}

// running returns the child for a provider that has been started.
func (c *children) running(process *plugin.Process) *child {
	return &child{Protocol: process.Protocol, of: c, process: func() (*plugin.Process, error) { return process, nil }}
}

func (c *children) start(binary string, transferable bool) (*plugin.Process, error) {
	launch := c.launch
	launch.Binary, launch.Transferable = binary, transferable
	if binary == c.config.OurProvider || c.config.Address == release.Address {
		// Our provider cannot tell the command by its parent, which is this shim.
		launch.Env = append(slices.Clip(launch.Env), process.CommandDirVariable+"="+c.config.CommandDir)
	}
	// No call of the CLI may cancel what all later calls depend on.
	return c.add(plugin.Start(context.Background(), launch))
}

func (c *children) attach(spare plugin.Handle) (*plugin.Process, error) {
	return c.add(plugin.Attach(spare, c.launch))
}

func (c *children) add(process *plugin.Process, err error) (*plugin.Process, error) {
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.started = append(c.started, process)
	return process, nil
}

// handOn lets a child outlive the shim, if it can and if leave takes it.
func (c *children) handOn(child *child, leave func(plugin.Handle) bool) {
	process, err := child.process()
	if err != nil {
		return
	}
	handle, err := process.Detach()
	if err != nil {
		return
	}
	if !leave(handle) {
		process.Kill()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.started = slices.DeleteFunc(c.started, func(started *plugin.Process) bool { return started == process })
}

func (c *children) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	var closing sync.WaitGroup
	for _, started := range c.started {
		closing.Go(started.Close)
	}
	closing.Wait()
}

// A relay passes on what a provider prints. It waits until the shim serves, since
// go-plugin then replaces os.Stdout and os.Stderr by its stream to the CLI. Before
// that, standard output carries the handshake.
type relay struct {
	serving <-chan struct{}
	to      **os.File
}

func (r relay) Write(p []byte) (int, error) {
	<-r.serving
	return (*r.to).Write(p)
}
