package settings

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/files/hclfile"
	shared "terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/text/suggest"
)

// FileName is the name under which the settings are found without being named.
const FileName = shared.FileName

// A File is parsed settings. The zero value is an empty file.
type File struct {
	Name          string
	Prerequisites []*Prerequisite
	Accepted      []Acceptance
	// Reset is a program and its arguments, or nil.
	Reset []string
	// Objects receives each prerequisite once it exists.
	Objects examples.Objects

	parsed    *hcl.File
	resources map[string]*resourceBlock
	evaluator *examples.Evaluator
}

type resourceBlock struct {
	*hcl.Block
	fixed, hints []entry
	importID     hcl.Expression
}

// An entry is one line of fixed or hints.
type entry struct {
	name  string
	at    hcl.Range
	value hcl.Expression
}

var (
	resourceSchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "fixed"}, {Name: "hints"}, {Name: "import_id"}, {Name: "depends_on"}}}
	variableSchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "type"}, {Name: "default"}, {Name: "description"}, {Name: "sensitive"}}}
)

// Find returns the settings file in the first of the folders that has one, or "".
func Find(folders ...string) string {
	for _, folder := range folders {
		name := filepath.Join(folder, FileName)
		if _, err := os.Lstat(name); err == nil && folder != "" {
			return name
		}
	}
	return ""
}

// Load reads a file, and reports every mistake that shows without a provider.
// Its variables come from lookupEnv, as TF_VAR_NAME.
func Load(name string, lookupEnv func(string) (string, bool)) (*File, error) {
	content, err := hclfile.Read(name)
	if err != nil {
		return nil, fmt.Errorf("reading the settings: %w", err)
	}
	return Parse(content, name, lookupEnv)
}

// Parse is Load for a file's content.
func Parse(content []byte, name string, lookupEnv func(string) (string, bool)) (*File, error) {
	_, rest, diags := shared.Decode(content, name)
	f := &File{Name: name, Objects: examples.Objects{}, parsed: rest.Source, resources: map[string]*resourceBlock{}}
	if rest.Content != nil {
		f.evaluator = examples.NewEvaluator(filepath.Dir(name), rest.Source.Body.(*hclsyntax.Body), f.Objects,
			lookupEnv)
		diags = diags.Extend(f.decode(rest.Content))
	}
	if diags.HasErrors() {
		return nil, f.format(diags)
	}
	return f, nil
}

func (f *File) decode(content *hcl.BodyContent) (diags hcl.Diagnostics) {
	f.Reset, diags = decodeReset(content.Attributes["reset"])
	declared := map[string]hcl.Range{}
	declare := func(name string, at hcl.Range) {
		if first, ok := declared[name]; ok {
			diags = diags.Extend(errorAt(at, "Duplicate declaration", "Line %d declares %s already. Merge the two, or rename one.", first.Start.Line, name))
		}
		declared[name] = at
	}
	for _, block := range content.Blocks {
		var more hcl.Diagnostics
		switch block.Type {
		case "resource":
			declare("the settings of "+block.Labels[0], block.DefRange)
			f.resources[block.Labels[0]], more = decodeResource(block)
		case "prerequisite":
			p := &Prerequisite{Type: block.Labels[0], Name: block.Labels[1], block: block}
			declare(p.Address(), block.DefRange)
			f.Prerequisites = append(f.Prerequisites, p)
			if !hclsyntax.ValidIdentifier(p.Name) {
				more = errorAt(block.LabelRanges[1], "Invalid name", "A name starts with a letter, and holds letters, digits, _ and -.")
			}
		case "accept":
			var acceptance Acceptance
			acceptance, more = decodeAcceptance(block)
			f.Accepted = append(f.Accepted, acceptance)
		case "variable":
			declare("var."+block.Labels[0], block.DefRange)
			_, more = block.Body.Content(variableSchema)
		case "locals":
			var locals hcl.Attributes
			locals, more = block.Body.JustAttributes()
			for name, local := range locals {
				declare("local."+name, local.NameRange)
			}
		}
		diags = diags.Extend(more)
	}
	if diags = diags.Extend(f.checkReferences(content.Blocks, slices.Sorted(maps.Keys(declared)))); diags.HasErrors() {
		return diags
	}
	return f.order()
}

func bodyOf(block *hcl.Block) *hclsyntax.Body { return block.Body.(*hclsyntax.Body) }

func decodeResource(block *hcl.Block) (*resourceBlock, hcl.Diagnostics) {
	content, diags := block.Body.Content(resourceSchema)
	r := &resourceBlock{Block: block}
	if attribute, ok := content.Attributes["import_id"]; ok {
		r.importID = attribute.Expr
	}
	var fixedDiags, hintDiags hcl.Diagnostics
	r.fixed, fixedDiags = decodeEntries(content.Attributes["fixed"])
	r.hints, hintDiags = decodeEntries(content.Attributes["hints"])
	return r, slices.Concat(diags, fixedDiags, hintDiags)
}

