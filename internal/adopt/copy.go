package adopt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/release/family"
)

// A setting is an argument or nested block of a provider block, as written.
type setting struct {
	name    string // of a dynamic block, the type that it generates
	text    string
	start   int
	isBlock bool
}

// settingsOf lists what a provider block sets, in order.
func settingsOf(b *block) []setting {
	var settings []setting
	for name, attribute := range b.syntax.Body.Attributes {
		settings = append(settings, setting{name, b.file.text(attribute.SrcRange), attribute.SrcRange.Start.Byte, false})
	}
	for _, nested := range b.syntax.Body.Blocks {
		name, _ := unwrapDynamic(nested)
		settings = append(settings, setting{name, b.file.text(nested.Range()), nested.TypeRange.Start.Byte, true})
	}
	slices.SortFunc(settings, func(a, b setting) int { return cmp.Compare(a.start, b.start) })
	return settings
}

// unwrapDynamic looks through a dynamic block to the type and body that it stands for.
func unwrapDynamic(b *hclsyntax.Block) (name string, body *hclsyntax.Body) {
	if b.Type == "dynamic" && len(b.Labels) == 1 && len(b.Body.Blocks) == 1 {
		return b.Labels[0], b.Body.Blocks[0].Body
	}
	return b.Type, b.Body
}

// overridden returns base as an override file changes it: what the override
// names replaces everything of that name.
func overridden(base, override []setting) []setting {
	return append(filter(base, func(s setting) bool {
		return !slices.ContainsFunc(override, func(o setting) bool { return o.name == s.name })
	}), override...)
}

// isMeta reports an argument that Terraform takes for itself.
func isMeta(name string) bool { return name == "alias" || name == "version" || name == "for_each" }

// unsupportedSettings lists, sorted, what a provider block sets that we have no
// counterpart for. prefix is the path to body, starting with the family's block.
func unsupportedSettings(f family.Family, prefix string, body *hclsyntax.Body) []string {
	var names []string
	accepted := func(name string) bool {
		path := prefix + "." + name
		switch {
		case prefix == string(f) && (isMeta(name) || f.Ignores(name)):
		case !honoured()[path], slices.Contains(ownOptions, path):
			_, shown, _ := strings.Cut(path, ".")
			names = append(names, shown)
		default:
			return true
		}
		return false
	}
	for name := range body.Attributes {
		accepted(name)
	}
	for _, nested := range body.Blocks {
		if name, content := unwrapDynamic(nested); accepted(name) {
			names = append(names, unsupportedSettings(f, prefix+"."+name, content)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isCopied reports whether a setting goes into the nested block of a copy.
func isCopied(f family.Family, s setting) bool {
	return !isMeta(s.name) && !f.Ignores(s.name)
}

// copyText writes our provider block for a connection with these settings.
func copyText(c connection, settings []setting, newline string) string {
	lines := marked(fmt.Sprintf("provider %q {", release.Name), fmt.Sprintf("alias = %q", c.ourAlias()))
	var inner []string
	afterBlock := false
	for _, s := range settings {
		switch {
		case s.name == "for_each":
			lines = append(lines, s.text)
		case isCopied(c.family, s):
			if len(inner) > 0 && (s.isBlock || afterBlock) {
				inner = append(inner, "")
			}
			inner, afterBlock = append(inner, s.text), s.isBlock
		}
	}
	if len(inner) == 0 {
		lines = append(lines, "", string(c.family)+" {}", "}")
	} else {
		lines = slices.Concat(lines, []string{"", string(c.family) + " {"}, inner, []string{"}", "}"})
	}
	return formatted(lines, newline)
}

// formatted joins lines as `terraform fmt` would leave them.
func formatted(lines []string, newline string) string {
	return string(hclwrite.Format([]byte(strings.Join(lines, newline))))
}
