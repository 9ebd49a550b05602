package field

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"terraform.local/asplanned/internal/testbed/clitest"
)

// freshName returns a lower-case word that every server takes as a name.
func freshName() string {
	name := []byte("case")
	for range 8 {
		name = append(name, byte('a'+rand.IntN(26)))
	}
	return string(name)
}

// Read returns a file of the module.
func (p *Play) Read(name string) string {
	p.t.Helper()
	return clitest.ReadFile(p.t, filepath.Join(p.Dir, name))
}

// Write creates or replaces a file of the module.
func (p *Play) Write(name, content string) {
	p.t.Helper()
	must(p.t, p.workspace.Write(name, content))
}

// Restart goes back to before the first step, with no state and a fresh name, and so on
// fresh objects. The configuration and asplanned.hcl stay as they were edited, but for the
// name in them. Every other file is the case's own again, since the steps may have changed it.
func (p *Play) Restart() {
	p.t.Helper()
	edited := p.readFiles(p.Dir)
	must(p.t, os.RemoveAll(p.Dir))
	oldName := p.Name
	p.Name, p.installed = freshName(), nil
	p.copyModule()
	for name, content := range edited {
		if slices.Contains([]string{".tf", ".tofu", ".tfvars", ".hcl"}, path.Ext(strings.TrimSuffix(name, ".json"))) {
			p.Write(name, strings.ReplaceAll(content, oldName, p.Name))
		}
	}
}

func (p *Play) copyModule() {
	p.t.Helper()
	for name, content := range p.readFiles(p.Case.Dir) {
		if name == "case.json" {
			continue
		}
		if utf8.ValidString(content) {
			content = strings.ReplaceAll(content, "NAME", p.Name)
		}
		p.Write(name, content)
	}
}

// readFiles maps each file under dir to its content, and leaves out what init writes.
func (p *Play) readFiles(dir string) map[string]string {
	p.t.Helper()
	files := map[string]string{}
	must(p.t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".terraform":
			return fs.SkipDir
		case entry.Type().IsRegular() && entry.Name() != lockFile:
			files[name] = clitest.ReadFile(p.t, filepath.Join(dir, name))
		}
		return nil
	}))
	return files
}
