// Package settings reads the blocks of asplanned.hcl that `asplanned run` acts on.
package settings

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/text/suggest"
)

// FileName is the name under which the settings are found without being named.
const FileName = "asplanned.hcl"

// A File is plain data, which reaches the shims as JSON.
type File struct {
	// Name is empty if there is no settings file.
	Name   string
	Routes []Route
	Mends  []mend.Mend
}

// What the same file may hold for `asplanned check`.
var (
	checkerBlocks    = []string{"resource", "prerequisite", "accept", "variable", "locals"}
	checkerArguments = []string{"version", "reset"}
)

// Parse reads a file's content. Its error has a line for each mistake that shows without
// a provider's schema, starting with the file's name and the line's number.
func Parse(content []byte, name string) (File, error) {
	if strings.HasSuffix(name, ".json") {
		return File{}, fmt.Errorf("%s: settings are written in HCL's native syntax, not in JSON", name)
	}
	d := &decoder{file: File{Name: name}, switches: map[switchKey]switchUse{}}
	parsed, diags := hclfile.Parse(bytes.TrimPrefix(content, []byte("\ufeff")), name)
	if d.report(diags) {
		d.decodeBody(parsed.Body.(*hclsyntax.Body))
	}
	if err := d.err(); err != nil {
		return File{}, err
	}
	return d.file, nil
}

// A decoder fills a File, and collects the mistakes.
type decoder struct {
	file     File
	switches map[switchKey]switchUse
	mistakes []mistake
}

func (d *decoder) decodeBody(body *hclsyntax.Body) {
	for name, attribute := range body.Attributes {
		if !slices.Contains(checkerArguments, name) {
			d.addf(attribute.NameRange, "the argument %q is not expected outside a block.%s", name, suggest.DidYouMean(name, checkerArguments))
		}
	}
	const mostBlocks = 1000 // each is compared with all others
	if len(body.Blocks) > mostBlocks {
		d.addf(body.Blocks[mostBlocks].TypeRange, "the file has more than the limit of %d blocks. Remove those that are no longer needed.", mostBlocks)
		return
	}
	for _, block := range body.Blocks {
		switch {
		case block.Type == "route":
			d.decodeRoute(block)
		case block.Type == "mend":
			d.decodeMend(block)
		case !slices.Contains(checkerBlocks, block.Type):
			known := append([]string{"route", "mend"}, checkerBlocks...)
			d.addf(block.TypeRange, "%q is not a valid block type.%s", block.Type, hint(block.Type, known))
		}
	}
	d.checkRoutes(body.Blocks)
}

// hasLabels checks a block's header against an example of it, and that no block is inside.
func (d *decoder) hasLabels(block *hclsyntax.Block, count int, example string) bool {
	for _, inner := range block.Body.Blocks {
		d.addf(inner.TypeRange, "a %s block holds only arguments, but %q is a block. Write an argument as NAME = VALUE.", block.Type, inner.Type)
	}
	if len(block.Labels) != count {
		d.addf(block.TypeRange, "this block has the wrong number of labels. Write it as in: %s", example)
	}
	return len(block.Labels) == count
}

// hint names the nearest of the valid names, or else all of them.
func hint(given string, valid []string) string {
	if question := suggest.DidYouMean(given, valid); question != "" {
		return question
	}
	return " Use one of: " + strings.Join(valid, ", ") + "."
}
