package adopt

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/go-version"

	"terraform.local/asplanned/internal/files/tfconfig"
	"terraform.local/asplanned/internal/release/family"
)

// installedModules reads what init has installed for a root module.
type installedModules struct {
	root  *module
	byKey map[string]tfconfig.InstalledModule
}

// remoteModules lists the calls of remote modules that hold one of our types, or might.
func (t *tree) remoteModules() []Finding {
	installed := installedModules{t.root(), tfconfig.InstalledModules(t.root().dataDir())}
	var findings []Finding
	for _, remote := range t.remote {
		held := map[string]bool{}
		complete := true
		for _, prefix := range remote.call.parent.prefixes() {
			key := keyOf(prefix + "module." + remote.call.name)
			complete = satisfies(installed.byKey[key], remote.block) && installed.collectTypes(key, held) && complete
		}
		var reason string
		switch {
		case len(held) > 0:
			reason = "it is a remote module, which adopt cannot edit; instead, " + runAdvice("terraform apply", slices.Sorted(maps.Keys(held))...)
		case !complete:
			reason = "it is a remote module that is not installed; run `terraform init` and then adopt again to learn whether it holds one of our types, " +
				"for which you would " + runAdvice("terraform apply", "TYPE")
		default:
			continue
		}
		findings = append(findings, remote.block.finding("module."+remote.call.name, reason))
	}
	return findings
}

// keyOf turns "module.a.module.b" into "a.b".
func keyOf(address string) string {
	var names []string
	for pair := range slices.Chunk(strings.Split(address, "."), 2) {
		names = append(names, pair[len(pair)-1])
	}
	return strings.Join(names, ".")
}

// satisfies reports whether the record is of the source and version that a call asks for now.
func satisfies(record tfconfig.InstalledModule, call *block) bool {
	// init records a source in full, which only adds words: a registry's host, "git::https", ".git".
	words := func(source string) []string {
		return strings.FieldsFunc(strings.ToLower(source), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' })
	}
	source, _ := literal(call.attribute("source").Expr)
	recorded := words(record.Source)
	for _, word := range words(source) {
		i := slices.Index(recorded, word)
		if i < 0 {
			return false
		}
		recorded = recorded[i+1:]
	}
	attribute := call.attribute("version")
	if attribute == nil {
		return true
	}
	wanted, _ := literal(attribute.Expr)
	constraints, constraintsErr := version.NewConstraint(wanted)
	present, versionErr := version.NewVersion(record.Version)
	return constraintsErr == nil && versionErr == nil && constraints.Check(present)
}

// collectTypes adds our types in an installed module, and in those that it calls,
// to held. It reports whether all of them could be read.
func (installed installedModules) collectTypes(key string, held map[string]bool) (complete bool) {
	record, ok := installed.byKey[key]
	if !ok {
		return false
	}
	files, err := tfconfig.Load(installed.root.within(filepath.FromSlash(record.Dir)))
	complete = err == nil && len(files) > 0
	for _, parsed := range files {
		f, err := newFile(parsed, topLevel)
		if err != nil {
			complete = false
			continue
		}
		for _, b := range f.blocks {
			switch {
			case b.Type == "resource" && family.Of(b.Labels[0]) != "":
				held[b.Labels[0]] = true
			case b.Type == "module" && !installed.collectTypes(key+"."+b.Labels[0], held):
				complete = false
			}
		}
	}
	return complete
}
