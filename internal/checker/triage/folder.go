package triage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/repro"
	"terraform.local/asplanned/internal/checker/scenario"
)

// shardFile names the shard that has written a finding's folder. A whole run writes none.
const shardFile = ".shard"

var unsafeInName = regexp.MustCompile(`[^\w-]`)

// claimDir returns a folder for a finding, which neither an earlier finding of this run
// nor another shard has. Of two shards that make one at the same moment, only one succeeds.
func claimDir(options Options, f finding.Finding, earlier []finding.Finding) (string, error) {
	base := filepath.Join(options.Out, unsafeInName.ReplaceAllString(f.Resource, "_")+"-"+string(f.Rule))
	owner := options.Shard.String()
	for dir, next := base, 2; ; dir, next = fmt.Sprintf("%s-%d", base, next), next+1 {
		switch err := os.Mkdir(dir, 0o755); {
		case err == nil && owner != "":
			return dir, os.WriteFile(filepath.Join(dir, shardFile), []byte(owner), 0o644)
		case !errors.Is(err, fs.ErrExist):
			return dir, err
		case replaceable(dir, owner) && !slices.ContainsFunc(earlier, func(other finding.Finding) bool { return other.Dir == dir }):
			return dir, nil
		}
	}
}

// replaceable reports whether a folder is an earlier finding of the same shard, in
// which nobody has run Terraform.
func replaceable(dir, owner string) bool {
	present := func(name string) bool {
		_, err := os.Lstat(name)
		return err == nil
	}
	if !present(filepath.Join(dir, scenario.FileName)) || present(repro.StateFile(dir)) || present(filepath.Join(dir, ".terraform.lock.hcl")) {
		return false
	}
	written, _ := os.ReadFile(filepath.Join(dir, shardFile)) // none is a whole run's
	return string(written) == owner
}
