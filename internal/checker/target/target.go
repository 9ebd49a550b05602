// Package target makes a provider ready for scenarios, and cleans up afterwards. It
// finds, starts and configures the provider, evaluates the examples and the settings,
// and creates the prerequisites.
package target

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/timetravel"
	"terraform.local/asplanned/internal/wire/plugin/locate"
	"terraform.local/asplanned/internal/wire/protocol"
)

// Config says which target to open, and what for.
type Config struct {
	Options
	// Workers is the number of engines, and at least 1.
	Workers int
	// Out receives the journal. It is made if it does not exist.
	Out string
	// Announce is told what is taking time. It may be nil.
	Announce func(phase string)

	// Settings and ChooseTypes are for a check. ChooseTypes is called before the
	// provider is configured, and picks from all of its types.
	Settings    *settings.File
	ChooseTypes func(all []string, set *examples.Set) ([]string, error)
	// Saved is for a replay. Out is then the finding's folder.
	Saved *scenario.File
	// Journal is for a sweep. It is the earlier run's, and stays open.
	Journal *journal.Journal
}

// A Target is a provider that is ready for scenarios. None of its exported fields changes
// after Open.
type Target struct {
	Options  Options
	Policy   Policy
	Provider locate.Provider
	Catalog  *protocol.Catalog
	// Old is nil without Options.From.
	Old *OldVersion
	// ProviderBlock is nil if the provider gets no configuration. ProviderBlockDir is
	// the absolute path at which it was found.
	ProviderBlock    *examples.ProviderBlock
	ProviderBlockDir string
	// Secrets holds those of the environment, the provider block, the examples, the
	// settings and the prerequisites.
	Secrets redact.Secrets

	// Types holds the chosen types or, for a replay, the finding's type.
	Types           []*Type
	SkippedExamples []examples.Skip
	// Saved is the scenario of Config.Saved, with the values of this run's prerequisites.
	Saved scenario.Scenario

	// Engines holds one for each worker. The first one's provider is running.
	Engines []*engine.Engine
	// Journal is nil without Options.Apply.
	Journal *journal.Journal
	// Seen is filled by the engines on a real target.
	Seen engine.Seen

	scratch        string
	providerConfig cty.Value
	// reset is the command that Reset runs in resetDir, or nil.
	reset    []string
	resetDir string
	// createdOut is Config.Out, if it did not exist before.
	createdOut string
}

// A SetupError is the error of an Open that has left objects behind.
type SetupError struct {
	Err       error
	Provider  locate.Provider
	Leftovers []journal.Entry
}

func (e *SetupError) Error() string { return e.Err.Error() }

// Open returns a target that the caller must Close, after CleanUp if it played
// anything. If it fails, it deletes the prerequisites that it has created.
func Open(ctx context.Context, config Config) (*Target, error) {
	if err := timetravel.Supported(); err != nil && config.TimeTravel {
		return nil, err
	}
	if config.Settings == nil {
		config.Settings = &settings.File{}
	}
	if config.Announce == nil {
		config.Announce = func(string) {}
	}
	set, err := loadExamples(config.Options, config.Settings)
	if err != nil {
		return nil, err
	}
	t := &Target{Options: config.Options, Policy: config.Policy(), Secrets: redact.FromEnvironment(append(os.Environ(), config.Env...))}
	if err := t.takeReset(config.Settings); err != nil {
		return nil, err
	}
	if t.reset != nil {
		config.Workers = 1 // a reset would disturb the scenarios of other workers
	}
	if t.scratch, err = makeScratch(); err != nil {
		return nil, err
	}
	if err = t.setUp(ctx, config, set); err == nil {
		return t, nil
	}
	defer t.Close()
	if config.Journal != nil {
		return nil, t.Secrets.Error(err)
	}
	leftovers, cleanUpErr := t.CleanUp(ctx)
	err = t.Secrets.Error(errors.Join(err, cleanUpErr))
	if len(leftovers) > 0 {
		return nil, &SetupError{Err: err, Provider: t.Provider, Leftovers: leftovers}
	}
	return nil, err
}

// setUp finds every mistake that the schema shows before it configures the provider,
// and configures it before it creates anything.
func (t *Target) setUp(ctx context.Context, config Config, set *examples.Set) error {
	first, err := t.readSchema(ctx)
	if err != nil {
		return err
	}
	defer first.closeUnlessTaken()
	if config.From != "" {
		if t.Old, err = t.readOldSchema(ctx, first.home); err != nil {
			return err
		}
	}
	if err := config.Settings.Check(t.Catalog); err != nil {
		return err
	}
	if t.Types, err = t.chooseTypes(config, set); err != nil {
		return err
	}
	if err := t.readProviderConfig(config, set); err != nil {
		return err
	}
	if err := t.openJournal(config); err != nil {
		return err
	}
	if err := t.Reset(ctx); err != nil {
		return err
	}
	if err := t.startEngines(ctx, config.Workers, first); err != nil {
		return err
	}
	if config.Saved != nil {
		return t.prepareSaved(ctx, *config.Saved)
	}
	if err := t.createPrerequisites(ctx, config); err != nil {
		return err
	}
	return t.evaluateTypes(config.Settings, set)
}

// loadExamples lets the examples refer to the prerequisites in the settings.
func loadExamples(options Options, file *settings.File) (*examples.Set, error) {
	if options.Examples == "" {
		return &examples.Set{}, nil
	}
	set, err := examples.Load(options.Examples)
	if err != nil {
		return nil, err
	}
	for _, p := range file.Prerequisites {
		set.Drop(p.Address())
	}
	set.UseEnvironment(options.LookupEnv)
	set.Use(file.Objects)
	return set, nil
}

func (t *Target) openJournal(config Config) error {
	if config.Journal != nil {
		t.Journal = config.Journal
		return nil
	}
	if _, err := os.Stat(config.Out); err != nil {
		t.createdOut = config.Out
	}
	if err := os.MkdirAll(config.Out, 0o755); err != nil {
		return fmt.Errorf("the output folder cannot be made: %w", err)
	}
	if !config.Apply {
		return nil
	}
	run := journal.Run{Provider: t.Provider.Argument, Examples: t.ProviderBlockDir, Disposable: config.Disposable, Scratch: t.scratch}
	for _, entry := range config.Env {
		name, _, _ := strings.Cut(entry, "=")
		run.Env = append(run.Env, name)
	}
	created, err := journal.Create(config.Out, run)
	if err != nil {
		return fmt.Errorf("nothing is applied without a journal, and it cannot be written: %w", err)
	}
	t.Journal = created
	return nil
}

// Close ends every process and removes the scratch folder.
func (t *Target) Close() {
	for _, e := range t.Engines {
		e.Close()
	}
	removeScratch(t.scratch)
	if t.createdOut != "" {
		_ = os.Remove(t.createdOut) // succeeds only if it is empty
	}
}
