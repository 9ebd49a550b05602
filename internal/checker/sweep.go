package checker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/printable"
)

// Sweep deletes the objects in the journals under dir, with the provider and the
// permissions of the run that made them. Of target, only a provider and a call
// timeout count. The report lists what is still there.
func Sweep(ctx context.Context, dir string, target Target) (result *report.Report, deleted int, err error) {
	dirs, err := journal.Find(dir)
	if err != nil {
		return nil, 0, fmt.Errorf("looking for journals: %w", err)
	}
	result = &report.Report{Version: report.Version}
	for _, journalDir := range dirs {
		count, sweepErr := sweepJournal(ctx, journalDir, target, result)
		deleted, err = deleted+count, errors.Join(err, sweepErr)
	}
	return result, deleted, err
}

func sweepJournal(ctx context.Context, dir string, target Target, result *report.Report) (deleted int, err error) {
	j, err := journal.Open(dir)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, j.Close()) }()
	for _, entry := range j.Entries() {
		if entry.StateFile != "" {
			if _, err := j.ExpandStateFile(entry); err != nil {
				return 0, err
			}
		}
	}
	if before := deletable(j); len(before) > 0 {
		if target.Provider == "" {
			target.Provider = j.Run.Provider
		}
		target.Apply, target.Disposable = true, j.Run.Disposable
		if target.Env, err = takeAgain(j.Run.Env); err != nil {
			return 0, err
		}
		s, err := openAgain(ctx, target, j.Run.Examples)
		if err != nil {
			return 0, err
		}
		defer s.close()
		if err := s.configure(ctx); err != nil {
			return 0, err
		}
		s.useJournal(j)
		if err := errors.Join(s.deleteAll(ctx), s.deletePrerequisites(ctx)); err != nil {
			return 0, err
		}
		deleted = len(before) - len(deletable(j))
	}
	// The name is checked because it comes from a file.
	if filepath.IsAbs(j.Run.Scratch) && strings.HasPrefix(filepath.Base(j.Run.Scratch), scratchPrefix) {
		removeScratch(j.Run.Scratch)
	}
	return deleted, listLeftovers(j, result, filepath.Dir(dir), false)
}

func namesIn(environment []string) (names []string) {
	for _, entry := range environment {
		name, _, _ := strings.Cut(entry, "=")
		names = append(names, name)
	}
	return names
}

// takeAgain requires each variable that a run was given, since without one the
// provider might reach another target, and delete something there.
func takeAgain(names []string) (environment []string, err error) {
	for _, name := range names {
		value, ok := os.LookupEnv(name)
		if !ok {
			return nil, fmt.Errorf("the run gave its provider the variable %s: set it as it was then, and sweep again", printable.Line(name))
		}
		environment = append(environment, name+"="+value)
	}
	return environment, nil
}

func deletable(j *journal.Journal) []journal.Entry {
	return slices.DeleteFunc(j.Entries(), func(entry journal.Entry) bool { return entry.State == nil && entry.StateFile == "" })
}

// deleteAll tries once to delete each object in the journal but the prerequisites.
func (s *session) deleteAll(ctx context.Context) error {
	return inParallel(s, deletable(s.journal), func(e *engine.Engine, entry journal.Entry) error {
		if ctx.Err() != nil || entry.Prerequisite {
			return nil //nolint:nilerr // the entry stays open, and is listed
		}
		return s.deleteEntry(ctx, e, entry)
	})
}

func (s *session) deleteEntry(ctx context.Context, e *engine.Engine, entry journal.Entry) error {
	resource, err := s.catalog.Resource(entry.Resource)
	objects := []journal.Entry{entry}
	if err == nil && entry.StateFile != "" {
		objects, err = s.journal.ExpandStateFile(entry)
	}
	for _, object := range objects {
		if err == nil {
			err = e.Delete(ctx, resource, object)
		}
	}
	return err
}

// finish gives failed deletes a second chance, lists what remains, and closes the
// journal.
func (s *session) finish(ctx context.Context, result *report.Report, out string) error {
	if s.journal == nil {
		return nil
	}
	retrying, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.CallTimeout)
	defer cancel()
	return errors.Join(s.deleteAll(retrying), s.deletePrerequisites(context.WithoutCancel(ctx)),
		listLeftovers(s.journal, result, out, s.Disposable), s.journal.Close())
}

// abandon is finish for a run that ends before its first scenario. There is a
// report only if something is left behind.
func (s *session) abandon(ctx context.Context, out string, cause error) (*report.Report, error) {
	result := &report.Report{Version: report.Version, Provider: s.provider.String(), Applied: s.Apply, Interrupted: ctx.Err() != nil}
	err := s.secrets.Error(errors.Join(cause, s.finish(ctx, result, out)))
	if len(result.Leftovers) == 0 {
		return nil, err
	}
	return result, err
}

// listLeftovers adds a journal's open entries to a report. Those that nobody can
// delete are forgotten once they have been listed, unless keepUnanswered is set.
func listLeftovers(j *journal.Journal, result *report.Report, dir string, keepUnanswered bool) error {
	most := 3
	if j.Run.Disposable {
		most = 100
	}
	for _, entry := range j.Entries() {
		reason := "the delete failed"
		if entry.State == nil && entry.StateFile == "" {
			reason = "the create never answered, so there is nothing to delete it by"
			if !keepUnanswered {
				if err := j.Forget(entry.ID); err != nil {
					return err
				}
			}
		} else {
			result.Sweep = "asplanned sweep " + printable.ShellWord(dir)
		}
		i := slices.IndexFunc(result.Leftovers, func(l report.Leftover) bool { return l.Resource == entry.Resource && l.Reason == reason })
		if i < 0 {
			i, result.Leftovers = len(result.Leftovers), append(result.Leftovers, report.Leftover{Resource: entry.Resource, Reason: reason})
		}
		leftover := &result.Leftovers[i]
		leftover.Count++
		if config := printable.Abridge(entry.Config, 300); len(leftover.Configs) < most && !slices.Contains(leftover.Configs, config) {
			leftover.Configs = append(leftover.Configs, config)
		}
	}
	return nil
}
