package adopt

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A tree is a root module and the local modules that it calls, at any depth.
type tree struct {
	realDir string
	modules []*module // the root first
	files   []*file
	// unfollowed lists the calls of modules that are not in the tree.
	unfollowed []Finding
}

func (t *tree) contains(f *file) bool {
	relative, err := filepath.Rel(t.realDir, f.realPath)
	return err == nil && filepath.IsLocal(relative)
}

type loader struct {
	tree    *tree
	byDir   map[string]*module
	calling map[*module]bool // the modules between the root and the one in hand
	errs    []error
}

// loadTree reads every file before anything is decided, and reports each one
// that it cannot read.
func loadTree(dir string) (*tree, error) {
	l := loader{tree: &tree{}, byDir: map[string]*module{}, calling: map[*module]bool{}}
	var err error
	if l.tree.realDir, err = realPath(dir); err != nil {
		return nil, fmt.Errorf("cannot open the folder %s: %w", dir, err)
	}
	root, err := l.module(filepath.Clean(dir))
	if err != nil {
		return nil, err
	}
	if len(root.files) == 0 {
		return nil, fmt.Errorf("%s holds no .tf or .tofu file: name the folder in which you run terraform", dir)
	}
	if len(l.errs) > 0 {
		return nil, errors.Join(l.errs...)
	}
	protectLinkedFiles(l.tree.files)
	return l.tree, nil
}

func (l *loader) module(dir string) (*module, error) {
	realDir, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	if m := l.byDir[realDir]; m != nil {
		if l.calling[m] {
			return nil, fmt.Errorf("%s calls itself", m.dir)
		}
		return m, nil
	}
	files, err := listFiles(dir)
	if err != nil {
		return nil, err
	}
	l.load(files)
	m := newModule(dir, files)
	if m.testProviders, err = loadTestProviders(dir); err != nil {
		l.errs = append(l.errs, err)
	}
	l.byDir[realDir] = m
	l.tree.modules, l.tree.files = append(l.tree.modules, m), append(l.tree.files, files...)

	l.calling[m] = true
	for _, c := range m.calls {
		l.follow(c)
	}
	l.calling[m] = false
	return m, nil
}

func (l *loader) load(files []*file) {
	errs := make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		group.Go(func() error {
			errs[i] = f.load(topLevel)
			return nil
		})
	}
	if err := errors.Join(group.Wait(), errors.Join(errs...)); err != nil {
		l.errs = append(l.errs, err)
	}
}

// follow loads the module behind each source that a call's blocks give.
func (l *loader) follow(c *call) {
	for _, b := range c.blocks {
		attribute := b.attribute("source")
		if attribute == nil {
			continue
		}
		source, isLiteral := literal(attribute.Expr)
		source = strings.ReplaceAll(source, `\`, "/")
		skip := func(reason string) {
			l.tree.unfollowed = append(l.tree.unfollowed, b.finding("module."+c.name, reason))
		}
		switch {
		case !isLiteral:
			skip("its source is an expression, which adopt does not follow")
		case !strings.HasPrefix(source, "./") && !strings.HasPrefix(source, "../"):
			skip("it is a remote module, whose files are not yours to edit; to adopt it, copy it into a local folder")
		default:
			child, err := l.module(c.parent.resolve(source))
			if err != nil {
				l.errs = append(l.errs, fmt.Errorf("%s: cannot read module.%s: %w", b, c.name, err))
			} else if !slices.Contains(child.callers, c) {
				child.callers = append(child.callers, c)
			}
		}
	}
}

// resolve returns the folder of a local source. Like Terraform, it starts from
// where the module really is.
func (m *module) resolve(source string) string {
	resolved, err := filepath.EvalSymlinks(m.dir)
	if err != nil {
		resolved = m.dir // it has been read, so only a race leads here
	}
	return filepath.Join(resolved, source)
}

// listFiles returns a folder's configuration files in the order in which they
// apply: by name, overrides last.
func listFiles(dir string) ([]*file, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	var primary, overrides []*file
	for _, entry := range entries {
		stem, extension, ok := splitName(entry.Name())
		if !ok || entry.IsDir() {
			continue
		}
		f := &file{path: filepath.Join(dir, entry.Name()), readers: byTerraform | byOpenTofu}
		if strings.HasPrefix(extension, ".tofu") {
			f.readers = byOpenTofu
		} else if names[stem+strings.Replace(extension, ".tf", ".tofu", 1)] {
			f.readers = byTerraform
		}
		if f.override = stem == "override" || strings.HasSuffix(stem, "_override"); f.override {
			overrides = append(overrides, f)
		} else {
			primary = append(primary, f)
		}
	}
	return append(primary, overrides...), nil
}

// protectLinkedFiles keeps edits out of a file that links make part of several
// modules, since each may need other lines in it.
func protectLinkedFiles(files []*file) {
	first := map[string]*file{}
	for _, f := range files {
		if other := first[f.realPath]; other != nil {
			f.whyNotEditable = "is the same file as " + other.path + "; replace the link with a copy"
			other.whyNotEditable = "is the same file as " + f.path + "; replace the link with a copy"
		} else {
			first[f.realPath] = f
		}
	}
}
