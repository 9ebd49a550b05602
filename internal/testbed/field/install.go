package field

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

const lockFile = ".terraform.lock.hcl"

// An installation is what init wrote for a set of providers. Writing it again
// saves the checksums, which take seconds for hashicorp/aws.
type installation struct {
	lock string
	// links maps a link in the module's folder to its target in the home's mirror.
	links map[string]string
}

var installations sync.Map // the CLI and the requirements → installation

func (p *Play) mirror(versions map[string]string) {
	p.t.Helper()
	for source, version := range versions {
		provider := lookup(p.t, "terraform-provider-"+path.Base(source), version)
		must(p.t, p.workspace.MirrorTool(path.Dir(source), provider))
	}
}

// install requires these versions of the providers, and leaves the folder as init does.
func (p *Play) install(versions map[string]string) {
	p.t.Helper()
	var entries strings.Builder
	for _, source := range slices.Sorted(maps.Keys(versions)) {
		fmt.Fprintf(&entries, "    %s = { source = %q, version = %q }\n", path.Base(source), source, versions[source])
	}
	p.Write("versions.tf", "terraform {\n  required_providers {\n"+entries.String()+"  }\n}\n")
	isUpgrade := p.installed != nil
	p.installed = versions

	key := p.workspace.CLI.String() + entries.String()
	known, isKnown := installations.Load(key)
	switch {
	case isUpgrade || p.callsModule():
		p.MustRun(p.CLI, "init", "-upgrade")
	case isKnown:
		p.writeInstallation(known.(installation))
	default:
		p.MustRun(p.CLI, "init")
		installations.Store(key, p.readInstallation())
	}
}

func (p *Play) callsModule() bool {
	p.t.Helper()
	return slices.ContainsFunc(slices.Collect(maps.Values(p.readFiles(p.Dir))), func(content string) bool {
		return strings.Contains(content, `module "`)
	})
}

func (p *Play) readInstallation() installation {
	p.t.Helper()
	// From an unpacked mirror, init links each HOST/NAMESPACE/TYPE/VERSION/PLATFORM.
	links, err := fs.Glob(os.DirFS(p.Dir), ".terraform/providers/*/*/*/*/"+runtime.GOOS+"_"+runtime.GOARCH)
	must(p.t, err)
	found := installation{lock: p.Read(lockFile), links: map[string]string{}}
	for _, link := range links {
		target, err := os.Readlink(filepath.Join(p.Dir, link))
		must(p.t, err)
		found.links[link], err = filepath.Rel(p.workspace.Home, target)
		must(p.t, err)
	}
	return found
}

func (p *Play) writeInstallation(known installation) {
	p.t.Helper()
	p.Write(lockFile, known.lock)
	for name, target := range known.links {
		link := filepath.Join(p.Dir, name)
		must(p.t, os.MkdirAll(filepath.Dir(link), 0o755))
		must(p.t, os.Symlink(filepath.Join(p.workspace.Home, target), link))
	}
}
