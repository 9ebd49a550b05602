package adopt

import (
	"fmt"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/files/tfconfig"
	"terraform.local/asplanned/internal/release/family"
)

// copyIn ends a wiring in the module that configures the connection. Each
// provider block gets a copy in its own file, so that the two are read,
// overridden and ignored by version control together.
func copyIn(m *module, c connection, configurations []*block) (*wiring, error) {
	for _, b := range configurations {
		if names := unsupportedSettings(c.family, string(c.family), b.syntax.Body); len(names) > 0 {
			return nil, fmt.Errorf("its provider block at %s sets %s, which asplanned does not honour",
				b, strings.Join(names, ", "))
		}
	}
	primaries := filter(configurations, func(b *block) bool { return !b.file.Override })
	present := m.ourConfigurations(c.ourAlias())
	var wanted []newBlock
	if len(primaries) == 0 {
		for _, place := range m.placesForBlock(tfconfig.Both) {
			place.text = copyText(c, nil, place.file.newline())
			wanted = append(wanted, place)
		}
	}
	for i, b := range configurations {
		settings, err := effectiveSettings(configurations[:i], b)
		if err != nil {
			return nil, err
		}
		settings = append(settings, ownOptionsBefore(b.file, present, c.family)...)
		wanted = append(wanted, newBlock{b.file, b.syntax.Range(), copyText(c, settings, b.file.newline())})
	}
	found := &wiring{module: m, warnings: environmentWarning(c, primaries, present, wanted)}
	var err error
	if found.copies, err = missingCopies(wanted, present, c, len(configurations) == 0); err != nil {
		return nil, err
	}
	warnings, err := checkRootModule(m, c, primaries)
	if len(found.copies) == 0 {
		// The evidence for a root may have been a state file, which CI does not have.
		found.refusesMore = err
		return found, nil
	}
	found.warnings = append(found.warnings, warnings...)
	return found, err
}

// effectiveSettings returns what holds once b has overridden the earlier blocks.
// An override replaces our nested block whole, so its copy must hold the sum.
func effectiveSettings(earlier []*block, b *block) ([]setting, error) {
	var settings []setting
	for _, other := range earlier {
		switch shared := other.file.ReadBy & b.file.ReadBy; {
		case shared == 0 || !b.file.Override:
		case shared == b.file.ReadBy:
			settings = overridden(settings, settingsOf(other))
		default:
			return nil, fmt.Errorf("its provider has different settings in Terraform and in OpenTofu, at %s and %s, and one copy cannot hold both", other, b)
		}
	}
	return overridden(settings, settingsOf(b)), nil
}

// ownOptionsBefore returns the options of ours that are in force before an override
// file is read. Its copy would drop them unless it repeats them.
func ownOptionsBefore(override *file, present []*block, f family.Family) []setting {
	for _, b := range slices.Backward(present) {
		isEarlier := !b.file.Override || b.file.Path < override.Path
		if !override.Override || !isEarlier || b.syntax == nil || b.file.ReadBy&override.ReadBy == 0 {
			continue
		}
		for _, nested := range b.nested(string(f)) {
			return filter(settingsOf(nested), func(s setting) bool {
				return slices.Contains(ownOptions, string(f)+"."+s.name)
			})
		}
	}
	return nil
}

// environmentWarning names a configuration whose copy is empty, or returns nothing.
func environmentWarning(c connection, primaries, present []*block, wanted []newBlock) []Finding {
	copied := func(s setting) bool { return isCopied(c.family, s) }
	if slices.ContainsFunc(primaries, func(b *block) bool { return slices.ContainsFunc(settingsOf(b), copied) }) {
		return nil
	}
	const decided = "so its copy is empty and the environment decides what it reaches: "
	if len(primaries) > 0 {
		return []Finding{primaries[0].finding(c.String(), "this block has no connection settings, "+decided+decidingEnvironment(c.family))}
	}
	implied := Finding{Subject: c.String(), Reason: "it has no provider block, " + decided + decidingEnvironment(c.family)}
	if len(present) > 0 {
		implied.File, implied.Line = present[0].file.Path, present[0].DefRange.Start.Line
	} else if len(wanted) > 0 {
		implied.File, implied.Line = wanted[0].file.Path, wanted[0].after.End.Line
	}
	return []Finding{implied}
}
