package adopt

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"terraform.local/asplanned/internal/files/disk"
	"terraform.local/asplanned/internal/files/tfconfig"
)

// Terragrunt's files are read here, never evaluated: that could run commands and
// reach servers. Where reading cannot tell, the module is left alone.

const terragruntCommand = "terragrunt apply"

var terragruntHeaders = []hcl.BlockHeaderSchema{{Type: "terraform"}, {Type: "generate", LabelNames: []string{"name"}}}

// isUnit reports a file beside which Terragrunt is run. Any other may be included by one.
func isUnit(name string) bool {
	return strings.TrimSuffix(filepath.Base(name), ".json") == "terragrunt.hcl"
}

// terragruntGenerators returns all that may put provider blocks into the root module
// when Terragrunt runs it.
func terragruntGenerators(root *module, realDir string) []*generator {
	var generators []*generator
	var files []*file
	for _, name := range hclFilesAround(realDir) {
		shown, _ := filepath.Rel(realDir, name) // both are absolute, and on one volume
		inRoot := isUnit(name) && filepath.Dir(name) == realDir
		f, err := newFile(tfconfig.ReadFile(root.resolve(shown)), terragruntHeaders)
		if err != nil {
			// Such a unit has an unknown source. Any other such file is most likely not Terragrunt's.
			if inRoot || isUnit(name) && !root.knowsItsState() {
				generators = append(generators, unreadableGenerator(root.resolve(shown)))
			}
			continue
		}
		f.realPath = name
		files = append(files, f)
	}
	runners := filesThatRun(root, realDir, files)
	for _, f := range files {
		// A unit includes shared files from anywhere, but other units only from the folders above it.
		if slices.ContainsFunc(runners, func(runner *file) bool { return !isUnit(f.Path) || isWithin(f.realDir(), runner.realDir()) }) {
			generators = slices.Concat(generators, generatorsIn(f), copyingHooks(f))
		}
	}
	for _, runner := range runners {
		if isUnit(runner.Path) && runner.realDir() != realDir {
			generators = append(generators, providersBeside(runner)...)
		}
	}
	return generators
}

func (f *file) realDir() string { return filepath.Dir(f.realPath) }

// filesThatRun returns those of Terragrunt's files that may make it run the root module:
// by their place, by their source, or by the source of a file that they may include.
func filesThatRun(root *module, realDir string, files []*file) []*file {
	sources := func(f *file) []*block {
		return filter(f.blocks, func(b *block) bool { return b.Type == "terraform" && b.attribute("source") != nil })
	}
	naming := filter(files, func(f *file) bool {
		return slices.ContainsFunc(sources(f), func(b *block) bool { return mayRun(b, root, realDir) })
	})
	others := filter(files, func(f *file) bool {
		mayInclude := func(shared *file) bool {
			return isWithin(shared.realDir(), f.realDir()) || bytes.Contains(f.Source, []byte(filepath.Base(shared.Path)))
		}
		return isUnit(f.Path) && (f.realDir() == realDir || len(sources(f)) == 0 && slices.ContainsFunc(naming, mayInclude))
	})
	return append(naming, others...)
}

// providersBeside returns the provider blocks in a unit's own folder, whose files
// Terragrunt copies over those of the module.
func providersBeside(unit *file) []*generator {
	var generators []*generator
	files, _ := tfconfig.Load(filepath.Dir(unit.Path)) // the folder has just been listed
	for _, parsed := range files {
		f, err := newFile(parsed, topLevel)
		if err != nil {
			generators = append(generators, unreadableGenerator(parsed.Path))
			continue
		}
		for _, b := range f.blocks {
			if b.Type == "provider" {
				generators = append(generators, &generator{at: b.String(), command: terragruntCommand, providers: b.Labels})
			}
		}
	}
	return generators
}

func unreadableGenerator(path string) *generator {
	return &generator{at: path + ", which cannot be read", command: terragruntCommand, opaque: true}
}