// decodeEntries takes a key such as rule.status with or without quotes.
func decodeEntries(attribute *hcl.Attribute) ([]entry, hcl.Diagnostics) {
	if attribute == nil {
		return nil, nil
	}
	pairs, diags := hcl.ExprMap(attribute.Expr)
	if diags.HasErrors() {
		return nil, errorAt(attribute.Expr.Range(), "Invalid "+attribute.Name, "Write it out, as in %s = { NAME = ... }.", attribute.Name)
	}
	var entries []entry
	for _, pair := range pairs {
		name, keyDiags := dottedName(pair.Key)
		if slices.ContainsFunc(entries, func(e entry) bool { return e.name == name }) && !keyDiags.HasErrors() {
			keyDiags = errorAt(pair.Key.Range(), "Duplicate key", "%s has %q already. Keep one of them.", attribute.Name, name)
		}
		entries, diags = append(entries, entry{name: name, at: pair.Key.Range(), value: pair.Value}), diags.Extend(keyDiags)
	}
	return entries, diags
}

func dottedName(key hcl.Expression) (string, hcl.Diagnostics) {
	traversal, diags := hcl.AbsTraversalForExpr(key)
	if diags.HasErrors() {
		return literalText(key)
	}
	name := traversal.RootName()
	for _, step := range traversal[1:] {
		if attribute, ok := step.(hcl.TraverseAttr); ok {
			name += "." + attribute.Name
		}
	}
	return name, nil
}

func literalText(expr hcl.Expression) (string, hcl.Diagnostics) {
	value, diags := expr.Value(nil)
	if diags.HasErrors() || value.IsNull() || !value.IsKnown() || value.Type() != cty.String {
		return "", errorAt(expr.Range(), "A string is needed", "Write plain text in quotes here, without references or functions.")
	}
	return value.AsString(), nil
}

// checkReferences requires that whatever an expression mentions is declared.
func (f *File) checkReferences(blocks hcl.Blocks, declared []string) (diags hcl.Diagnostics) {
	for _, block := range blocks {
		if block.Type == "variable" || block.Type == "accept" {
			continue // neither may hold references
		}
		body := bodyOf(block)
		given := append(iterators(body), "path", "terraform")
		for _, traversal := range examples.Traversals(body) {
			address, at := examples.ReferenceIn(traversal).Address, traversal.SourceRange()
			switch template := body.Attributes["import_id"]; {
			case slices.Contains(declared, address) || slices.Contains(given, traversal.RootName()):
			case block.Type == "resource" && f.resources[block.Labels[0]].hasKeyAt(at):
			case block.Type != "resource" || template == nil || !template.Range().Overlaps(at):
				name, hint := strings.TrimSuffix(address, "."), suggest.DidYouMean(address, declared)
				diags = diags.Extend(errorAt(at, "Unknown reference", "No prerequisite, variable or local value is called %s.%s", name, hint))
			case traversal.RootName() != self:
				diags = diags.Extend(errorAt(at, "Unknown reference", "The object to import is called self. Did you mean self.%s?", traversal.RootName()))
			}
		}
	}
	return diags
}

// hasKeyAt tells a key such as rule.status from a reference, which looks the same.
func (r *resourceBlock) hasKeyAt(at hcl.Range) bool {
	return slices.ContainsFunc(slices.Concat(r.fixed, r.hints), func(e entry) bool { return e.at.Overlaps(at) })
}

// iterators lists the names that a body's dynamic blocks introduce.
func iterators(body *hclsyntax.Body) (names []string) {
	for _, block := range body.Blocks {
		if block.Type == "dynamic" {
			names = append(names, block.Labels...)
			if attribute, ok := block.Body.Attributes["iterator"]; ok {
				names = append(names, hcl.ExprAsKeyword(attribute.Expr))
			}
		}
		names = append(names, iterators(block.Body)...)
	}
	return names
}

// decodeReset takes only plain text, so that the file shows all that will be run.
func decodeReset(attribute *hcl.Attribute) (command []string, diags hcl.Diagnostics) {
	if attribute == nil {
		return nil, nil
	}
	words, diags := hcl.ExprList(attribute.Expr)
	if diags.HasErrors() || len(words) == 0 {
		return nil, errorAt(attribute.Expr.Range(), "Invalid reset", `Write a program and its arguments, as in reset = ["sh", "reset.sh"].`)
	}
	for _, word := range words {
		text, more := literalText(word)
		command, diags = append(command, text), diags.Extend(more)
	}
	return command, diags
}

func errorAt(at hcl.Range, summary, detail string, arguments ...any) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(detail, arguments...), Subject: &at}}
}

// errorFrom gives an error from evaluating a position, unless it has one in this file already.
func errorFrom(err error, at hcl.Range, summary string) hcl.Diagnostics {
	if diag, ok := errors.AsType[*hcl.Diagnostic](err); ok && diag.Subject != nil && diag.Subject.Filename == at.Filename {
		return errorAt(*diag.Subject, diag.Summary, "%s", diag.Detail)
	}
	return errorAt(at, summary, "%s.", strings.TrimSuffix(err.Error(), "."))
}

// format returns nil if there are no diagnostics.
func (f *File) format(diags hcl.Diagnostics) error { return shared.Error(diags, f.Name) }
