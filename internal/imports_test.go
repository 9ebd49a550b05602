// Package internal_test holds the direction of imports between the project's packages.
package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "terraform.local/asplanned/"

// A group names packages, each with all below it. Ours are relative to the module.
type group []string

func (g group) holds(pkg string) bool {
	return slices.ContainsFunc(g, func(name string) bool { return pkg == name || strings.HasPrefix(pkg, name+"/") })
}

var (
	checker  = group{"internal/checker"}
	run      = group{"internal/run", "internal/why", "internal/fix"}
	provider = group{"internal/provider"}
	adopt    = group{"internal/adopt"}
	parts    = slices.Concat(checker, run, provider, adopt)

	testSupport = group{"internal/testbed", "internal/devtools", "internal/contract/contracttest"}
	cloudSDKs   = group{"github.com/aws", "k8s.io/client-go"}
)

// A rule forbids imports, also indirect ones. It does not apply to tests.
type rule struct {
	name string
	// from, less notFrom, may not import to.
	from, notFrom group
	to            group
}

var rules = []rule{
	{
		// A new package under internal, like schema, contract or plugin, is shared unless it is one of the parts.
		name: "shared packages know none of the parts",
		from: group{"internal"}, notFrom: slices.Concat(parts, testSupport), to: parts,
	},
	{name: "the checker uses neither run nor the provider", from: checker, to: slices.Concat(run, provider)},
	{name: "run uses neither the checker nor the provider", from: run, to: slices.Concat(checker, provider)},
	{name: "the provider uses neither the checker nor run", from: provider, to: slices.Concat(checker, run)},
	{
		name: "the checker's input does not depend on its output",
		from: group{"internal/checker/examples", "internal/checker/settings", "internal/checker/scenario", "internal/checker/generate"},
		to:   group{"internal/checker/triage", "internal/checker/report", "internal/checker/repro", "internal/checker/progress"},
	},
	{name: "asplanned and checktest link no cloud SDK", from: group{"cmd/asplanned", "checktest"}, to: cloudSDKs},
	{name: "the product links no test support", from: group{"cmd", "checktest", "internal"}, notFrom: testSupport, to: testSupport},
}

func TestImportsKeepTheirDirection(t *testing.T) {
	imports := readImports(t)
	packages := slices.Sorted(maps.Keys(imports))
	known := slices.Concat(slices.Concat(slices.Collect(maps.Values(imports))...), packages)
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			for _, name := range slices.Concat(r.from, r.notFrom, r.to) {
				if !slices.ContainsFunc(known, group{name}.holds) {
					t.Errorf("the rule names %s, which does not exist", name)
				}
			}
			for _, pkg := range packages {
				if !r.from.holds(pkg) || r.notFrom.holds(pkg) {
					continue
				}
				if chain := r.forbiddenChain(imports, pkg, map[string]bool{}); chain != nil {
					t.Error(strings.Join(chain, " imports "))
				}
			}
		})
	}
}

// forbiddenChain returns imports that lead from pkg to a forbidden package, or nil.
func (r rule) forbiddenChain(imports map[string][]string, pkg string, visited map[string]bool) []string {
	for _, imported := range imports[pkg] {
		if visited[imported] {
			continue
		}
		visited[imported] = true
		if r.to.holds(imported) {
			return []string{pkg, imported}
		}
		if chain := r.forbiddenChain(imports, imported, visited); chain != nil {
			return append([]string{pkg}, chain...)
		}
	}
	return nil
}

// readImports parses the source instead of asking `go list`. That covers the files of
// every platform, and lets Go's test cache see what the result depends on.
func readImports(t *testing.T) map[string][]string {
	t.Helper()
	checkout := os.DirFS("..")
	imports := map[string][]string{}
	read := func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join("..", name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		pkg := path.Dir(name)
		for _, spec := range file.Imports {
			imports[pkg] = append(imports[pkg], strings.TrimPrefix(strings.Trim(spec.Path.Value, `"`), module))
		}
		return nil
	}
	for _, root := range []string{"cmd", "checktest", "internal"} {
		if err := fs.WalkDir(checkout, root, read); err != nil {
			t.Fatal(err)
		}
	}
	return imports
}
