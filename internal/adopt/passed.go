package adopt

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/release"
)

// addPasses adds entries to the providers argument of a module block.
func (b *block) addPasses(entries []string) {
	f := b.file
	aligned := func(lines []string) []string { return strings.Split(formatted(lines, "\n"), "\n") }
	attribute := b.attribute("providers")
	if attribute == nil {
		b.addFirst(aligned(slices.Concat([]string{"providers = {"}, entries, []string{"}"}))...)
		return
	}
	var lines []string
	for _, entry := range entries {
		lines = append(lines, marked(entry)...)
	}
	brace := openingBrace(attribute)
	if !f.addAfterBrace(brace, aligned(lines)) {
		for _, entry := range entries {
			f.replace(brace.End.Byte, brace.End.Byte, " "+entry+", "+addedMarker)
		}
	}
}

// openingBrace finds the brace of an argument that passes has read as a map.
func openingBrace(attribute *hcl.Attribute) hcl.Range {
	return hcl.UnwrapExpression(attribute.Expr).(*hclsyntax.ObjectConsExpr).OpenRange
}

// addedPass reports whether addPasses wrote an entry.
func (b *block) addedPass(p pass) bool {
	f, end := b.file, p.parent.whole.End.Byte
	if f.whyNotEditable != "" || p.child.first != release.Name {
		return false
	}
	_, added := f.addedAt(end)
	_, wholeAdded := f.addedAt(openingBrace(b.attribute("providers")).End.Byte)
	return added || wholeAdded || inlinePattern.Match(f.Source[end:])
}

// removePasses is the inverse of addPasses. It leaves the aliases that are still needed.
func (b *block) removePasses(needed func(alias string) bool) {
	passes, _ := b.passes()
	added := filter(passes, b.addedPass)
	if len(added) == 0 {
		return
	}
	f, attribute := b.file, b.attribute("providers")
	leaving := filter(added, func(p pass) bool { return !needed(p.child.second) })
	marker, wholeAdded := f.addedAt(openingBrace(attribute).End.Byte)
	if wholeAdded && len(leaving) == len(passes) {
		b.removeFirst(attribute.Range, marker)
		return
	}
	if wholeAdded && len(leaving) == len(added) {
		f.replace(marker.start, marker.end, "") // what remains is the user's
	}
	for _, p := range leaving {
		item := hcl.RangeBetween(p.child.whole, p.parent.whole)
		start, end := f.linesOf(item)
		if inline := inlinePattern.Find(f.Source[item.End.Byte:]); inline != nil {
			start, end = len(bytes.TrimSuffix(f.Source[:item.Start.Byte], []byte(" "))), item.End.Byte+len(inline)
		}
		f.removeLines(start, end)
	}
}
