package adopt

import (
	"bytes"
	"regexp"
	"strings"
)

// The comments that say what Adopt did. Configurations keep them for years, so
// every later release must read these forms. They are not written with #, since
// `terraform fmt` would then align the user's comments with them.
const (
	// addedOpen starts the comment on the first line of something that was added.
	addedOpen = "/* added by asplanned adopt"
	// shapeLead continues it in a block that had to be spread over several lines,
	// and shows that block's former spacing, as in "{ ... }".
	shapeLead = "; was "
	elision   = "..."
	// wasOpen starts the comment that holds the former text of a reference.
	wasOpen = "/* asplanned adopt: was "

	commentClose = " */"
	addedMarker  = addedOpen + commentClose
)

var (
	addedPattern = regexp.MustCompile(`^[ \t]*` + regexp.QuoteMeta(addedOpen) +
		`(?:` + shapeLead + `\{([ \t]*)(?:` + regexp.QuoteMeta(elision) + `([ \t]*))?(\}))?` + regexp.QuoteMeta(commentClose))
	// inlinePattern follows an entry added to a map that is written on one line.
	inlinePattern = regexp.MustCompile(`^[ \t]*,[ \t]*` + regexp.QuoteMeta(addedMarker))
	wasPattern    = regexp.MustCompile(`^[ \t]*` + regexp.QuoteMeta(wasOpen) + `(` + plainReference + `)` + regexp.QuoteMeta(commentClose))
	plainPattern  = regexp.MustCompile(`^` + plainReference + `$`)
)

// plainReference matches a reference whose text can stand in a comment.
const plainReference = `"?[\pL\pN_.-]+"?`

// An addition is an addedMarker in a file.
type addition struct {
	start, end int // start includes the blanks before it
	// oneLine says that the enclosing block was on one line, with this padding
	// inside its braces.
	oneLine     bool
	lead, trail string
}

// addedAt reads an addedMarker that follows an offset on the same line.
func (f *file) addedAt(offset int) (marker addition, ok bool) {
	match := addedPattern.FindSubmatch(f.Source[offset:])
	if match == nil {
		return addition{}, false
	}
	return addition{offset, offset + len(match[0]), len(match[3]) > 0, string(match[1]), string(match[2])}, true
}

// formerAt reads the former text of a reference that ends at an offset, and
// where the comment that holds it ends.
func (f *file) formerAt(offset int) (former string, end int, ok bool) {
	match := wasPattern.FindSubmatch(f.Source[offset:])
	if match == nil {
		return "", offset, false
	}
	return string(match[1]), offset + len(match[0]), true
}

func hasMarkers(source []byte) bool {
	return bytes.Contains(source, []byte(addedOpen)) || bytes.Contains(source, []byte(wasOpen))
}

// added reports whether Adopt added the whole block.
func (b *block) added() (addition, bool) {
	if b.file.whyNotEditable != "" {
		return addition{}, false
	}
	return b.file.addedAt(b.syntax.OpenBraceRange.End.Byte)
}

// marked puts the addedMarker on the first of some lines.
func marked(lines ...string) []string {
	return append([]string{lines[0] + " " + addedMarker}, lines[1:]...)
}

// shapeOf describes the inside of a one-line block for its marker.
func shapeOf(inside string) (lead, trail, shape string) {
	content := strings.Trim(inside, blanks)
	if content == "" {
		return inside, "", "{" + inside + "}"
	}
	lead = inside[:len(inside)-len(strings.TrimLeft(inside, blanks))]
	trail = inside[len(lead)+len(content):]
	return lead, trail, "{" + lead + elision + trail + "}"
}
