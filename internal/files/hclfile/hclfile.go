// Package hclfile reads configuration files within limits, so that no input can
// exhaust memory or overflow the parser's stack.
package hclfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"terraform.local/asplanned/internal/files/bom"
)

// The limits on one file, far above any written by hand.
const (
	MaxBytes   = 8 << 20
	MaxNesting = 500
)

// Read returns a regular file's content.
func Read(path string) ([]byte, error) {
	// Opening a pipe would block.
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	src, err := io.ReadAll(io.LimitReader(f, MaxBytes+1))
	if len(src) > MaxBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB a file: split it", path, MaxBytes>>20)
	}
	return src, err
}

// Parse reads HCL, or JSON if name ends in ".json". The ranges refer to the file's Bytes.
func Parse(src []byte, name string) (*hcl.File, hcl.Diagnostics) {
	text, err := bom.Strip(src)
	if err != nil {
		return nil, refusal(name, 1, "Unreadable file", err.Error())
	}
	isJSON := strings.HasSuffix(name, ".json")
	// HCL reads a file with only CR line endings as one line, so a comment at its start would silently hide all of it.
	if lines := bytes.TrimSpace(text); !isJSON && bytes.ContainsRune(lines, '\r') && !bytes.ContainsRune(lines, '\n') {
		return nil, refusal(name, 1, "The lines end in a bare carriage return",
			"Terraform reads only LF and CRLF. Save it with one of those.")
	}
	tooDeep := tooDeepHCL
	if isJSON {
		tooDeep = tooDeepJSON
	}
	if line := tooDeep(src); line > 0 {
		return nil, nestingRefusal(name, line)
	}
	if isJSON {
		return hcljson.Parse(text, name)
	}
	// This parser skips a mark by itself, so an edit of the file keeps it.
	return hclsyntax.ParseConfig(src, name, hcl.InitialPos)
}

// ParseTemplate reads a template that starts at a position in a file.
func ParseTemplate(src []byte, name string, start hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics) {
	if line := tooDeepAs(hclsyntax.LexTemplate, src); line > 0 {
		return nil, nestingRefusal(name, start.Line+line-1)
	}
	return hclsyntax.ParseTemplate(src, name, start)
}

func nestingRefusal(name string, line int) hcl.Diagnostics {
	return refusal(name, line, "Nested too deeply",
		fmt.Sprintf("The limit is %d levels. Move inner parts into local values.", MaxNesting))
}

func refusal(name string, line int, summary, detail string) hcl.Diagnostics {
	at := hcl.Pos{Line: line, Column: 1}
	subject := &hcl.Range{Filename: name, Start: at, End: at}
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: summary, Detail: detail, Subject: subject}}
}

// tooDeepHCL returns the line on which nesting passes the limit, or 0. The parser
// recurses on each bracket, and on each operator of a chain such as !!x or a?b:c?d:e.
func tooDeepHCL(src []byte) int { return tooDeepAs(hclsyntax.LexConfig, src) }

func tooDeepAs(lex func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics), src []byte) int {
	candidates := 0
	for _, c := range []byte("([{?!-") {
		candidates += bytes.Count(src, []byte{c})
	}
	if candidates <= MaxNesting {
		return 0
	}
	tokens, _ := lex(src, "", hcl.InitialPos) // the parser reports what is malformed
	var open []int                            // the depth just inside each open bracket
	depth := 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen,
			hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
			open = append(open, depth)
		case hclsyntax.TokenQuestion, hclsyntax.TokenBang, hclsyntax.TokenMinus:
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			if last := len(open) - 1; last >= 0 {
				depth, open = open[last]-1, open[:last]
			}
		case hclsyntax.TokenComma, hclsyntax.TokenEqual: // a new expression starts
			depth = 0
			if len(open) > 0 {
				depth = open[len(open)-1]
			}
		}
		if depth > MaxNesting {
			return token.Range.Start.Line
		}
	}
	return 0
}

// JSONTooDeep reports whether JSON text is nested deeper than MaxNesting.
func JSONTooDeep(src []byte) bool { return tooDeepJSON(src) > 0 }

func tooDeepJSON(src []byte) int {
	depth, quoted := 0, false
	for i := 0; i < len(src); i++ {
		switch c := src[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
			if depth > MaxNesting {
				return 1 + bytes.Count(src[:i], []byte("\n"))
			}
		case c == '}' || c == ']':
			depth = max(0, depth-1)
		}
	}
	return 0
}