var providerFileName = regexp.MustCompile(`(provider|override)[\w-]*\.(tf|tofu)\b`)

// copyingHooks returns the hooks that name a file such as providers.tf. Before it had
// generate blocks, that was how Terragrunt shared provider blocks.
func copyingHooks(f *file) []*generator {
	var generators []*generator
	for _, b := range filter(f.blocks, func(b *block) bool { return b.Type == "terraform" }) {
		for _, hook := range slices.Concat(b.nested("before_hook", "name"), b.nested("after_hook", "name")) {
			if command := hook.attribute("execute"); command != nil && providerFileName.MatchString(f.text(command.Range)) {
				generators = append(generators, &generator{at: hook.String(), command: terragruntCommand, opaque: true})
			}
		}
	}
	return generators
}

// downloadFolders hold what tools have fetched, and none of the user's own units.
var downloadFolders = []string{".git", ".terraform", ".terragrunt-cache", ".cache", ".venv", "node_modules"}

// hclFilesAround lists the .hcl files in the Git repository that holds dir. Outside
// one, it lists those in and below dir, and directly in the folders above it.
func hclFilesAround(dir string) []string {
	var names []string
	collect := func(name string) {
		if strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".hcl") && !strings.HasPrefix(filepath.Base(name), ".") {
			names = append(names, name)
		}
	}
	top := dir
	folders := tfconfig.DirAndParents(dir)
	if i := slices.IndexFunc(folders, func(folder string) bool { return disk.Has(filepath.Join(folder, ".git")) }); i >= 0 {
		top = folders[i]
	} else {
		for _, folder := range folders[1:] {
			entries, _ := os.ReadDir(folder) // Terragrunt could not read it either
			for _, entry := range entries {
				collect(filepath.Join(folder, entry.Name()))
			}
		}
	}
	_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, _ error) error { // as above
		switch {
		case entry == nil:
		case !entry.IsDir():
			collect(name)
		case name != top && slices.Contains(downloadFolders, entry.Name()):
			return filepath.SkipDir
		}
		return nil
	})
	return names
}

var (
	providerHeader = regexp.MustCompile(`\bprovider\s+"?([\w-]+)"?\s*\{`)
	// hiddenBlocks matches text whose blocks cannot be named: a computed provider name,
	// a computed part at the start of a line, or JSON.
	hiddenBlocks = regexp.MustCompile(`\bprovider\s+"[^"\n]*\x00|"provider"\s*:|(?m)^\s*\x00`)
)

// generatorsIn returns the generate blocks of a file that may write a provider block,
// or a required_providers block, beside which a module cannot have a second one.
func generatorsIn(f *file) []*generator {
	var generators []*generator
	// The attribute form is a map of such blocks, usually computed.
	content, _, _ := f.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "generate"}}})
	if attribute := content.Attributes["generate"]; attribute != nil && !f.IsJSON() {
		generators = append(generators, &generator{at: f.at(attribute.Range), command: terragruntCommand, opaque: true})
	}
	for _, b := range f.blocks {
		contents := b.attribute("contents")
		if b.Type != "generate" || contents == nil || !writesConfiguration(b) {
			continue
		}
		text := outline(contents.Expr)
		g := &generator{at: b.String(), command: terragruntCommand, opaque: hiddenBlocks.MatchString(text)}
		for _, match := range providerHeader.FindAllStringSubmatch(text, -1) {
			g.providers = append(g.providers, match[1])
		}
		if g.opaque || len(g.providers) > 0 || strings.Contains(text, "required_providers") {
			generators = append(generators, g)
		}
	}
	return generators
}

func writesConfiguration(generate *block) bool {
	target := generate.attribute("path")
	if target == nil {
		return true
	}
	name := strings.TrimSuffix(outline(target.Expr), ".json")
	return strings.HasSuffix(name, computed) || strings.HasSuffix(name, ".tf") || strings.HasSuffix(name, ".tofu")
}
