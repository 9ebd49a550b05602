package adopt

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"terraform.local/asplanned/internal/files/tfconfig"
	"terraform.local/asplanned/internal/release"
)

var testProviderHeaders = []hcl.BlockHeaderSchema{
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "mock_provider", LabelNames: []string{"name"}},
}

// loadTestProviders reads the files that `terraform test` finds by default.
func loadTestProviders(dir string) ([]*block, error) {
	var blocks []*block
	for _, folder := range []string{dir, filepath.Join(dir, "tests")} {
		entries, _ := os.ReadDir(folder) // no folder, no tests
		for _, entry := range entries {
			stem := strings.TrimSuffix(strings.TrimSuffix(entry.Name(), ".hcl"), ".json")
			if kind := filepath.Ext(stem); stem == entry.Name() || kind != ".tftest" && kind != ".tofutest" || strings.HasPrefix(stem, ".") {
				continue
			}
			f, err := newFile(tfconfig.ReadFile(filepath.Join(folder, entry.Name())), testProviderHeaders)
			if err != nil {
				return nil, err
			}
			blocks = append(blocks, f.blocks...)
		}
	}
	return blocks, nil
}

// checkNotMocked returns an error if a test puts a mock or another account in
// the place of a connection, and does not do so for ours. Once adopted, the
// resource would take that test to the real thing.
func (m *module) checkNotMocked(c connection) error {
	for _, b := range m.testProviders {
		if !isOfficial(c.family, m.source(b.Labels[0])) {
			continue
		}
		// A run block may hand any of a test's configurations to any name.
		if !slices.ContainsFunc(m.testProviders, func(ours *block) bool {
			return ours.file == b.file && ours.Labels[0] == release.Name && ours.alias() == c.ourAlias()
		}) {
			counterpart := fmt.Sprintf("%s %q", b.Type, release.Name)
			if c.ourAlias() != "" {
				counterpart += fmt.Sprintf(" with alias = %q", c.ourAlias())
			}
			return fmt.Errorf("the test at %s replaces its provider, and would not replace ours; add %s to that file first", b, counterpart)
		}
	}
	return nil
}
