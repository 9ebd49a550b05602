package fix

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/values"
)

// withEdits makes edits in the text of one file, and keeps every other byte. It goes from
// the end to the start, so that the ranges of the edits that are still to come stay true.
func withEdits(source []byte, edits []diagnose.Edit) ([]byte, error) {
	edits = distinctEdits(edits)
	slices.SortStableFunc(edits, func(a, b diagnose.Edit) int { return b.Range.Start.Byte - a.Range.Start.Byte })
	t := text{source: source}
	if err := t.parse(edits[0].Range.Filename); err != nil {
		return nil, err
	}
	for i, edit := range edits {
		err := t.edit(edit)
		// Only an edit of a block needs the syntax, and the last parse is a check.
		if next := edits[i+1:]; err == nil && (len(next) == 0 || next[0].Action != diagnose.Rewrite) {
			err = t.parse(edit.Range.Filename)
		}
		if err != nil {
			return nil, fmt.Errorf("at %s:%d, %w", edit.Range.Filename, edit.Range.Start.Line, err)
		}
	}
	return t.source, nil
}

// distinctEdits keeps the first edit of each place. Instances, and calls of a module, share their text.
func distinctEdits(edits []diagnose.Edit) (distinct []diagnose.Edit) {
	for _, edit := range edits {
		if !slices.ContainsFunc(distinct, func(other diagnose.Edit) bool { return samePlace(other, edit) }) {
			distinct = append(distinct, edit)
		}
	}
	// A collection that is written anew already has the new value of each part.
	return slices.DeleteFunc(distinct, func(part diagnose.Edit) bool {
		return slices.ContainsFunc(edits, func(whole diagnose.Edit) bool {
			return whole.Action == diagnose.Rewrite && whole.Range.Start.Byte < part.Range.Start.Byte &&
				whole.Range.ContainsOffset(part.Range.Start.Byte)
		})
	})
}

// A text is a file in HCL's native syntax.
type text struct {
	source []byte
	body   *hclsyntax.Body
}

func (t *text) parse(name string) error {
	parsed, diags := hclfile.Parse(t.source, name)
	if diags.HasErrors() {
		return errors.New("the file would not be valid")
	}
	t.body = parsed.Body.(*hclsyntax.Body)
	return nil
}

func (t *text) edit(edit diagnose.Edit) error {
	if edit.Action == diagnose.Rewrite {
		return t.rewrite(edit)
	}
	block := blockAt(t.body, edit.Range.Start.Byte)
	switch {
	case block == nil:
		return errors.New("the block was not found")
	case edit.Action == diagnose.AddArgument:
		name := values.Text(values.KeyOf(edit.Path[len(edit.Path)-1]))
		t.addToBlock(block, name+" = "+literal(edit.Value))
		return nil
	case edit.Action == diagnose.IgnoreChanges:
		return t.addToLifecycle(block, "ignore_changes", traversal(edit.Path))
	}
	if _, diags := hclsyntax.ParseTraversalAbs([]byte(edit.Reference), "", hcl.InitialPos); diags.HasErrors() {
		return errors.New("the trigger is not a reference")
	}
	return t.addToLifecycle(block, "replace_triggered_by", edit.Reference)
}

func blockAt(body *hclsyntax.Body, offset int) *hclsyntax.Block {
	for _, block := range body.Blocks {
		if block.TypeRange.Start.Byte == offset {
			return block
		}
		if block.Range().ContainsOffset(offset) {
			return blockAt(block.Body, offset)
		}
	}
	return nil
}

// literal writes a value as `fmt` would. Whatever a string holds stays text.
func literal(v cty.Value) string { return string(hclwrite.Format(mend.TokensFor(v).Bytes())) }

func traversal(path cty.Path) string {
	var written strings.Builder
	for _, step := range path {
		if attribute, ok := step.(cty.GetAttrStep); ok {
			written.WriteString("." + attribute.Name)
		} else {
			written.WriteString("[" + literal(values.KeyOf(step)) + "]")
		}
	}
	return strings.TrimPrefix(written.String(), ".")
}

// splice puts lines in place of a part of the text. All but the first get an indentation.
func (t *text) splice(start, end int, lines, indent string) {
	lines = strings.ReplaceAll(strings.ReplaceAll(lines, "\n", "\n"+indent), "\n"+indent+"\n", "\n\n")
	t.source = slices.Concat(t.source[:start], []byte(withEndingsOf(t.source, lines)), t.source[end:])
}

func (t *text) startOfLine(offset int) int { return bytes.LastIndexByte(t.source[:offset], '\n') + 1 }

