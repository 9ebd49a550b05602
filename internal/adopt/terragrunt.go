package adopt

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/tfconfig"
)

// Terragrunt's files are read here, never evaluated: that could run commands and
// reach servers. Where reading cannot tell, the module is left alone.

const terragruntCommand = "terragrunt apply"

var terragruntHeaders = []hcl.BlockHeaderSchema{{Type: "terraform"}, {Type: "generate", LabelNames: []string{"name"}}}

// isUnit reports a file beside which Terragrunt is run. Any other may be included by one.
func isUnit(name string) bool {
	return strings.TrimSuffix(filepath.Base(name), ".json") == "terragrunt.hcl"
}

// terragruntGenerators returns the generate blocks that may write provider blocks
// into the root module when Terragrunt runs it.
func terragruntGenerators(root *module, realDir string) []*generator {
	var generators []*generator
	var files []*file
	var runnerDirs []string // of the files that make Terragrunt run the module
	for _, name := range hclFilesAround(realDir) {
		shown, _ := filepath.Rel(realDir, name) // both are absolute, and on one volume
		inRoot := isUnit(name) && filepath.Dir(name) == realDir
		f, err := newFile(tfconfig.ReadFile(root.resolve(shown)), terragruntHeaders)
		if err != nil {
			// Such a unit has an unknown source. Any other such file is most likely not Terragrunt's.
			if inRoot || isUnit(name) && !root.knowsItsState() {
				generators = append(generators, &generator{at: root.resolve(shown) + ", which cannot be read", command: terragruntCommand, opaque: true})
			}
			continue
		}
		f.realPath = name
		files = append(files, f)
		if inRoot || slices.ContainsFunc(f.blocks, func(b *block) bool { return b.Type == "terraform" && mayRun(b, root, realDir) }) {
			runnerDirs = append(runnerDirs, filepath.Dir(name))
		}
	}
	for _, f := range files {
		// A unit includes shared files from anywhere, but other units only from the folders above it.
		if slices.ContainsFunc(runnerDirs, func(dir string) bool { return !isUnit(f.Path) || isWithin(filepath.Dir(f.realPath), dir) }) {
			generators = append(generators, generatorsIn(f)...)
		}
	}
	return generators
}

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
	folders := foldersFrom(dir)
	if i := slices.IndexFunc(folders, func(folder string) bool { return exists(filepath.Join(folder, ".git")) }); i >= 0 {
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
		case name != top && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return filepath.SkipDir
		}
		return nil
	})
	return names
}

// foldersFrom lists an absolute dir and each folder above it.
func foldersFrom(dir string) []string {
	if parent := filepath.Dir(dir); parent != dir {
		return append([]string{dir}, foldersFrom(parent)...)
	}
	return []string{dir}
}

// computed stands in a source for each part that only Terragrunt can work out.
const computed = "\x00"

// mayRun reports whether the source of Terragrunt's terraform block may be the root module.
func mayRun(b *block, root *module, realDir string) bool {
	attribute := b.attribute("source")
	if attribute == nil {
		return false
	}
	source, _, _ := strings.Cut(strings.ReplaceAll(outline(attribute.Expr), `\`, "/"), "?")
	if isUnit(b.file.Path) && !strings.Contains(source, computed) && !strings.Contains(source, ":") {
		if !filepath.IsAbs(source) {
			source = filepath.Join(filepath.Dir(b.file.realPath), source)
		}
		if resolved, err := realPath(source); err == nil {
			return resolved == realDir
		}
	}
	// The start is computed, a URL or relative to another file, so only the end can be compared.
	end := source[strings.LastIndex(source, computed)+1:]
	if _, subfolder, ok := strings.Cut(strings.Replace(end, "://", ":", 1), "//"); ok {
		end = subfolder
	}
	if end = path.Clean("/" + end); end == "/" {
		return strings.Contains(source, computed) && !root.knowsItsState()
	}
	return strings.HasSuffix(filepath.ToSlash(realDir), end)
}

// outline returns the literal parts of a string, with computed for each other part.
func outline(expr hcl.Expression) string {
	template, isTemplate := expr.(*hclsyntax.TemplateExpr)
	if !isTemplate {
		if text, ok := literal(expr); ok {
			return text
		}
		return computed
	}
	var text strings.Builder
	for _, part := range template.Parts {
		text.WriteString(outline(part))
	}
	return text.String()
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
