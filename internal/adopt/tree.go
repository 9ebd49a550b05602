package adopt

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/files/disk"
	"terraform.local/asplanned/internal/files/tfconfig"
)

// A tree is a root module and the local modules that it calls, at any depth.
type tree struct {
	realDir string
	modules []*module // the root first
	files   []*file
	// remote lists the calls of modules that init fetches.
	remote []remoteCall
	// computedSources lists the calls whose source is an expression.
	computedSources []Finding
}

type remoteCall struct {
	call  *call
	block *block
}

func (t *tree) root() *module { return t.modules[0] }

func (t *tree) contains(f *file) bool { return isWithin(t.realDir, f.realPath) }

// isWithin reports whether path is dir, or below it.
func isWithin(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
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
	if len(l.errs) > 0 {
		return nil, errors.Join(l.errs...)
	}
	if len(root.files) == 0 && disk.Has(filepath.Join(dir, "terragrunt.hcl")) {
		return nil, fmt.Errorf("%s holds no .tf or .tofu file, only Terragrunt's settings: %s", dir, runAdvice(terragruntCommand, "TYPE"))
	}
	if len(root.files) == 0 {
		return nil, fmt.Errorf("%s holds no .tf or .tofu file: name the folder in which you run terraform", dir)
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
	files, err := l.load(dir)
	if err != nil {
		return nil, err
	}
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

func (l *loader) load(dir string) ([]*file, error) {
	parsed, err := tfconfig.Load(dir)
	var files []*file
	for _, p := range parsed {
		if f, err := newFile(p, topLevel); err != nil {
			l.errs = append(l.errs, err)
		} else {
			files = append(files, f)
		}
	}
	return files, err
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
		switch {
		case !isLiteral:
			l.tree.computedSources = append(l.tree.computedSources, b.finding("module."+c.name,
				"its source is an expression, which adopt does not follow; for one of our types in it, "+runAdvice("tofu apply", "TYPE")))
		case !strings.HasPrefix(source, "./") && !strings.HasPrefix(source, "../"):
			l.tree.remote = append(l.tree.remote, remoteCall{c, b})
		default:
			child, err := l.module(c.parent.resolve(source))
			if err != nil {
				l.errs = append(l.errs, fmt.Errorf("%s: cannot read module.%s: %w", b, c.name, err))
			} else if !slices.Contains(child.callers, c) {
				child.callers = append(child.callers, c)
				c.children = append(c.children, child)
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

// protectLinkedFiles keeps edits out of a file that links make part of several
// modules, since each may need other lines in it.
func protectLinkedFiles(files []*file) {
	first := map[string]*file{}
	for _, f := range files {
		if other := first[f.realPath]; other != nil {
			f.whyNotEditable = "is the same file as " + other.Path + "; replace the link with a copy"
			other.whyNotEditable = "is the same file as " + f.Path + "; replace the link with a copy"
		} else {
			first[f.realPath] = f
		}
	}
}