// indentAt returns the blanks that start the line of an offset.
func (t *text) indentAt(offset int) string {
	line := t.source[t.startOfLine(offset):]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (t *text) startsLine(offset int) bool {
	return t.startOfLine(offset)+len(t.indentAt(offset)) == offset
}

// step is the file's own unit of indentation.
func (t *text) step() string {
	for line := range bytes.Lines(t.source) {
		if content := bytes.TrimLeft(line, " \t"); len(content) < len(line) && bytes.Contains(content, []byte("=")) {
			if indent := string(line[:len(line)-len(content)]); indent == "\t" || indent == "    " {
				return indent
			}
			break
		}
	}
	return "  "
}

func hasComment(expression []byte) bool {
	tokens, _ := hclsyntax.LexExpression(expression, "", hcl.InitialPos) // the file has been parsed
	return slices.ContainsFunc(tokens, func(token hclsyntax.Token) bool { return token.Type == hclsyntax.TokenComment })
}

func (t *text) rewrite(edit diagnose.Edit) error {
	at, value := edit.Range, edit.Value
	old, written := at.SliceBytes(t.source), cmp.Or(edit.Reference, literal(value))
	const markerLines = 2
	isHeredoc, lines := bytes.HasPrefix(old, []byte("<<")), bytes.Count(bytes.TrimSpace(old), []byte("\n"))+1
	switch {
	case isHeredoc && lines > markerLines+1:
		return errors.New("a text of several lines would lose its layout")
	case hasComment(old):
		return errors.New("a comment would be lost")
	case lines > 1 && strings.HasPrefix(written, "[") && value.LengthInt() > 0:
		written = "["
		for _, element := range value.AsValueSlice() {
			written += "\n" + t.step() + literal(element) + ","
		}
		written += "\n]"
	}
	// A heredoc's range takes in the first half of a CRLF.
	end := at.Start.Byte + len(bytes.TrimRight(old, "\r\n"))
	t.splice(at.Start.Byte, end, written, t.indentAt(at.Start.Byte))
	return nil
}

// addToBlock adds lines to the end of a block. They follow a blank one, so that `fmt` aligns nothing anew.
func (t *text) addToBlock(block *hclsyntax.Block, lines string) {
	open, closing := block.OpenBraceRange.End.Byte, block.CloseBraceRange.Start.Byte
	outer, inside := t.indentAt(block.TypeRange.Start.Byte), t.source[open:closing]
	content := bytes.TrimSpace(inside)
	if len(content) > 0 {
		lines = "\n" + lines
	}
	end := open + len(bytes.TrimRight(inside, " \t\r\n"))
	if !t.startsLine(closing) {
		t.splice(end, closing, "\n", outer)
	} else {
		end += bytes.IndexAny(t.source[end:], "\r\n")
	}
	t.splice(end, end, "\n"+lines, outer+t.step())
	// A block on one line holds at most one argument, so it is spread out.
	if len(content) > 0 && !bytes.Contains(inside, []byte("\n")) {
		t.splice(open, end-len(content), "\n", outer+t.step())
	}
}

func (t *text) addToLifecycle(resource *hclsyntax.Block, name, element string) error {
	argument := fmt.Sprintf("%s = [%s]", name, element)
	i := slices.IndexFunc(resource.Body.Blocks, func(block *hclsyntax.Block) bool { return block.Type == "lifecycle" })
	if i < 0 {
		t.addToBlock(resource, "lifecycle {\n"+t.step()+argument+"\n}")
		return nil
	}
	attribute := resource.Body.Blocks[i].Body.Attributes[name]
	if attribute == nil {
		t.addToBlock(resource.Body.Blocks[i], argument)
		return nil
	}
	list, ok := attribute.Expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		return fmt.Errorf("%s is not a list", name)
	}
	return t.addToList(list, element)
}

// addToList puts an element first, where no comma and no comment of another is in the way.
func (t *text) addToList(list *hclsyntax.TupleConsExpr, element string) error {
	isThere := func(other hclsyntax.Expression) bool { return string(other.Range().SliceBytes(t.source)) == element }
	open := list.OpenRange.End.Byte
	switch {
	case slices.ContainsFunc(list.Exprs, isThere):
		return errors.New("the list already has " + element)
	case len(list.Exprs) == 0:
		t.splice(open, open, element, "")
	case t.startsLine(list.Exprs[0].Range().Start.Byte):
		rest, _, _ := bytes.Cut(t.source[open:], []byte("\n"))
		if bytes.Contains(rest, []byte("/*")) {
			rest = nil
		}
		end := open + len(bytes.TrimSuffix(rest, []byte("\r")))
		t.splice(end, end, "\n"+element+",", t.indentAt(list.Exprs[0].Range().Start.Byte))
	default:
		t.splice(open, open, element+", ", "")
	}
	return nil
}
