package checker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/hclfile"
	"terraform.local/asplanned/internal/printable"
	"terraform.local/asplanned/internal/schema"
)

// Replay plays a saved finding once, and reports each rule that it breaks now.
// The target's provider defaults to that of the original run.
// rejection describes an ordinary error that ended the play. That may well be the
// fix, as when a crash has given way to validation.
func Replay(ctx context.Context, dir string, target Target) (result *report.Report, rejection string, err error) {
	if filepath.Base(dir) == scenario.FileName {
		dir = filepath.Dir(dir)
	}
	name := filepath.Join(dir, scenario.FileName)
	content, err := hclfile.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", fmt.Errorf("%s is not a finding's folder: %w", dir, err)
	} else if err != nil {
		return nil, "", err
	}
	file, err := scenario.Parse(content, target.lookupEnv)
	if err != nil {
		return nil, "", fmt.Errorf("reading %s: %w", name, err)
	}
	if (file.Applied || len(file.Prerequisites) > 0) && !target.Apply {
		return nil, "", errors.New("this finding shows only if its steps are applied: add --apply")
	}
	if target.Provider == "" {
		if _, err := os.Stat(file.Provider); err != nil {
			return nil, "", fmt.Errorf("the provider that was checked is not there any more: name one with --provider (%w)", err)
		}
	}
	target.Provider = cmp.Or(target.Provider, file.Provider)
	target.TimeTravel = file.Scenario.HasJumps()
	if target.From = cmp.Or(target.From, file.From); !file.Scenario.Upgrade {
		target.From = ""
	}
	s, err := openAgain(ctx, target, dir, target.Examples, file.Examples)
	if errors.Is(err, errBlockGone) {
		return nil, "", fmt.Errorf("%w: put it into %s", err, filepath.Join(dir, "provider.tf"))
	} else if err != nil {
		return nil, "", err
	}
	defer s.close()
	resource, err := s.catalog.Resource(file.Scenario.Resource)
	if err != nil {
		return nil, "", err
	}
	if file.ImportID != "" {
		if s.importIDs[resource.Name], err = engine.ImportID(file.ImportID); err != nil {
			return nil, "", fmt.Errorf("reading %s: %w", name, err)
		}
	}
	s.engines[0].PauseBetweenCreates = true
	s.secrets = s.secrets.With(file.Scenario.Secrets()...)
	if err := s.connect(ctx, dir); err != nil {
		return nil, "", err
	}
	if file.Scenario, err = s.recreate(ctx, file); err == nil {
		err = fitsSchema(file.Scenario, resource)
	}
	if err != nil {
		result, err = s.abandon(ctx, dir, err)
		return result, "", err
	}

	outcome, err := s.engines[0].Play(ctx, resource, file.Scenario, time.Time{})
	result = &report.Report{Version: report.Version, Provider: s.provider.String(), Applied: target.Apply, Interrupted: ctx.Err() != nil}
	var suspects []*suspect
	for _, violation := range outcome.Violations {
		suspects = note(suspects, newSuspect(resource, file.Scenario, outcome, violation))
	}
	for _, one := range suspects {
		found := s.newDraft(one).Finding
		found.Dir = dir
		result.Findings = append(result.Findings, found)
	}
	if reason := outcome.Unjudged[contract.Rule(file.Rule)]; reason != "" && len(suspects) == 0 {
		rejection = fmt.Sprintf("%s is not checked: %s", file.Rule, printable.Line(s.secrets.Text(reason)))
	}
	if r := outcome.Rejection; r != nil && !slices.ContainsFunc(suspects, func(one *suspect) bool { return one.scenario.History }) {
		reason := s.secrets.With(outcome.Secrets...).Text(r.Diagnostics[0].String())
		rejection = fmt.Sprintf("the provider rejects step %d: %s", r.Step+1, printable.Line(reason))
	}
	return result, rejection, s.secrets.Error(errors.Join(err, s.finish(ctx, result, dir)))
}

func fitsSchema(s scenario.Scenario, resource *schema.Resource) error {
	for i, step := range s.Steps {
		if _, err := scenario.Decode(step.Config, resource.Object); err != nil {
			return fmt.Errorf("step %d does not fit this provider's schema: %w", i+1, err)
		}
	}
	return nil
}

var errBlockGone = errors.New("the provider block that the run used is no longer")

// openAgain opens the provider of an earlier run. If the target is disposable,
// the first of the folders that has a provider block gives it. Empty names are
// passed over. If the last is not empty, that run had a block, and so must this.
func openAgain(ctx context.Context, target Target, folders ...string) (*session, error) {
	s, err := open(ctx, target, 1)
	if err != nil || !target.Disposable {
		return s, err
	}
	for _, folder := range folders {
		if folder != "" && s.block == nil && err == nil {
			err = s.readProviderBlockIn(folder)
		}
	}
	if used := folders[len(folders)-1]; used != "" && s.block == nil && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		err = fmt.Errorf("%w in %s", errBlockGone, used)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) readProviderBlockIn(folder string) (err error) {
	load := examples.Load
	if _, err := os.Stat(filepath.Join(folder, scenario.FileName)); err == nil {
		load = examples.LoadFinding
	}
	if s.Examples, err = filepath.Abs(folder); err != nil {
		return err
	}
	set, err := load(folder)
	if err != nil {
		return err
	}
	set.UseEnvironment(s.lookupEnv)
	return s.readProviderBlock(set)
}
