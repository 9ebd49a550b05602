package adopt

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/files/tfconfig"
)

// A file is one configuration file, and the edits planned for it.
type file struct {
	*tfconfig.File
	realPath string // with links followed
	// whyNotEditable continues a sentence that starts with the file's path. It is
	// empty if the file can be edited.
	whyNotEditable string
	// generated says that its header names it as the output of another tool.
	generated bool

	blocks []*block
	edits  []edit
}

// topLevel lists the blocks that matter here.
var topLevel = []hcl.BlockHeaderSchema{
	{Type: "terraform"}, {Type: "import"},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "module", LabelNames: []string{"name"}},
	{Type: "resource", LabelNames: []string{"type", "name"}},
}

// newFile finds the top-level blocks of the types wanted.
func newFile(parsed *tfconfig.File, wanted []hcl.BlockHeaderSchema) (*file, error) {
	if parsed.Err != nil {
		return nil, parsed.Err
	}
	f := &file{File: parsed}
	var diags hcl.Diagnostics
	f.blocks, diags = f.blocksIn(f.Body, wanted...)
	if diags.HasErrors() {
		return nil, diags.Errs()[0]
	}
	f.generated = f.hasGeneratedHeader()
	switch {
	case f.IsJSON():
		f.whyNotEditable = "is JSON, which adopt does not edit"
	case f.generated && !hasMarkers(f.Source): // what has been added must stay removable
		f.whyNotEditable = "is generated, so an edit would be lost; use `asplanned run`"
	}
	var err error
	f.realPath, err = realPath(f.Path)
	return f, err
}

// realPath follows links before it applies "..", as the system does, also those
// in the path by which the user reached the working folder.
func realPath(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.IsAbs(resolved) {
		return resolved, err
	}
	working, err := os.Getwd()
	if err != nil {
		return "", err
	}
	working, err = filepath.EvalSymlinks(working)
	return filepath.Join(working, resolved), err
}

func (f *file) blocksIn(body hcl.Body, headers ...hcl.BlockHeaderSchema) ([]*block, hcl.Diagnostics) {
	content, _, diags := body.PartialContent(&hcl.BodySchema{Blocks: headers})
	syntaxAt := map[int]*hclsyntax.Block{}
	if native, ok := body.(*hclsyntax.Body); ok {
		for _, syntax := range native.Blocks {
			syntaxAt[syntax.TypeRange.Start.Byte] = syntax
		}
	}
	blocks := make([]*block, len(content.Blocks))
	for i, b := range content.Blocks {
		blocks[i] = &block{Block: b, file: f, syntax: syntaxAt[b.TypeRange.Start.Byte]}
	}
	return blocks, diags
}

func (f *file) text(r hcl.Range) string { return string(r.SliceBytes(f.Source)) }

func (f *file) at(r hcl.Range) string { return fmt.Sprintf("%s:%d", f.Path, r.Start.Line) }

// A block is a block in either syntax.
type block struct {
	*hcl.Block
	file   *file
	syntax *hclsyntax.Block // nil in JSON
}

func (b *block) String() string { return b.file.at(b.DefRange) }

func (b *block) finding(subject, reason string) Finding {
	return Finding{File: b.file.Path, Line: b.DefRange.Start.Line, Subject: subject, Reason: reason}
}

// checkEditable returns the reason why the block cannot be edited, or nil.
func (b *block) checkEditable() error {
	if b.file.whyNotEditable != "" {
		return errors.New(b.file.Path + " " + b.file.whyNotEditable)
	}
	return nil
}

// attribute returns an argument, or nil.
func (b *block) attribute(name string) *hcl.Attribute {
	content, _, _ := b.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
	return content.Attributes[name]
}

// nested returns the blocks of a type within b, each with the labels named.
func (b *block) nested(blockType string, labels ...string) []*block {
	blocks, _ := b.file.blocksIn(b.Body, hcl.BlockHeaderSchema{Type: blockType, LabelNames: labels})
	return blocks
}

// text returns the value of an argument that is a literal string, or else "".
func (b *block) text(name string) (value string) {
	if attribute := b.attribute(name); attribute != nil {
		value, _ = literal(attribute.Expr)
	}
	return value
}

// alias returns the alias of a provider block.
func (b *block) alias() string { return b.text("alias") }

// literal returns the string of an expression that refers to nothing.
func literal(expr hcl.Expression) (text string, ok bool) {
	value, diags := expr.Value(nil)
	if diags.HasErrors() || value.IsNull() || !value.IsKnown() || value.Type() != cty.String {
		return "", false
	}
	return value.AsString(), true
}
