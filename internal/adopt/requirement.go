package adopt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/files/tfconfig"
	"terraform.local/asplanned/internal/release"
)

// An entry is our provider's line in a required_providers block.
type entry struct {
	*hcl.Attribute
	block *block
}

func (m *module) entries() []entry {
	var entries []entry
	for _, b := range m.requirements {
		if attribute := b.attribute(release.Name); attribute != nil {
			entries = append(entries, entry{attribute, b})
		}
	}
	return entries
}

// added reports whether Adopt wrote the entry, alone or with its terraform block.
func (e entry) added() (addition, bool) {
	if e.block.file.whyNotEditable != "" {
		return addition{}, false
	}
	return e.block.file.addedAt(e.Range.End.Byte)
}

// aliases lists the configurations that the entry says callers pass.
func (e entry) aliases() []string {
	var aliases []string
	if list := field(e.Attribute, "configuration_aliases"); list != nil {
		elements, _ := hcl.ExprList(list) // Terraform reports anything else
		for _, element := range elements {
			if ref, ok := parseReference(element); ok {
				aliases = append(aliases, ref.second)
			}
		}
	}
	return aliases
}

// receivedAliases lists the configurations that Adopt has made the module's callers pass.
func (m *module) receivedAliases() []string {
	var aliases []string
	for _, e := range m.entries() {
		if _, added := e.added(); added {
			aliases = append(aliases, e.aliases()...)
		}
	}
	return aliases
}

// setAliases rewrites an entry that Adopt wrote, keeping whatever else it holds.
func (e entry) setAliases(aliases []string) {
	if slices.Equal(sorted(aliases), sorted(e.aliases())) {
		return
	}
	f := e.block.file
	var fields []string
	pairs, _ := hcl.ExprMap(e.Expr) // it has a source, so it is a map
	for _, pair := range pairs {
		if key, _ := literal(pair.Key); key != "configuration_aliases" {
			fields = append(fields, f.text(hcl.RangeBetween(pair.Key.Range(), pair.Value.Range())))
		}
	}
	f.replace(e.Range.Start.Byte, e.Range.End.Byte, entryText(fields, aliases))
}

func entryText(fields, aliases []string) string {
	if len(aliases) > 0 {
		var references []string
		for _, alias := range sorted(aliases) {
			references = append(references, ourReference(alias))
		}
		fields = append(fields, "configuration_aliases = ["+strings.Join(references, ", ")+"]")
	}
	return release.Name + " = { " + strings.Join(fields, ", ") + " }"
}

func sorted(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// checkCanAddEntry returns the reason why the module cannot get our entry, or nil.
func (m *module) checkCanAddEntry() error {
	if entries := m.entries(); len(entries) > 0 {
		if !isOurs(m.source(release.Name)) {
			return fmt.Errorf("the name %s stands for another provider at %s", release.Name, entries[0].block)
		}
		return nil
	}
	for _, b := range m.requirements {
		if err := b.checkEditable(); err != nil && !b.file.Override {
			return fmt.Errorf("required_providers is at %s, and %w; add %s there yourself", b, err, entryText(sourceField, nil))
		}
	}
	if len(m.placesForBlock(tfconfig.Both)) == 0 {
		return fmt.Errorf("%s has no file that required_providers could be added to", m.dir)
	}
	return nil
}

// checkCanReceive returns the reason why the module cannot declare an alias, or nil.
func (m *module) checkCanReceive(alias string) error {
	for _, e := range m.entries() {
		if _, added := e.added(); !added && !slices.Contains(e.aliases(), alias) {
			return fmt.Errorf("the entry for %s at %s is your own; add %s to its configuration_aliases", release.Name, e.block, ourReference(alias))
		}
	}
	return nil
}

var sourceField = []string{fmt.Sprintf("source = %q", release.Address)}

// addEntry gives the module our entry, with at least these aliases.
func (m *module) addEntry(aliases []string) {
	if entries := m.entries(); len(entries) > 0 {
		for _, e := range entries {
			if _, added := e.added(); added {
				e.setAliases(append(e.aliases(), aliases...))
			}
		}
		return
	}
	line := entryText(sourceField, aliases)
	// A module may have only one required_providers block for each program.
	lacking := tfconfig.Both
	for _, b := range m.requirements {
		if !b.file.Override {
			b.addFirst(line)
			lacking &^= b.file.ReadBy
		}
	}
	for _, place := range m.placesForBlock(lacking) {
		lines := slices.Concat(marked("terraform {", "required_providers {"), marked(line, "}", "}"))
		place.file.addBlockAfter(place.after, formatted(lines, place.file.newline()))
	}
}

// placesForBlock picks places for a new top-level block, so that each program of wanted
// reads it once, and no other does. The best is below a terraform block.
func (m *module) placesForBlock(wanted tfconfig.CLIs) []newBlock {
	var candidates []newBlock
	for _, b := range m.terraformBlocks {
		if b.syntax != nil {
			candidates = append(candidates, newBlock{file: b.file, after: b.syntax.Range()})
		}
	}
	for _, f := range m.files {
		if body, ok := f.Body.(*hclsyntax.Body); ok && len(body.Blocks) > 0 {
			candidates = append(candidates, newBlock{file: f, after: body.Blocks[len(body.Blocks)-1].Range()})
		}
	}
	var places []newBlock
	for _, readers := range []tfconfig.CLIs{tfconfig.Both, tfconfig.Terraform, tfconfig.OpenTofu} {
		i := slices.IndexFunc(candidates, func(c newBlock) bool {
			return c.file.ReadBy == readers && !c.file.Override && c.file.whyNotEditable == ""
		})
		if i >= 0 && wanted&readers == readers {
			places, wanted = append(places, candidates[i]), wanted&^readers
		}
	}
	return places
}

// removeEntry removes an entry that Adopt wrote, and its terraform block if
// Adopt wrote that too and the user has put nothing in it.
func (m *module) removeEntry(e entry, marker addition) {
	for _, settings := range m.terraformBlocks {
		blockMarker, added := settings.added()
		if !added || settings.file != e.block.file || !settings.syntax.Range().ContainsOffset(e.Range.Start.Byte) {
			continue
		}
		f, whole := settings.file, settings.syntax.Range()
		rest := slices.Concat(f.Source[blockMarker.end:e.Range.Start.Byte], f.Source[marker.end:whole.End.Byte])
		if strings.Join(strings.Fields(string(rest)), "") == "required_providers{}}" {
			settings.remove()
			return
		}
		f.replace(blockMarker.start, blockMarker.end, "")
	}
	e.block.removeFirst(e.Range, marker)
}
