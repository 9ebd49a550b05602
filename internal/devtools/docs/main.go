// Command docs generates the provider's reference pages from its schema,
// templates/ and examples/. It runs at the root of the checkout.
//
//	docs [-check]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

func main() {
	check := flag.Bool("check", false, "write nothing, and fail if a page is stale")
	flag.Parse()
	if err := run(context.Background(), *check); err != nil {
		fmt.Fprintln(os.Stderr, "docs:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, check bool) error {
	scratch, err := os.MkdirTemp("", "asplanned-docs-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	fresh, err := generate(ctx, scratch)
	if err != nil {
		return err
	}
	present, err := generatedPages("docs")
	if err != nil {
		return err
	}
	all := maps.Clone(present)
	maps.Copy(all, fresh)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		file := filepath.Join("docs", name)
		switch page, wanted := fresh[name]; {
		case page == present[name]:
		case check:
			return fmt.Errorf("%s is stale: run `make docs`", file)
		case wanted:
			err = errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(page), 0o644))
		default:
			err = os.Remove(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// generatedPages reads the pages under dir that are not written by hand.
func generatedPages(dir string) (map[string]string, error) {
	pages := map[string]string{}
	for _, pattern := range []string{"index.md", "resources/*", "functions/*"} {
		names, err := fs.Glob(os.DirFS(dir), pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			content, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			pages[name] = string(content)
		}
	}
	return pages, nil
}
