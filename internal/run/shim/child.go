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

	of      *children
	process *plugin.Process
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
			Stdout:    relay{serving, &os.Stdout},
			Stderr:    relay{serving, &os.Stderr},
		},
	}
}

func providerEnvironment(config Config) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(config.UnsetEnv, name)
	})
	return append(inherited, config.SetEnv...)
}

func (c *children) start(ctx context.Context, binary string) (*child, error) {
	launch := c.launch
	launch.Binary = binary
	if binary == c.config.OurProvider || c.config.Address == release.Address {
		// Our provider cannot tell the command by its parent, which is this shim.
		launch.Env = append(slices.Clip(launch.Env), process.CommandDirVariable+"="+c.config.CommandDir)
	}
	process, err := plugin.Start(ctx, launch)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.started = append(c.started, process)
	return &child{Protocol: process.Protocol, of: c, process: process}, nil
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
