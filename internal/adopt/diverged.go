package adopt

import (
	"errors"
	"fmt"
	"slices"

	"terraform.local/asplanned/internal/files/tfconfig"
	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/release/family"
)

// CheckCopies returns an error for each copy that Adopt wrote and that no longer follows its
// original, in the root module at dir and its local modules. It judges the files as they
// are, so a caller that runs under the CLI also sees the blocks that a tool has generated.
// A configuration that cannot be read is left to the CLI.
func CheckCopies(dir string) error {
	if !isAdopted(dir) {
		return nil
	}
	t, err := loadTree(dir)
	if err != nil {
		return nil //nolint:nilerr // see above
	}
	var errs []error
	for _, m := range t.modules {
		var checked []connection
		for _, b := range m.providers {
			_, added := b.added()
			c, ok := connectionOf(b.alias())
			if added && ok && b.Labels[0] == release.Name && c.family != family.Time && !slices.Contains(checked, c) {
				checked = append(checked, c)
				errs = append(errs, m.checkCopy(b, c))
			}
		}
		for _, call := range m.calls {
			for _, b := range blocksDeciding(call.blocks, "providers") {
				errs = append(errs, checkAddedPasses(m, b))
			}
		}
	}
	return errors.Join(errs...)
}

// isAdopted spares a configuration that Adopt has never edited the reading of all its modules.
func isAdopted(dir string) bool {
	files, _ := tfconfig.Load(dir) // the CLI reports what cannot be read
	return slices.ContainsFunc(files, func(f *tfconfig.File) bool { return hasMarkers(f.Source) })
}

func (m *module) checkCopy(copied *block, c connection) error {
	originals := m.configurations(c)
	if len(originals) == 0 {
		return nil
	}
	differs := &differenceError{copied: copied, connection: c}
	if slices.ContainsFunc(originals, func(b *block) bool { return b.syntax == nil }) {
		return differs // Adopt copies no JSON, so that came later
	}
	found, err := copyIn(m, c, originals)
	switch _, named := errors.AsType[*differenceError](err); {
	case named:
		return err
	case err != nil:
		return fmt.Errorf("%s at %s cannot follow %s: %w", ourReference(c.ourAlias()), copied, c, err)
	case len(found.copies) > 0:
		return fmt.Errorf("%s overrides %s and has no copy; run `asplanned adopt --write`", found.copies[0].file.Path, c)
	}
	return nil
}
