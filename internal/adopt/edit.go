package adopt

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/files/hclfile"
)

const (
	blanks      = " \t"
	indentation = "  "
)

// An edit replaces the bytes from start up to end.
type edit struct {
	start, end int
	text       string
}

func (f *file) replace(start, end int, text string) {
	f.edits = append(f.edits, edit{start, end, text})
}

// change applies the edits. It reads the result again, so that a form which the
// edits did not foresee stops the run instead of breaking the configuration.
func (f *file) change() (Change, error) {
	slices.SortStableFunc(f.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var after []byte
	done := 0
	for _, e := range f.edits {
		// Removals of neighbouring blocks may both claim the line break between them.
		after = append(append(after, f.Source[done:max(done, e.start)]...), e.text...)
		done = max(done, e.end)
	}
	after = append(after, f.Source[done:]...)
	if _, diags := hclfile.Parse(after, f.Path); diags.HasErrors() {
		return Change{}, fmt.Errorf("%s would not parse after the rewrite; run `terraform fmt` on it and try again: %w", f.Path, diags.Errs()[0])
	}
	return Change{Path: f.Path, Before: f.Source, After: after, realPath: f.realPath}, nil
}

// newline returns the line ending that the file starts with.
func (f *file) newline() string {
	if i := bytes.IndexByte(f.Source, '\n'); i > 0 && f.Source[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// newlineAt returns the length of the line ending at an offset, or 0.
func (f *file) newlineAt(offset int) int {
	for _, ending := range []string{"\n", "\r\n"} {
		if bytes.HasPrefix(f.Source[offset:], []byte(ending)) {
			return len(ending)
		}
	}
	return 0
}

// endOfLine skips blanks and comments. ok says that it reached a line ending or
// the end of the file, and no code.
func (f *file) endOfLine(offset int) (end int, ok bool) {
	for {
		offset += len(f.indentAt(offset))
		switch rest := f.Source[offset:]; {
		case bytes.HasPrefix(rest, []byte("/*")):
			comment, _, _ := bytes.Cut(rest[len("/*"):], []byte("*/"))
			offset += len("/**/") + len(comment)
		case bytes.HasPrefix(rest, []byte("#")) || bytes.HasPrefix(rest, []byte("//")):
			line, _, ended := bytes.Cut(rest, []byte("\n"))
			if ended {
				line = bytes.TrimSuffix(line, []byte("\r"))
			}
			return offset + len(line), true
		default:
			return offset, len(rest) == 0 || f.newlineAt(offset) > 0
		}
	}
}

func (f *file) startOfLine(offset int) int { return bytes.LastIndexByte(f.Source[:offset], '\n') + 1 }

// indentAt returns the blanks that start at an offset.
func (f *file) indentAt(offset int) string {
	rest := f.Source[offset:]
	return string(rest[:len(rest)-len(bytes.TrimLeft(rest, blanks))])
}

func (f *file) indented(indent string, lines []string) string {
	return indent + strings.Join(lines, f.newline()+indent) + f.newline()
}

// addAfterBrace adds lines below an opening brace that ends its line, or reports
// that it does not. A blank line follows them, so that `terraform fmt` has no
// cause to align the user's lines with ours.
func (f *file) addAfterBrace(brace hcl.Range, lines []string) bool {
	end, ok := f.endOfLine(brace.End.Byte)
	if !ok {
		return false
	}
	next := end + f.newlineAt(end)
	indent, gap := f.indentAt(next), f.newline()
	first := next + len(indent)
	if f.Source[first] == '}' {
		gap = ""
	}
	if gap == "" || f.newlineAt(first) > 0 {
		indent = f.indentAt(f.startOfLine(brace.Start.Byte)) + indentation
	}
	f.replace(next, next, f.indented(indent, lines)+gap)
	return true
}

// addFirst makes an argument the first of a block. A block on one line can hold
// only one argument, so it is spread out.
func (b *block) addFirst(lines ...string) {
	f, open, closing := b.file, b.syntax.OpenBraceRange, b.syntax.CloseBraceRange.Start.Byte
	lines = marked(lines...)
	if f.addAfterBrace(open, lines) {
		return
	}
	inside := string(f.Source[open.End.Byte:closing])
	lead, trail, shape := shapeOf(inside)
	lines[0] = strings.TrimSuffix(lines[0], commentClose) + shapeLead + shape + commentClose
	outer := f.indentAt(f.startOfLine(open.Start.Byte))
	added := f.newline() + f.indented(outer+indentation, lines)
	if lead == inside {
		f.replace(open.End.Byte, closing, added+outer)
		return
	}
	f.replace(open.End.Byte, open.End.Byte+len(lead), added+f.newline()+outer+indentation)
	f.replace(closing-len(trail), closing, f.newline()+outer)
}

// removeFirst is the inverse of addFirst, wherever in the block the argument now
// stands. It folds a block that was on one line if that still fits.
func (b *block) removeFirst(argument hcl.Range, marker addition) {
	f, open, closing := b.file, b.syntax.OpenBraceRange.End.Byte, b.syntax.CloseBraceRange.Start.Byte
	start, end := f.linesOf(argument)
	if marker.oneLine && len(bytes.TrimSpace(f.Source[open:start])) == 0 && len(f.userComments(start, end)) == 0 {
		rest := f.Source[end:closing]
		content := bytes.Trim(rest, blanks+"\r\n")
		if len(content) == 0 {
			f.replace(open, closing, marker.lead+marker.trail)
			return
		}
		folded := slices.Concat([]byte("block { "), content, []byte(" }"))
		if _, diags := hclsyntax.ParseConfig(folded, "", hcl.InitialPos); !diags.HasErrors() {
			contentStart := end + bytes.Index(rest, content)
			f.replace(open, contentStart, marker.lead)
			f.replace(contentStart+len(content), closing, marker.trail)
			return
		}
	}
	f.removeLines(start, end)
}

// linesOf widens an item that ends its line to its whole lines, and the blank
// line after them. It leaves whatever else starts the first line.
func (f *file) linesOf(item hcl.Range) (start, end int) {
	end = item.End.Byte
	if comma := end + len(f.indentAt(end)); comma < len(f.Source) && f.Source[comma] == ',' {
		end = comma + 1
	}
	end, _ = f.endOfLine(end)
	start = f.startOfLine(item.Start.Byte)
	if start+len(f.indentAt(start)) != item.Start.Byte {
		return item.Start.Byte, end
	}
	end += f.newlineAt(end)
	return start, end + f.newlineAt(end)
}

// addBlockAfter adds a top-level block below another. It goes in before the
// line's ending, so a file with no last newline still has none.
func (f *file) addBlockAfter(other hcl.Range, text string) {
	end, _ := f.endOfLine(other.End.Byte)
	f.replace(end, end, f.newline()+f.newline()+text)
}

// remove is the inverse of addBlockAfter. The user's comments in the block stay,
// except those that came with the text of one of the originals.
func (b *block) remove(originals ...*block) {
	f, whole := b.file, b.syntax.Range()
	before := f.Source[:whole.Start.Byte]
	for range 2 {
		if shorter, ok := bytes.CutSuffix(before, []byte(f.newline())); ok {
			before = shorter
		}
	}
	end, _ := f.endOfLine(whole.End.Byte)
	comments := filter(f.userComments(whole.Start.Byte, end), func(comment string) bool {
		return !slices.ContainsFunc(originals, func(o *block) bool {
			return o.syntax != nil && slices.Contains(o.file.userComments(o.syntax.Range().Start.Byte, o.syntax.Range().End.Byte), comment)
		})
	})
	if len(comments) == 0 {
		f.replace(len(before), end, "")
		return
	}
	f.replace(whole.Start.Byte, end, strings.Join(comments, f.newline()))
}
