// Package tfconfig reads the configuration files of one module, choosing and
// ordering them as Terraform and OpenTofu do. It does not evaluate or merge them.
package tfconfig

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/sync/errgroup"

	"terraform.local/asplanned/internal/files/hclfile"
)

// CLIs is a set of the programs that read configurations.
type CLIs int

// Terraform ignores x.tofu, and OpenTofu ignores x.tf if x.tofu exists.
const (
	Terraform CLIs = 1 << iota
	OpenTofu

	Both = Terraform | OpenTofu
)

// A File is one configuration file.
type File struct {
	// Path is the module's folder joined with the file's name.
	Path string
	// Override is true for override.tf, x_override.tf and their like, whose blocks
	// change those of the primary files argument by argument.
	Override bool
	ReadBy   CLIs

	// Source is the text to which the ranges in Body refer.
	Source []byte
	// Body is a *hclsyntax.Body unless the file is JSON. It is never nil: with Err
	// set, it holds as much as could be parsed.
	Body hcl.Body
	// Err is the first reason why the file could not be read or parsed.
	Err error
}

// IsJSON reports whether the file is in the JSON syntax.
func (f *File) IsJSON() bool { return strings.HasSuffix(f.Path, ".json") }

// Files are a module's files in the order in which they apply: the primary files
// by name, then the overrides by name. Of two definitions, the later one wins.
type Files []*File

// Load reads every file in dir that either CLI would read. It fails only if the
// folder cannot be listed: see File.Err and Files.Err for the rest.
func Load(dir string) (Files, error) { return LoadAs(dir, dir) }

// LoadAs is Load, with paths and ranges that name the folder as shownDir.
func LoadAs(dir, shownDir string) (Files, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range slices.DeleteFunc(entries, os.DirEntry.IsDir) {
		names = append(names, entry.Name())
	}
	return load(shownDir, names, func(name string) ([]byte, error) { return hclfile.Read(filepath.Join(dir, name)) }), nil
}

// Parse is Load for a copy of a folder, whose files are given by name.
func Parse(dir string, sources map[string][]byte) Files {
	return load(dir, slices.Sorted(maps.Keys(sources)), func(name string) ([]byte, error) { return sources[name], nil })
}

func load(dir string, names []string, read func(name string) ([]byte, error)) Files {
	files := choose(dir, names)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range files {
		group.Go(func() error {
			f.Err = f.parse(read(filepath.Base(f.Path)))
			return nil
		})
	}
	_ = group.Wait() // each file holds its own error
	return files
}

// ReadBy returns the files that one CLI reads.
func (files Files) ReadBy(cli CLIs) Files {
	return slices.DeleteFunc(slices.Clone(files), func(f *File) bool { return f.ReadBy&cli == 0 })
}

// Err joins the errors of all files that could not be read or parsed.
func (files Files) Err() error {
	var errs []error
	for _, f := range files {
		errs = append(errs, f.Err)
	}
	return errors.Join(errs...)
}

// ReadFile reads one file that is not part of the module proper, such as a test file.
func ReadFile(path string) *File { return ReadFileAs(path, path) }

// ReadFileAs is ReadFile, with ranges that name the file as shownPath.
func ReadFileAs(path, shownPath string) *File {
	f := &File{Path: shownPath, ReadBy: Both}
	f.Err = f.parse(hclfile.Read(path))
	return f
}

func (f *File) parse(source []byte, readErr error) error {
	f.Body = &hclsyntax.Body{}
	if f.IsJSON() {
		f.Body = hcl.EmptyBody()
	}
	if f.Source = source; readErr != nil {
		return readErr
	}
	parsed, diags := hclfile.Parse(f.Source, f.Path)
	if parsed != nil {
		f.Body, f.Source = parsed.Body, parsed.Bytes
	}
	if diags.HasErrors() {
		return diags.Errs()[0] // later ones mostly follow from it
	}
	return nil
}

// choose picks the configuration files among a folder's sorted names.
func choose(dir string, names []string) Files {
	var primary, overrides Files
	for _, name := range names {
		stem, extension, ok := splitName(name)
		if !ok {
			continue
		}
		f := &File{Path: filepath.Join(dir, name), ReadBy: Both, Override: stem == "override" || strings.HasSuffix(stem, "_override")}
		if strings.HasPrefix(extension, ".tofu") {
			f.ReadBy = OpenTofu
		} else if _, ok := slices.BinarySearch(names, stem+strings.Replace(extension, ".tf", ".tofu", 1)); ok {
			f.ReadBy = Terraform
		}
		if f.Override {
			overrides = append(overrides, f)
		} else {
			primary = append(primary, f)
		}
	}
	return append(primary, overrides...)
}

// splitName takes a configuration file's name apart. ok is false for hidden files
// and for any other extension, which covers the backups of editors (x.tf~, #x.tf#).
func splitName(name string) (stem, extension string, ok bool) {
	for _, extension := range []string{".tf", ".tofu", ".tf.json", ".tofu.json"} {
		if stem, ok := strings.CutSuffix(name, extension); ok {
			return stem, extension, !strings.HasPrefix(name, ".")
		}
	}
	return "", "", false
}
