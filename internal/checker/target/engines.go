package target

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/engine"
)

// startEngines makes the engines, and configures the first one's provider in both versions.
func (t *Target) startEngines(ctx context.Context, workers int, first *firstProcess) error {
	t.Engines = []*engine.Engine{t.newEngine(first)}
	for len(t.Engines) < workers {
		e, err := t.NewEngine()
		if err != nil {
			return err
		}
		t.Engines = append(t.Engines, e)
	}
	if err := t.Engines[0].Connect(ctx); err != nil {
		return fmt.Errorf("%w\n%s", err, t.configurationHint())
	}
	if old := t.Engines[0].Old(); old != nil {
		if err := old.Connect(ctx); err != nil {
			return fmt.Errorf("--from: %w", err)
		}
	}
	return nil
}

// NewEngine returns a further engine with a home folder of its own, which the caller must close.
func (t *Target) NewEngine() (*engine.Engine, error) {
	home, err := t.TempDir("home-")
	if err != nil {
		return nil, err
	}
	return t.newEngine(&firstProcess{home: home}), nil
}

// engineConfig returns what all engines have in common.
func (t *Target) engineConfig() engine.Config {
	config := engine.Config{
		Catalog: t.Catalog, Journal: t.Journal, CleanUpTime: t.Policy.CallTimeout, Reset: t.Reset,
		Redact: func(text string, secrets []string) string { return t.Secrets.With(secrets...).Text(text) },
	}
	if t.Policy.RealTarget {
		config.Seen = &t.Seen
	}
	return config
}

func (t *Target) newEngine(first *firstProcess) *engine.Engine {
	config := t.engineConfig()
	if t.Old != nil {
		// Both versions have one home, so that the files which one writes are there for the other.
		old := config
		old.Catalog = t.Old.Catalog
		old.Start = configuring(t.Old.config, func(ctx context.Context) (*client.Provider, error) {
			return client.Start(ctx, t.launch(t.Old.Provider, first.home), t.Old.Catalog)
		})
		config.Old = engine.New(old)
	}
	config.Start = configuring(t.providerConfig, func(ctx context.Context) (*client.Provider, error) {
		if running := first.take(); running != nil {
			return running, nil
		}
		return t.StartProvider(ctx, first.home)
	})
	return engine.New(config)
}

// configuring returns a function that starts a provider and then configures it.
func configuring(config cty.Value, start func(context.Context) (*client.Provider, error)) func(context.Context) (engine.Provider, error) {
	return func(ctx context.Context) (engine.Provider, error) {
		provider, err := start(ctx)
		if err != nil {
			return nil, err
		}
		if err := provider.Configure(ctx, config); err != nil {
			provider.Close()
			return nil, fmt.Errorf("configuring the provider: %w", err)
		}
		return provider, nil
	}
}

// ParallelEngines returns the engines that may play any scenario at the same time.
// On a real target that is one, since two objects of one name would collide.
func (t *Target) ParallelEngines() []*engine.Engine {
	if t.Policy.RealTarget {
		return t.Engines[:min(1, len(t.Engines))]
	}
	return t.Engines
}

// InParallel does the work for each item on one of the engines.
func InParallel[T any](engines []*engine.Engine, items []T, work func(*engine.Engine, T) error) error {
	queue := make(chan T, len(items))
	for _, item := range items {
		queue <- item
	}
	close(queue)
	errs := make([]error, len(engines))
	var workers sync.WaitGroup
	for i, e := range engines {
		workers.Go(func() {
			for item := range queue {
				errs[i] = errors.Join(errs[i], work(e, item))
			}
		})
	}
	workers.Wait()
	return errors.Join(errs...)
}
