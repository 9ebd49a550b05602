package adopt

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/tfconfig"
)

// copyIn ends a wiring in the module that configures the connection. Each
// provider block gets a copy in its own file, so that the two are read,
// overridden and ignored by version control together.
func copyIn(m *module, c connection, configurations []*block) (*wiring, error) {
	for _, b := range configurations {
		if names := unsupportedSettings(string(c.family), b.syntax.Body); len(names) > 0 {
			return nil, fmt.Errorf("its provider block at %s sets %s, which asplanned does not honour", b, strings.Join(names, ", "))
		}
	}
	primaries := filter(configurations, func(b *block) bool { return !b.file.Override })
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
		wanted = append(wanted, newBlock{b.file, b.syntax.Range(), copyText(c, settings, b.file.newline())})
	}
	missing, err := missingCopies(wanted, m.ourConfigurations(c.ourAlias()), c, len(configurations) == 0)
	if err != nil || len(missing) == 0 {
		return &wiring{module: m}, err
	}
	warnings, err := checkRootModule(m, c, primaries)
	return &wiring{module: m, copies: missing, warnings: warnings}, err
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

// checkRootModule asks whether the primary blocks really are what the module's resources
// use, for each program and whoever runs it.
func checkRootModule(m *module, c connection, primaries []*block) (warnings []Finding, err error) {
	var read tfconfig.CLIs
	for _, b := range primaries {
		read |= b.file.ReadBy
	}
	isRoot := len(m.callers) == 0
	switch {
	case len(primaries) == 0 && c.alias != "":
		return nil, fmt.Errorf("%s is not configured here; run adopt in the root module that passes it", c)
	case read == tfconfig.OpenTofu && isRoot:
		warnings = append(warnings, primaries[0].finding(c.String(), "only OpenTofu reads this block and its copy, so Terraform can no longer run this configuration"))
	case read == tfconfig.OpenTofu || read == tfconfig.Terraform:
		return nil, fmt.Errorf("only one of Terraform and OpenTofu reads its provider block at %s; declare it for both", primaries[0])
	}
	if !isRoot || m.hasEvidenceOfRoot() {
		return warnings, nil
	}
	// The folder may be a module, whose empty or missing block stands for whatever
	// its caller passes.
	const unsure = "%s has no settings here, so this may be a module that gets them from its caller; run adopt in the root module or, if this is it, %s"
	if c.alias != "" {
		return nil, fmt.Errorf(unsure, c, "give that provider block a setting")
	}
	if len(primaries) == 0 {
		return nil, fmt.Errorf(unsure, c, fmt.Sprintf("add provider %q {}", c.family))
	}
	return append(warnings, primaries[0].finding(c.String(),
		"its copy takes its settings from the environment; if this folder is a module that gets them from a caller, undo and run adopt in the root module")), nil
}

// hasEvidenceOfRoot looks for what a module that is only ever called does not have. A
// lock file is no such sign: `init -backend=false` leaves one in any module.
func (m *module) hasEvidenceOfRoot() bool {
	hasBackend := func(b *block) bool { return len(b.nested("backend", "type"))+len(b.nested("cloud")) > 0 }
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(m.dir, name))
		return err == nil
	}
	return slices.ContainsFunc(m.providers, func(b *block) bool {
		_, added := b.added()
		return !added && b.syntax != nil && configuresAnything(b)
	}) || slices.ContainsFunc(m.terraformBlocks, hasBackend) ||
		slices.ContainsFunc([]string{"terraform.tfstate", "terraform.tfstate.d", ".terraform/terraform.tfstate"}, exists)
}

// A differenceError says that a copy and its original have come apart.
type differenceError struct {
	copied     *block
	connection connection
	// originalGone says that the original is gone.
	originalGone bool
}

func (e *differenceError) Error() string {
	return fmt.Sprintf("%s at %s differs from the configuration of %s; make the two equal", ourReference(e.connection.ourAlias()), e.copied, e.connection)
}

// missingCopies drops the copies that are already there. One that has come to
// differ is not overwritten, since that would move the resources that use it.
func missingCopies(wanted []newBlock, present []*block, c connection, originalGone bool) ([]newBlock, error) {
	for _, b := range present {
		i := slices.IndexFunc(wanted, func(w newBlock) bool {
			return w.file == b.file || !w.file.Override && !b.file.Override && w.file.ReadBy&b.file.ReadBy != 0
		})
		if i < 0 || b.syntax == nil || !sameCode(b.file.text(b.syntax.Range()), wanted[i].text) {
			return nil, &differenceError{b, c, originalGone}
		}
		wanted = slices.Delete(wanted, i, i+1)
	}
	return wanted, nil
}
