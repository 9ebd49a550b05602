// Package settings reads asplanned.hcl. It decodes the routes and the mends, and hands the rest to the checker.
package settings

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/mend"
)

// FileName is the name under which the settings are found without being named.
const FileName = "asplanned.hcl"

const (
	// version is that of the newest format. A file that gives none has version 1.
	version    = 1
	mostBlocks = 10_000
)

// A File is the routes and the mends of one file, or of several. It is plain data, which reaches the shims as JSON.
type File struct {
	// Name is empty if there is no settings file. Of several files, it is that of the first.
	Name   string
	Routes []Route
	Mends  []mend.Mend
	// Off holds the arguments of mends that are set to false. They only overrule other files.
	Off []mend.Mend `json:"-"`
}

// A Rest is what a file holds for the checker.
type Rest struct {
	// Source is the whole file. It may be nil beside an error.
	Source *hcl.File
	// Content has the argument reset, and the blocks resource, prerequisite, accept, variable and locals.
	// Only their labels have been checked. It is nil if the file is no HCL, or of a later version.
	Content *hcl.BodyContent
}

var fileSchema = &hcl.BodySchema{
	Attributes: []hcl.AttributeSchema{{Name: "version"}, {Name: "reset"}},
	Blocks: []hcl.BlockHeaderSchema{
		{Type: "route", LabelNames: []string{"type"}},
		{Type: "mend", LabelNames: []string{"type", "attribute"}},
		{Type: "resource", LabelNames: []string{"type"}},
		{Type: "prerequisite", LabelNames: []string{"type", "name"}},
		{Type: "accept", LabelNames: []string{"type", "rule"}},
		{Type: "variable", LabelNames: []string{"name"}},
		{Type: "locals"},
	},
}

// Parse is Decode for a caller that needs no Rest. Its error has a line
// for each mistake, starting with the file's name and the line's number.
func Parse(content []byte, name string) (File, error) {
	file, _, diags := Decode(content, name)
	if diags.HasErrors() {
		return File{}, errorOf(diags, name)
	}
	return file, nil
}

// Decode reads a file's content, and reports every mistake in its routes
// and mends that shows without a provider's schema.
func Decode(content []byte, name string) (File, Rest, hcl.Diagnostics) {
	if strings.HasSuffix(name, ".json") {
		start := hcl.Range{Filename: name, Start: hcl.InitialPos, End: hcl.InitialPos}
		return File{}, Rest{}, errorAt(start, "Settings in JSON",
			"Settings are written in HCL's native syntax, not in JSON.")
	}
	source, diags := hclfile.Parse(content, name)
	rest := Rest{Source: source}
	if diags.HasErrors() {
		return File{}, rest, diags
	}
	body := source.Body.(*hclsyntax.Body)
	// Whatever else looks wrong in a file from a later release may be right there.
	if diags = checkVersion(body.Attributes["version"]); diags.HasErrors() {
		return File{}, rest, diags
	}
	if len(body.Blocks) > mostBlocks {
		return File{}, rest, errorAt(body.Blocks[mostBlocks].TypeRange, "Too many blocks",
			"The limit is %d blocks. Remove those that are no longer needed.", mostBlocks)
	}
	rest.Content, diags = body.Content(fileSchema)
	d := decoder{file: File{Name: name}, seen: map[string]bool{}, subjects: map[string]use{}}
	var others hcl.Blocks
	for _, block := range rest.Content.Blocks {
		switch block.Type {
		case "route":
			diags = append(diags, d.decodeRoute(block)...)
		case "mend":
			diags = append(diags, d.decodeMend(block)...)
		default:
			others = append(others, block)
		}
	}
	rest.Content.Blocks = others
	return d.file, rest, diags
}

// A decoder fills a File.
type decoder struct {
	file File
	// seen holds the Key of each mend, and subjects the last use of each Subject.
	seen     map[string]bool
	subjects map[string]use
}

func checkVersion(attribute *hclsyntax.Attribute) hcl.Diagnostics {
	if attribute == nil {
		return nil
	}
	given, ok := attribute.Expr.(*hclsyntax.LiteralValueExpr)
	switch {
	case ok && given.Val.RawEquals(cty.NumberIntVal(version)):
		return nil
	case ok && given.Val.Type() == cty.Number && given.Val.GreaterThan(cty.NumberIntVal(version)).True():
		return errorAt(attribute.Expr.Range(), "Settings of a later release",
			"This asplanned reads version %d. Upgrade asplanned.", version)
	default:
		return errorAt(attribute.Expr.Range(), "Invalid version", "Write version = %d.", version)
	}
}
