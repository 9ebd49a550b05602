package checker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"terraform.local/asplanned/internal/checker/journal"
	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/target"
	"terraform.local/asplanned/internal/text/printable"
)

// Sweep deletes the objects in the journals under dir, with the provider and the
// permissions of the run that made them. Of the options, only a provider and a call
// timeout count. The report lists what is still there.
func Sweep(ctx context.Context, dir string, options Target) (result *report.Report, deleted int, err error) {
	dirs, err := journal.Find(dir)
	if err != nil {
		return nil, 0, fmt.Errorf("looking for journals: %w", err)
	}
	result = &report.Report{Version: report.Version}
	for _, journalDir := range dirs {
		count, sweepErr := sweepJournal(ctx, journalDir, options, result)
		deleted, err = deleted+count, errors.Join(err, sweepErr)
	}
	return result, deleted, err
}

func sweepJournal(ctx context.Context, dir string, options Target, result *report.Report) (deleted int, err error) {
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
	options.Disposable = j.Run.Disposable
	if before := len(j.Deletable()); before > 0 {
		if err := deleteAll(ctx, j, options); err != nil {
			return 0, err
		}
		deleted = before - len(j.Deletable())
	}
	target.RemoveScratchOf(j.Run)
	result.AddLeftovers(j.Entries(), redact.FromEnvironment(os.Environ()), options.Policy().ListedLeftovers, filepath.Dir(dir))
	return deleted, j.ForgetUnanswered()
}

func deleteAll(ctx context.Context, j *journal.Journal, options Target) (err error) {
	options.Provider, options.Apply = cmp.Or(options.Provider, j.Run.Provider), true
	if options.Env, err = sameEnvironment(j.Run.Env); err != nil {
		return err
	}
	t, err := target.Open(ctx, target.Config{Options: options, Workers: 1, Journal: j})
	if err != nil {
		return err
	}
	defer t.Close()
	return t.Secrets.Error(t.DeleteAll(ctx))
}

// sameEnvironment requires each variable that a run was given, since without one the
// provider might reach another target, and delete something there.
func sameEnvironment(names []string) (environment []string, err error) {
	for _, name := range names {
		value, ok := os.LookupEnv(name)
		if !ok {
			return nil, fmt.Errorf("the run gave its provider the variable %s: set it as it was then, and sweep again", printable.Line(name))
		}
		environment = append(environment, name+"="+value)
	}
	return environment, nil
}
