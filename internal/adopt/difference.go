package adopt

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A differenceError says that a copy and its original have come apart.
type differenceError struct {
	copied       *block
	connection   connection
	originalGone bool
}

func (e *differenceError) Error() string {
	text := fmt.Sprintf("%s at %s differs from the configuration of %s", ourReference(e.connection.ourAlias()), e.copied, e.connection)
	if _, added := e.copied.added(); added && e.originalGone {
		return text + ", which has no provider block any more; restore that, or make the copy your own by removing its " + addedMarker
	}
	return text + "; make the two equal"
}

// isDeliberate reports that the user has dropped the official block and taken ours over.
func (e *differenceError) isDeliberate() bool {
	_, added := e.copied.added()
	return e.originalGone && !added
}

// missingCopies drops the copies that are already there. One that has come to
// differ is not overwritten, since that would move the resources that use it.
func missingCopies(wanted []newBlock, present []*block, c connection, originalGone bool) ([]newBlock, error) {
	for _, b := range present {
		i := slices.IndexFunc(wanted, func(w newBlock) bool {
			return w.file == b.file || !w.file.Override && !b.file.Override && w.file.ReadBy&b.file.ReadBy != 0
		})
		if i < 0 || b.syntax == nil || !sameConnection(b.file.text(b.syntax.Range()), wanted[i].text) {
			return nil, &differenceError{b, c, originalGone}
		}
		wanted = slices.Delete(wanted, i, i+1)
	}
	return wanted, nil
}

// sameConnection reports whether two of our provider blocks differ at most in spacing,
// comments, the order of their settings and our own options.
func sameConnection(a, b string) bool { return slices.Equal(settingTokens(a), settingTokens(b)) }

func settingTokens(providerBlock string) []string {
	source := []byte(providerBlock + "\n")
	parsed, diags := hclsyntax.ParseConfig(source, "", hcl.InitialPos)
	if diags.HasErrors() {
		return []string{providerBlock}
	}
	return bodyTokens(source, "", parsed.Body.(*hclsyntax.Body).Blocks[0].Body)
}

// bodyTokens spells a body in a fixed order. prefix is its path, ending in a dot.
func bodyTokens(source []byte, prefix string, body *hclsyntax.Body) []string {
	var tokens []string
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if !slices.Contains(ownOptions, prefix+name) {
			tokens = append(tokens, codeTokens(body.Attributes[name].SrcRange.SliceBytes(source))...)
		}
	}
	// Blocks of one type keep their order, which for assume_role is that of a chain.
	byType := func(a, b *hclsyntax.Block) int {
		typeA, _ := unwrapDynamic(a)
		typeB, _ := unwrapDynamic(b)
		return cmp.Compare(typeA, typeB)
	}
	for _, nested := range slices.SortedStableFunc(slices.Values(body.Blocks), byType) {
		tokens = slices.Concat(tokens, []string{nested.Type}, nested.Labels, []string{"{"}, bodyTokens(source, prefix+nested.Type+".", nested.Body), []string{"}"})
	}
	return tokens
}

// sameCode reports whether two texts differ at most in spacing and comments.
func sameCode(a, b string) bool { return slices.Equal(codeTokens([]byte(a)), codeTokens([]byte(b))) }

func codeTokens(text []byte) []string {
	// A heredoc's last line needs its ending, and its lines may end either way.
	text = bytes.ReplaceAll(slices.Concat(text, []byte("\n")), []byte("\r\n"), []byte("\n"))
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos) // it has been parsed
	var code []string
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComment {
			code = append(code, string(token.Bytes))
		}
	}
	return code
}
