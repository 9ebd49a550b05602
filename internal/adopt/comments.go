package adopt

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// userComments returns the comments between two offsets, apart from our markers.
func (f *file) userComments(start, end int) []string {
	tokens, _ := hclsyntax.LexConfig(f.Source[start:end], "", hcl.InitialPos) // it has been parsed
	var comments []string
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComment && !addedPattern.Match(token.Bytes) {
			comments = append(comments, strings.TrimRight(string(token.Bytes), "\r\n"))
		}
	}
	return comments
}

// removeLines removes what linesOf returned, and leaves the user's comments in its place.
func (f *file) removeLines(start, end int) {
	comments := f.userComments(start, end)
	lineStart := f.startOfLine(start)
	switch indent := f.indentAt(lineStart); {
	case len(comments) == 0:
		f.replace(start, end, "")
	case start == lineStart:
		f.replace(start, end, f.indented(indent, comments))
	default:
		f.replace(start, end, strings.Join(comments, f.newline()+indent))
	}
}
