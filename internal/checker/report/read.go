package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/files/atomicfile"
	"terraform.local/asplanned/internal/files/hclfile"
)

// FileName returns the name under which a run saves the report.
func (r *Report) FileName() string {
	if r.Shard.Count > 0 {
		return fmt.Sprintf("results-%d-of-%d.json", r.Shard.Index, r.Shard.Count)
	}
	return "results.json"
}

// ReadAll reads files in the JSON form, and the saved reports in and below
// folders. A report that it meets twice counts once.
func ReadAll(places []string) (reports []*Report, err error) {
	for _, place := range places {
		names, err := filesIn(place)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			r, err := read(name)
			if err != nil {
				return nil, fmt.Errorf("reading %s: %w", name, err)
			}
			if !slices.ContainsFunc(reports, func(earlier *Report) bool { return reflect.DeepEqual(earlier, r) }) {
				reports = append(reports, r)
			}
		}
	}
	return reports, nil
}

// largestFile is far above the results for every type of the largest provider.
const largestFile = 64 << 20

// read also takes a pipe, whose size is not known beforehand.
func read(name string) (*Report, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, largestFile+1))
	if err != nil {
		return nil, err
	}
	if len(content) > largestFile {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB for results: give a file that a check wrote", largestFile>>20)
	}
	return Parse(content)
}

func filesIn(place string) (names []string, err error) {
	if info, err := os.Stat(place); err != nil || !info.IsDir() {
		return []string{place}, err
	}
	err = fs.WalkDir(os.DirFS(place), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if sharded, _ := filepath.Match("results-*-of-*.json", entry.Name()); entry.Type().IsRegular() && (sharded || entry.Name() == "results.json") {
			names = append(names, filepath.Join(place, name))
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s holds no results: give the --out folder of a check, or a file from --format json", place)
	}
	return names, err
}

// Parse reads the JSON form. It passes over fields that a later release has added.
func Parse(content []byte) (*Report, error) {
	const advice = "it does not hold the results of a check, as --format json prints them"
	content = hclfile.JSONText(content)
	var header struct{ Version int }
	err := json.Unmarshal(content, &header)
	if header.Version > Version {
		return nil, fmt.Errorf("it has format version %d, and this asplanned reads version %d: upgrade asplanned", header.Version, Version)
	}
	hasNoSeverity := func(f finding.Finding) bool { return f.Severity != contract.Error && f.Severity != contract.Warning }
	var r Report
	if err == nil {
		err = json.Unmarshal(content, &r)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", advice, err)
	case r.Version < 1 || r.Resources == nil || r.Findings == nil:
		return nil, errors.New(advice)
	case slices.ContainsFunc(slices.Concat(r.Findings, r.Minor), hasNoSeverity):
		return nil, errors.New("a finding is neither an error nor a warning")
	case slices.ContainsFunc(r.Resources, func(resource Resource) bool { return !slices.Contains(statusOrder, resource.Status) }):
		return nil, errors.New("a resource has no known status")
	}
	for i := range r.Findings {
		migrate(&r.Findings[i])
	}
	return &r, nil
}

// Save writes the JSON form into a folder, whole or not at all.
func (r *Report) Save(dir string) error {
	var content bytes.Buffer
	err := JSON(&content, r)
	if err == nil {
		err = atomicfile.Write(filepath.Join(dir, r.FileName()), content.Bytes(), 0o644)
	}
	if err != nil {
		return fmt.Errorf("saving the results: %w", err)
	}
	return nil
}
