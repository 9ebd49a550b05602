// Package examples reads Terraform configurations into starting values.
package examples

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/hclfile"
)

// A Set is the modules in a folder and below it.
type Set struct {
	modules []*module
	// Skipped lists what could not be used, so far.
	Skipped []Skip
}

// A Skip is an example that cannot be used.
type Skip struct {
	// Where is a file, with the line and the resource if they are known.
	Where, Reason string
}

// A module is the .tf files of one folder.
type module struct {
	dir       string
	resources []*hclsyntax.Block
	providers []*hclsyntax.Block
	variables map[string]*hclsyntax.Block
	locals    map[string]hcl.Expression
	// inputs holds what variable files assign.
	inputs map[string]hcl.Expression
	// sources maps a provider's local name to its source address.
	sources map[string]string
	// resolved caches references. A nil entry is one that is being resolved.
	resolved  map[string]*resolution
	objects   Objects
	lookupEnv func(string) (string, bool)
}

func newModule(dir string) *module {
	return &module{
		dir: dir, lookupEnv: os.LookupEnv, variables: map[string]*hclsyntax.Block{}, locals: map[string]hcl.Expression{},
		inputs: map[string]hcl.Expression{}, sources: map[string]string{}, resolved: map[string]*resolution{},
	}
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
	// The files beside it give no examples, but may show that it is live.
	dir := filepath.Dir(root)
	files, _, err := list(dir)
	if err == nil {
		err = new(Set).loadFiles(dir, files)
	}
	if err != nil {
		return nil, err
	}
	return set, set.parseModule(dir, []string{filepath.Base(root)})
}

// list takes no link for a folder, so a loop of links does no harm.
func list(dir string) (files, dirs []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the examples: %w", err)
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "."):
		case !entry.IsDir():
			files = append(files, name)
		case !exists(filepath.Join(dir, name, scenario.FileName)): // a finding is no example
			dirs = append(dirs, filepath.Join(dir, name))
		}
	}
	return files, dirs, nil
}

func (s *Set) loadDir(dir string) error {
	files, dirs, err := list(dir)
	if err != nil {
		return err
	}
	if err := s.loadFiles(dir, files); err != nil {
		return err
	}
	for _, inner := range dirs {
		if err := s.loadDir(inner); err != nil {
			return err
		}
	}
	return nil
}

// LoadFinding parses the files of a finding's folder, for a provider block that
// the user has put there. State from running the reproduction is no objection.
func LoadFinding(dir string) (*Set, error) {
	// Glob fails only on a malformed pattern.
	files, _ := fs.Glob(os.DirFS(dir), "*.tf")
	set := &Set{}
	return set, set.parseModule(dir, files)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func liveError(file, what string) error {
	return fmt.Errorf("%s %s, so this may be a live deployment, whose objects a check could overwrite.\nCopy the examples to a folder without state or a backend, and give them names of their own", file, what)
}

func (s *Set) loadFiles(dir string, files []string) error {
	for _, pattern := range []string{"*.tfstate", "*.tfstate.backup", "terraform.tfstate.d", ".terraform/terraform.tfstate"} {
		// Glob fails only on a malformed pattern.
		if found, _ := fs.Glob(os.DirFS(dir), pattern); len(found) > 0 {
			return liveError(filepath.Join(dir, found[0]), "is Terraform state")
		}
	}
	return s.parseModule(dir, files)
}

var backendText = regexp.MustCompile(`(?s)\bterraform"?\s*[:{].*\b(backend|cloud)"?\s*[:{"]`)

// mentionsBackend errs on the safe side about a file that does not parse.
func mentionsBackend(file string) bool {
	content, err := readFile(file)
	return err == nil && backendText.Match(content)
}

func (s *Set) parseModule(dir string, files []string) error {
	m := newModule(dir)
	for _, name := range files {
		file := filepath.Join(dir, name)
		switch base := strings.TrimSuffix(name, ".json"); {
		case strings.HasSuffix(base, ".tf") || strings.HasSuffix(base, ".tofu"):
			body, usable := s.parse(file, jsonModule)
			if hasBackend(body) || !usable && mentionsBackend(file) {
				return liveError(file, "configures a backend")
			}
			if usable {
				m.add(body)
			}
		case base == "terraform.tfvars" || strings.HasSuffix(base, ".auto.tfvars"):
			body, _ := s.parse(file, jsonVariables)
			for variable, attribute := range body.Attributes {
				if _, set := m.inputs[variable]; !set || base != "terraform.tfvars" {
					m.inputs[variable] = attribute.Expr
				}
			}
		}
	}
	s.modules = append(s.modules, m)
	return nil
}

func readFile(name string) ([]byte, error) {
	content, err := hclfile.Read(name)
	return bytes.TrimPrefix(content, []byte("\ufeff")), err
}

// parse returns as much of a file as could be read, and whether that is all.
func (s *Set) parse(file string, inJSON *jsonBody) (*hclsyntax.Body, bool) {
	content, err := readFile(file)
	if err != nil {
		s.Skipped = append(s.Skipped, Skip{file, err.Error()})
		return &hclsyntax.Body{}, false
	}
	parsed, diags := hclfile.Parse(content, file)
	body := &hclsyntax.Body{}
	switch {
	case parsed == nil:
	case !strings.HasSuffix(file, ".json"):
		body = parsed.Body.(*hclsyntax.Body)
	case !diags.HasErrors():
		body, diags = translate(parsed, inJSON)
	}
	if diags.HasErrors() {
		s.Skipped = append(s.Skipped, Skip{file, diags.Error()})
	}
	return body, !diags.HasErrors()
}

func blocksOfType(body *hclsyntax.Body, blockType string) []*hclsyntax.Block {
	var blocks []*hclsyntax.Block
	for _, block := range body.Blocks {
		if block.Type == blockType {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func hasBackend(body *hclsyntax.Body) bool {
	for _, settings := range blocksOfType(body, "terraform") {
		if len(blocksOfType(settings.Body, "backend"))+len(blocksOfType(settings.Body, "cloud")) > 0 {
			return true
		}
	}
	return false
}

func (m *module) add(body *hclsyntax.Body) {
	for _, block := range body.Blocks {
		switch {
		case block.Type == "resource" && len(block.Labels) == 2:
			m.resources = append(m.resources, block)
		case block.Type == "provider" && len(block.Labels) == 1:
			m.providers = append(m.providers, block)
		case block.Type == "variable" && len(block.Labels) == 1:
			m.variables[block.Labels[0]] = block
		case block.Type == "locals":
			for name, attribute := range block.Body.Attributes {
				m.locals[name] = attribute.Expr
			}
		case block.Type == "terraform":
			for _, required := range blocksOfType(block.Body, "required_providers") {
				for name, attribute := range required.Body.Attributes {
					// configuration_aliases fails to evaluate, and leaves the source intact.
					entry, _ := attribute.Expr.Value(nil)
					m.sources[name] = scenario.FromCty(entry).Fields["source"].Text
				}
			}
		}
	}
}
