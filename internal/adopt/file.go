package adopt

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/hclfile"
)

// readers says which programs read a file. Terraform ignores x.tofu, and
// OpenTofu ignores x.tf if x.tofu exists.
type readers int

const (
	byTerraform readers = 1 << iota
	byOpenTofu
)

// A file is one configuration file, and the edits planned for it.
type file struct {
	path     string // as the user would write it
	realPath string // with links followed
	readers  readers
	override bool
	// whyNotEditable is the reason why the file cannot be edited, if there is one.
	whyNotEditable string

	src    []byte
	body   hcl.Body
	blocks []*block
	edits  []edit
}

// splitName takes a configuration file's name apart. ok is false for any other
// file, and for hidden ones.
func splitName(name string) (stem, extension string, ok bool) {
	for _, extension := range []string{".tf", ".tofu", ".tf.json", ".tofu.json"} {
		if stem, ok := strings.CutSuffix(name, extension); ok {
			return stem, extension, !strings.HasPrefix(name, ".")
		}
	}
	return "", "", false
}

// topLevel lists the blocks that matter here.
var topLevel = []hcl.BlockHeaderSchema{
	{Type: "terraform"}, {Type: "import"},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "module", LabelNames: []string{"name"}},
	{Type: "resource", LabelNames: []string{"type", "name"}},
}

// load reads the file, and finds the top-level blocks of the types wanted.
func (f *file) load(wanted []hcl.BlockHeaderSchema) (err error) {
	if f.realPath, err = realPath(f.path); err != nil {
		return err
	}
	if f.src, err = hclfile.Read(f.path); err != nil {
		return err
	}
	parsed, diags := hclfile.Parse(f.src, f.path)
	if !diags.HasErrors() {
		f.body = parsed.Body
		f.blocks, diags = f.blocksIn(f.body, wanted...)
	}
	if diags.HasErrors() {
		return diags.Errs()[0] // later ones mostly follow from it
	}
	if _, native := f.body.(*hclsyntax.Body); !native {
		f.whyNotEditable = "is JSON, which adopt does not edit"
	}
	return nil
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

func (f *file) text(r hcl.Range) string { return string(r.SliceBytes(f.src)) }

// A block is a block in either syntax.
type block struct {
	*hcl.Block
	file   *file
	syntax *hclsyntax.Block // nil in JSON
}

func (b *block) String() string { return fmt.Sprintf("%s:%d", b.file.path, b.DefRange.Start.Line) }

func (b *block) finding(subject, reason string) Finding {
	return Finding{File: b.file.path, Line: b.DefRange.Start.Line, Subject: subject, Reason: reason}
}

// checkEditable returns the reason why the block cannot be edited, or nil.
func (b *block) checkEditable() error {
	if b.file.whyNotEditable != "" {
		return errors.New(b.file.path + " " + b.file.whyNotEditable)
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

// alias returns the alias of a provider block.
func (b *block) alias() string {
	if attribute := b.attribute("alias"); attribute != nil {
		alias, _ := literal(attribute.Expr)
		return alias
	}
	return ""
}

// literal returns the string of an expression that refers to nothing.
func literal(expr hcl.Expression) (text string, ok bool) {
	value, diags := expr.Value(nil)
	if diags.HasErrors() || value.IsNull() || !value.IsKnown() || value.Type() != cty.String {
		return "", false
	}
	return value.AsString(), true
}
