// Package examples reads Terraform configurations into starting values.
package examples

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/files/disk"
	"terraform.local/asplanned/internal/files/tfconfig"
)

// A Set is the modules in a folder and below it.
type Set struct {
	modules []*module
	// Skipped lists what could not be used, so far.
	Skipped []Skip
	// lostOverride is an override or variable file that could not be read, if there is one.
	lostOverride string
}

// A Skip is an example that cannot be used.
type Skip struct {
	// Where is a file, with the line and the resource if they are known.
	Where, Reason string
}

// Load parses every module under root, which may also be one file. It refuses a
// folder that looks like a live deployment.
func Load(root string) (*Set, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, fmt.Errorf("reading the examples: %w", err)
	}
	set := &Set{}
	if info.IsDir() {
		return set, set.loadDir(root)
	}
	// The files beside it give no examples, but they may show that it is live, or override it.
	dir := filepath.Dir(root)
	if err := refuseState(dir); err != nil {
		return nil, err
	}
	return set, set.loadModule(dir, filepath.Base(root))
}

// loadDir does not follow links to folders, so a loop of links does no harm.
func (s *Set) loadDir(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fmt.Errorf("reading the examples: %w", err)
	}
	if err := refuseState(dir); err != nil {
		return err
	}
	if err := s.loadModule(dir, ""); err != nil {
		return err
	}
	for _, entry := range entries {
		inner := filepath.Join(dir, entry.Name())
		// A finding's folder is not an example.
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && !disk.Has(filepath.Join(inner, scenario.FileName)) {
			if err := s.loadDir(inner); err != nil {
				return err
			}
		}
	}
	return nil
}

// LoadFinding parses the files of a finding's folder, for a provider block that
// the user has put there. It allows the state that running the reproduction leaves.
func LoadFinding(dir string) (*Set, error) {
	set := &Set{}
	return set, set.loadModule(dir, "")
}

func liveError(file, what string) error {
	return fmt.Errorf("%s %s, so this may be a live deployment, whose objects a check could overwrite.\n"+
		"Copy the examples to a folder without state or a backend, and give them names of their own", file, what)
}

func refuseState(dir string) error {
	for _, pattern := range []string{"*.tfstate", "*.tfstate.backup", "terraform.tfstate.d", ".terraform/terraform.tfstate"} {
		// Glob fails only on a malformed pattern.
		if found, _ := fs.Glob(os.DirFS(dir), pattern); len(found) > 0 {
			return liveError(filepath.Join(dir, found[0]), "is Terraform state")
		}
	}
	return nil
}

// backendText finds a backend in a file that does not parse. It errs on the safe side.
var backendText = regexp.MustCompile(`(?s)\bterraform"?\s*[:{].*\b(backend|cloud)"?\s*[:{"]`)

// loadModule reads a folder as OpenTofu does, in which x.tofu replaces x.tf. Without
// .tofu files, Terraform reads the same. If only is not empty, it names the one file
// to use besides the override files.
func (s *Set) loadModule(dir, only string) error {
	files, err := tfconfig.Load(dir)
	if err != nil {
		return fmt.Errorf("reading the examples: %w", err)
	}
	m := newModule(dir)
	for _, file := range files {
		body, err := nativeBody(file, jsonModule)
		if hasBackend(body) || err != nil && backendText.Match(file.Source) {
			return liveError(file.Path, "configures a backend")
		}
		used := file.ReadBy&tfconfig.OpenTofu != 0
		if only != "" && !file.Override {
			used = filepath.Base(file.Path) == only
		}
		switch {
		case !used:
		case err != nil:
			s.skipFile(file.Path, err, file.Override)
		default:
			m.add(body, file.Override)
		}
	}
	if only == "" {
		s.loadVariableFiles(m)
	}
	s.modules = append(s.modules, m)
	return nil
}

// loadVariableFiles reads them in Terraform's order, in which the last one wins.
func (s *Set) loadVariableFiles(m *module) {
	// Glob fails only on a malformed pattern.
	automatic, _ := fs.Glob(os.DirFS(m.dir), "*.auto.tfvars*")
	for _, name := range append([]string{"terraform.tfvars", "terraform.tfvars.json"}, automatic...) {
		path := filepath.Join(m.dir, name)
		if !strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars") || !disk.Has(path) {
			continue
		}
		body, err := nativeBody(tfconfig.ReadFile(path), jsonVariables)
		if err != nil {
			s.skipFile(path, err, true)
		}
		for variable, attribute := range body.Attributes {
			m.inputs[variable] = attribute.Expr
		}
	}
}

// skipFile notes a file that cannot be used. overrides is set if its values would have replaced others.
func (s *Set) skipFile(path string, err error, overrides bool) {
	s.Skipped = append(s.Skipped, Skip{path, err.Error()})
	if overrides && s.lostOverride == "" {
		s.lostOverride = path
	}
}

// nativeBody returns as much of a file as could be read, in native syntax.
func nativeBody(file *tfconfig.File, inJSON *jsonBody) (*hclsyntax.Body, error) {
	if body, native := file.Body.(*hclsyntax.Body); native {
		return body, file.Err
	}
	if file.Err != nil {
		return &hclsyntax.Body{}, file.Err
	}
	body, diags := translate(file.Body, inJSON)
	if diags.HasErrors() {
		return body, diags
	}
	return body, nil
}

func blocksOfType(body *hclsyntax.Body, blockType string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(body.Blocks), func(block *hclsyntax.Block) bool { return block.Type != blockType })
}

func hasBackend(body *hclsyntax.Body) bool {
	return slices.ContainsFunc(blocksOfType(body, "terraform"), func(settings *hclsyntax.Block) bool {
		return len(blocksOfType(settings.Body, "backend"))+len(blocksOfType(settings.Body, "cloud")) > 0
	})
}
