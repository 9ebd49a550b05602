// Package locate turns the PROVIDER argument into a binary. It downloads no
// provider.
package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// Platform names this machine as a mirror does.
const Platform = runtime.GOOS + "_" + runtime.GOARCH

const filePrefix = "terraform-provider-"

// A Provider is a binary, with what its path says about it.
type Provider struct {
	// Argument finds the same provider again, from any folder if it is a path.
	Argument string
	Binary   string
	// Name, such as "time", and Version are empty if the path does not show them.
	Name, Version string
	// Origin is the registry host and the namespace, or empty.
	Origin string
}

// Source returns the provider's address. One of unknown origin gets a local
// host, so that `init` can never fetch a stranger's package in its place.
func (p Provider) Source() string { return cmp.Or(p.Origin, "terraform.local/local") + "/" + p.Name }

// FileName returns the name that a CLI expects of the binary.
func (p Provider) FileName() string { return filePrefix + p.Name + exeSuffix() }

func (p Provider) String() string { return strings.TrimSpace(p.Name + " " + p.Version) }

func exeSuffix() string {
	if runtime.GOOS == "windows" {
		return ".exe"
	}
	return ""
}

// Find resolves a binary, a release archive or a Go package folder, which it
// unpacks or builds into scratch, or a name. It looks for a name in the
// .terraform of each project folder first.
func Find(ctx context.Context, argument, scratch string, projects ...string) (Provider, error) {
	const forms = "give a provider's binary, its Go package folder, or a name such as NAMESPACE/NAME"
	info, err := os.Stat(argument)
	wanted, isName := parseQuery(argument)
	switch {
	case argument == "":
		return Provider{}, errors.New("PROVIDER is empty: " + forms)
	case err == nil && !info.IsDir():
		return fromFile(argument, scratch)
	case err == nil && (!isName || holdsGo(argument)):
		return build(ctx, argument, scratch)
	case isName:
		return findByName(argument, wanted, projects, scratch)
	case errors.Is(err, fs.ErrNotExist):
		return Provider{}, fmt.Errorf("%s does not exist: %s", argument, forms)
	default:
		return Provider{}, err
	}
}

var (
	fileSyntax = regexp.MustCompile(`^` + filePrefix + `([a-z0-9]+(?:-[a-z0-9]+)*)(?:_v(\d+\.\d+\.\d+))?`)
	// unpackedLayout splits a path in a mirror into the provider's folder and the version.
	unpackedLayout = regexp.MustCompile(`^(.*)/(\d+\.\d+\.\d+)[^/]*/` + Platform + `/[^/]+$`)
)

func fromFile(name, scratch string) (Provider, error) {
	name, err := filepath.Abs(name)
	if err == nil && strings.HasSuffix(name, ".zip") {
		return unpack(name, scratch)
	}
	return describe(name, name), err
}

func describe(argument, binary string) Provider {
	p := Provider{Argument: argument, Binary: binary}
	if match := unpackedLayout.FindStringSubmatch(filepath.ToSlash(binary)); match != nil {
		if address, ok := addressOf(match[1]); ok {
			p.Origin, p.Name, p.Version = originOf(address), address.Type, match[2]
			return p
		}
	}
	if match := fileSyntax.FindStringSubmatch(filepath.Base(binary)); match != nil {
		p.Name, p.Version = match[1], match[2]
	}
	return p
}

func holdsGo(dir string) bool {
	// Glob fails only on a malformed pattern.
	sources, _ := fs.Glob(os.DirFS(dir), "*.go")
	return len(sources) > 0
}

func build(ctx context.Context, dir, scratch string) (Provider, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Provider{}, err
	}
	if !holdsGo(dir) {
		return Provider{}, fmt.Errorf("%s is a folder without Go files: give the provider's binary, or the folder of its main package", dir)
	}
	binary := filepath.Join(scratch, "built", filepath.Base(dir)+exeSuffix())
	// Without the mode, a package other than main would be built into an archive.
	cmd := exec.CommandContext(ctx, "go", "build", "-buildmode=exe", "-ldflags=-s -w", "-o", binary, ".")
	cmd.Dir = dir
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	if output, err := cmd.CombinedOutput(); err != nil {
		return Provider{}, fmt.Errorf("building %s: %w\n%s", dir, err, strings.TrimSpace(string(output)))
	}
	return describe(dir, binary), nil
}
