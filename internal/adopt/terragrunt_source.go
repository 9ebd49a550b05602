package adopt

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// computed stands in a source for each part that only Terragrunt can work out.
const computed = "\x00"

// mayRun reports whether the source of Terragrunt's terraform block may be the root module.
func mayRun(b *block, root *module, realDir string) bool {
	source, _, _ := strings.Cut(strings.ReplaceAll(outline(b.attribute("source").Expr), `\`, "/"), "?")
	if isUnit(b.file.Path) && !strings.Contains(source, computed) && !strings.Contains(source, ":") {
		if !filepath.IsAbs(source) {
			source = filepath.Join(filepath.Dir(b.file.realPath), source)
		}
		if resolved, err := realPath(source); err == nil {
			return resolved == realDir
		}
	}
	// The start is computed, a URL or relative to another file, so only the end can be compared.
	end := source[strings.LastIndex(source, computed)+1:]
	isComputed := end != source
	startsInName := isComputed && !strings.HasPrefix(end, "/")
	end, subfolder, _ := strings.Cut(strings.Replace(end, "://", ":", 1), "//")
	if path.Clean(subfolder) != "." {
		end, startsInName = subfolder, false
	}
	end = path.Clean("/" + strings.TrimSuffix(end, ".git"))
	if end == "/" {
		return isComputed && !root.knowsItsState()
	}
	if startsInName {
		end = end[1:]
	}
	return strings.HasSuffix(filepath.ToSlash(realDir), end)
}

var interpolation = regexp.MustCompile(`[$%]\{[^}]*\}`)

// outline returns the literal parts of a string, with computed for each other part.
func outline(expr hcl.Expression) string {
	template, isTemplate := expr.(*hclsyntax.TemplateExpr)
	if !isTemplate {
		text, isLiteral := literal(expr)
		if !isLiteral {
			return computed
		}
		if _, isNative := expr.(hclsyntax.Expression); !isNative {
			return interpolation.ReplaceAllString(text, computed) // JSON gives a template as it is written
		}
		return text
	}
	var text strings.Builder
	for _, part := range template.Parts {
		text.WriteString(outline(part))
	}
	return text.String()
}
