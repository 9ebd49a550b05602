package checker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/client"
	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/repro"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/timetravel"
	"terraform.local/asplanned/internal/plugin/locate"
	"terraform.local/asplanned/internal/protocol"
	"terraform.local/asplanned/internal/redact"
)

const scratchPrefix = "asplanned-run-"

// A session is a provider made ready to play on, with all that must be cleaned
// up afterwards.
type session struct {
	Target
	scratch  string
	provider locate.Provider
	catalog  *protocol.Catalog
	examples *examples.Set
	// block is nil if the provider gets no configuration.
	block   *examples.ProviderBlock
	config  cty.Value
	secrets redact.Secrets
	engines []*engine.Engine
	journal *journal.Journal
	clis    repro.Finder
	// old is nil without --from.
	old *oldVersion
	// importIDs is shared by the engines, and filled before they play.
	importIDs map[string]func(cty.Value) (string, error)

	settings      *settings.File
	prerequisites map[*settings.Prerequisite]prerequisite

	// first is the process that gave the schema, until an engine takes it over.
	first *client.Provider
	// madeOut is the output folder, if it did not exist before.
	madeOut string
}

// open finds the provider and reads its schema and the examples. It configures
// nothing yet.
func open(ctx context.Context, target Target, workers int) (_ *session, err error) {
	s := &session{Target: target, examples: &examples.Set{}, secrets: redact.FromEnvironment(append(os.Environ(), target.Env...))}
	if s.CallTimeout = cmp.Or(target.CallTimeout, DefaultCallTimeout); target.Disposable {
		s.CallTimeout = cmp.Or(target.CallTimeout, DefaultDisposableCallTimeout)
	}
	if err := timetravel.Supported(); err != nil && target.TimeTravel {
		return nil, err
	}
	s.importIDs = map[string]func(cty.Value) (string, error){}
	projects := []string{"."}
	if target.Examples != "" {
		if s.examples, err = examples.Load(target.Examples); err != nil {
			return nil, err
		}
		if s.Examples, err = filepath.Abs(target.Examples); err != nil {
			return nil, err
		}
		s.examples.UseEnvironment(target.lookupEnv)
		projects = append(projects, target.Examples)
	}
	if s.scratch, err = makeScratch(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	if s.provider, err = locate.Find(ctx, target.Provider, s.scratch, projects...); err != nil {
		return nil, err
	}
	for range workers {
		e, err := s.newEngine()
		if err != nil {
			return nil, err
		}
		s.engines = append(s.engines, e)
	}
	if s.first, err = client.Start(ctx, s.engines[0].Launch, nil); err != nil {
		return nil, s.secrets.Error(err)
	}
	s.catalog = s.first.Catalog
	types := s.catalog.Resources()
	if len(types) == 0 {
		return nil, fmt.Errorf("%s has no resource types, so there is nothing to check", target.Provider)
	}
	s.provider.Name = cmp.Or(s.provider.Name, typePrefix(types[0]))
	if target.From != "" {
		if err := s.openOld(ctx, projects); err != nil {
			return nil, s.secrets.Error(err)
		}
	}
	return s, nil
}

// newEngine returns an engine with a home of its own, and no process yet.
func (s *session) newEngine() (*engine.Engine, error) {
	home, err := os.MkdirTemp(s.scratch, "home-")
	return &engine.Engine{Catalog: s.catalog, Config: s.config, Journal: s.journal, ImportIDs: s.importIDs, Launch: client.Launch{
		Binary: s.provider.Binary, Dir: home, Env: s.environment(home), SocketDir: s.scratch, Limit: s.CallTimeout,
		TimeTravel: s.TimeTravel,
	}}, err
}

func typePrefix(resourceType string) string {
	prefix, _, _ := strings.Cut(resourceType, "_")
	return prefix
}

func makeScratch() (string, error) {
	// The provider's socket lies below it, and such a path holds about 100 bytes.
	const longest = 30
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	if len(parent) > longest && runtime.GOOS != "windows" {
		parent = "/tmp"
	}
	return os.MkdirTemp(parent, scratchPrefix)
}

// environment returns that of a provider, or of a CLI that starts one. Terraform's
// own variables stay behind, since they could lead a CLI to real state.
func (s *session) environment(home string) []string {
	if !s.Disposable {
		return append(client.ScrubbedEnvironment(home), s.Env...)
	}
	return append(slices.DeleteFunc(append(os.Environ(), s.Env...), func(entry string) bool {
		return slices.ContainsFunc([]string{"TF_CLI_", "TF_DATA_DIR=", "TF_WORKSPACE=", "TF_LOG", "TF_PLUGIN_CACHE", "TF_REATTACH", "TF_VAR_", "TF_ENCRYPTION="},
			func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	}), "TMPDIR="+home)
}

// readProviderBlock takes the configuration from a set of examples, if the
// target is disposable and the set has one.
func (s *session) readProviderBlock(set *examples.Set) error {
	if !s.Disposable {
		return nil
	}
	block, err := set.Provider(s.catalog.Provider, s.provider.Name, typePrefix(s.catalog.Resources()[0]))
	if block != nil {
		s.block = block
		s.secrets = s.secrets.With(credentialsIn(block.Config)...)
	}
	return err
}

// connect configures the provider and, if anything may be applied, starts a
// journal under out.
func (s *session) connect(ctx context.Context, out string) error {
	if err := s.configure(ctx); err != nil {
		return err
	}
	if _, err := os.Stat(out); err != nil {
		s.madeOut = out
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return fmt.Errorf("the output folder cannot be made: %w", err)
	}
	if !s.Apply {
		return nil
	}
	run := journal.Run{Provider: s.provider.Argument, Disposable: s.Disposable, Scratch: s.scratch, Env: namesIn(s.Env)}
	if s.block != nil {
		run.Examples = s.Examples
	}
	created, err := journal.Create(out, run)
	if err != nil {
		return fmt.Errorf("nothing is applied without a journal, and it cannot be written: %w", err)
	}
	s.useJournal(created)
	return nil
}

func (s *session) useJournal(j *journal.Journal) {
	s.journal = j
	for _, e := range s.engines {
		if e.Journal = j; e.Old != nil {
			e.Old.Journal = j
		}
	}
}

func (s *session) configure(ctx context.Context) error {
	literal := scenario.Object(nil)
	hint := "It is given no configuration and no credentials unless you add --disposable, with a provider block among the examples"
	if s.Disposable {
		hint = "Check the provider block among the examples, and the environment"
	}
	if s.block != nil {
		literal = s.block.Config
	}
	var err error
	if s.config, err = scenario.Decode(literal, s.catalog.Provider); err != nil {
		return fmt.Errorf("the provider needs a configuration: %w.\n%s", err, hint)
	}
	for _, e := range s.engines {
		e.Catalog, e.Config = s.catalog, s.config
	}
	first := s.first
	s.first = nil
	if err := s.engines[0].Attach(ctx, first); err != nil {
		return s.secrets.Error(fmt.Errorf("%w\n%s", err, hint))
	}
	if s.old != nil {
		return s.configureOld(ctx, literal)
	}
	return nil
}

// close ends every process and removes the scratch folder.
func (s *session) close() {
	if s.first != nil {
		s.first.Close()
	}
	for _, e := range s.engines {
		e.Close()
	}
	removeScratch(s.scratch)
	if s.madeOut != "" {
		_ = os.Remove(s.madeOut) // succeeds only if it is empty
	}
}

// removeScratch also removes what a provider has made unreadable.
func removeScratch(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	// What still resists is left to the system's own cleaning of temporary files.
	_ = filepath.WalkDir(dir, func(path string, entry os.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}

// unhindered returns the engines that may play any scenario at the same time. On a
// real target two objects of one name would collide.
func (s *session) unhindered() []*engine.Engine {
	if s.Disposable {
		return s.engines[:1]
	}
	return s.engines
}

// inParallel does the work for each item on one of the session's engines.
func inParallel[T any](s *session, items []T, work func(*engine.Engine, T) error) error {
	queue := make(chan T, len(items))
	for _, item := range items {
		queue <- item
	}
	close(queue)
	errs := make([]error, len(s.engines))
	var workers sync.WaitGroup
	for i, e := range s.unhindered() {
		workers.Go(func() {
			for item := range queue {
				errs[i] = errors.Join(errs[i], work(e, item))
			}
		})
	}
	workers.Wait()
	return errors.Join(errs...)
}
