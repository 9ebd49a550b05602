package checksum

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/dirhash"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A fixture is a package with a program, and a link to a file outside it.
type fixture struct {
	*testing.T
	cache                     Cache
	dir, program, linked, sum string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, cache: Cache{filepath.Join(t.TempDir(), "cache")}, dir: t.TempDir(), linked: filepath.Join(t.TempDir(), "linked")}
	f.program = filepath.Join(f.dir, "program")
	must(t, os.WriteFile(f.program, []byte("good"), 0o700))
	must(t, os.WriteFile(f.linked, []byte("good"), 0o700))
	must(t, os.Symlink(f.linked, filepath.Join(f.dir, "link")))
	var err error
	f.sum, err = dirhash.HashDir(f.dir, "", dirhash.Hash1)
	must(t, err)
	return f
}

func (f *fixture) matches(sum string) bool {
	ok, err := f.cache.Match(f.dir, []string{sum})
	if err != nil {
		f.Error(err)
	}
	return ok
}

func (f *fixture) entries() []string {
	names, _ := filepath.Glob(filepath.Join(f.cache.Dir, "*"))
	return names
}

// forge changes the only entry, so that a match with "h1:forged" shows that the cache was believed.
func (f *fixture) forge() {
	if len(f.entries()) != 1 {
		f.Fatalf("the cache holds %q", f.entries())
	}
	must(f.T, os.WriteFile(f.entries()[0], []byte("h1:forged"), 0o600))
}

// overwrite keeps the size, the inode and the time of modification.
func overwrite(t *testing.T, name string) {
	before, err := os.Stat(name)
	must(t, err)
	must(t, os.WriteFile(name, []byte("evil"), 0o700))
	must(t, os.Chtimes(name, before.ModTime(), before.ModTime()))
}

func TestTheCache(t *testing.T) {
	swaps := map[string]func(*fixture){
		"in place":      func(f *fixture) { overwrite(f.T, f.program) },
		"behind a link": func(f *fixture) { overwrite(f.T, f.linked) },
		"a file more":   func(f *fixture) { must(f.T, os.Symlink(f.linked, filepath.Join(f.dir, "more"))) },
		"a file less":   func(f *fixture) { must(f.T, os.Remove(f.program)) },
		"another name":  func(f *fixture) { must(f.T, os.Rename(filepath.Join(f.dir, "link"), filepath.Join(f.dir, "link2"))) },
	}
	swapped := map[string]*fixture{}
	for name := range swaps {
		swapped[name] = newFixture(t)
	}
	f, full := newFixture(t), newFixture(t)
	if _, _, ok := identify(f.program); !ok {
		time.Sleep(settled)
		if !f.matches(f.sum) || len(f.entries()) > 0 {
			t.Error("a file system that keeps no time of change must be read each time")
		}
		return
	}
	if info, _ := os.Stat(f.program); f.matches(f.sum) && len(f.entries()) > 0 && time.Since(info.ModTime()) < settled {
		t.Error("a package that was just written has an entry")
	}
	time.Sleep(settled)

	for name, swap := range swaps {
		if f := swapped[name]; !f.matches(f.sum) || len(f.entries()) != 1 {
			t.Errorf("%s: the package was refused or not kept", name)
		}
		swap(swapped[name])
	}
	time.Sleep(settled)
	for name, f := range swapped {
		if f.matches(f.sum) {
			t.Errorf("%s: the swapped package was accepted", name)
		}
	}

	var sideBySide sync.WaitGroup
	for range 8 {
		sideBySide.Go(func() {
			if !f.matches(f.sum) || f.matches("h1:other") {
				t.Error("a wrong verdict side by side")
			}
		})
	}
	sideBySide.Wait()
	if f.forge(); !f.matches("h1:forged") {
		t.Error("the package was read again")
	}
	if !f.matches(f.sum) {
		t.Error("a damaged entry refused the package")
	}
	f.forge()
	must(t, os.Chmod(f.cache.Dir, 0o777))
	if f.matches("h1:forged") || !f.matches(f.sum) {
		t.Error("a folder that others can write to was believed")
	}

	must(t, os.Mkdir(full.cache.Dir, 0o700))
	for i := range mostEntries {
		must(t, os.WriteFile(filepath.Join(full.cache.Dir, fmt.Sprint(i)), nil, 0o600))
	}
	if !full.matches(full.sum) || len(full.entries()) > mostEntries {
		t.Errorf("the cache has grown to %d entries", len(full.entries()))
	}
	if full.cache.Dir = filepath.Join(full.program, "impossible"); !full.matches(full.sum) {
		t.Error("a cache that cannot be made refused the package")
	}
}
