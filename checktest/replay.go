package checktest

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"testing"

	"terraform.local/asplanned/internal/checker"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/checker/triage"
	"terraform.local/asplanned/internal/text/printable"
	"terraform.local/asplanned/internal/wire/plugin/locate"
)

// Replay plays each saved finding in and below dir once, in a subtest named after
// its folder. A folder needs only the finding's scenario.json.
//
// A subtest fails if its scenario breaks any rule, even as a warning, unless the
// settings accept that. What Terraform tolerates counts only under the finding's own rule.
// It passes if the provider's validation now refuses the configuration, which is the fix
// for many faults. Any later error fails it, since a target that is down gives one too:
// see AllowRejection. The options that steer a search, from Seed to MinCoverage, and
// Resources have no effect, but for CallTimeout.
func Replay(t *testing.T, dir string, options Options) {
	t.Helper()
	converted, err := options.internal()
	if err != nil {
		t.Fatal(err)
	}
	folders, err := savedIn(dir)
	if err != nil {
		t.Fatal(err)
	}
	file, err := converted.LoadSettings()
	if err != nil {
		t.Fatal(err)
	}
	ctx, release := contextWithCleanupTime(t)
	defer failIfCutShort(ctx, t, release)
	// A package is built once for all.
	provider, err := locate.Find(ctx, options.Provider, t.TempDir(), ".", options.Examples)
	if err != nil {
		t.Fatal(err)
	}
	converted.Provider = provider.Binary
	for _, folder := range folders {
		name := folder
		if folder == "." {
			name = filepath.Base(dir)
		}
		if ctx.Err() == nil {
			t.Run(name, func(t *testing.T) {
				replay(ctx, t, filepath.Join(dir, folder), converted.Target, file, options)
			})
		}
	}
}

func savedIn(dir string) (folders []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == scenario.FileName {
			folders = append(folders, path.Dir(name))
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("looking for findings in %s: %w", dir, err)
	}
	if len(folders) == 0 {
		return nil, fmt.Errorf("%s holds no finding: copy a finding's %s into a folder below it", dir, scenario.FileName)
	}
	return folders, nil
}

func replay(ctx context.Context, t *testing.T, dir string, target checker.Target, file *settings.File, o Options) {
	rejections := checker.Rejections{AllowAll: o.AllowRejection, AllowNone: o.FailIfRejected}
	result, rejection, err := checker.Replay(ctx, dir, target)
	if err != nil {
		t.Error(printable.Lines(err.Error()))
	}
	if result == nil {
		return
	}
	triage.Accept(result.Findings, file.Accepted)
	for _, found := range result.Findings {
		logFinding(t, found, !found.Accepted)
	}
	if err := rejections.Judge(rejection, "Options.AllowRejection"); err != nil {
		t.Error(err)
	} else if rejection.Text != "" {
		t.Log(rejection.Text)
	}
	if len(result.Leftovers) > 0 {
		t.Log(report.LeftoversText(result))
	}
	if result.Sweep != "" {
		t.Fail()
	}
}
