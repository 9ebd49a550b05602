package clitest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform.local/asplanned/internal/release"
)

// OurSchema asks the CLI for the schema of our provider, which the module must
// require and be able to start.
func (m *Module) OurSchema() *tfjson.ProviderSchema {
	m.t.Helper()
	var schemas tfjson.ProviderSchemas
	m.must(json.Unmarshal([]byte(m.Run("providers", "schema", "-json").Stdout), &schemas))
	schema := schemas.Schemas[release.Address]
	if schema == nil {
		m.t.Fatalf("the CLI gave no schema for %s", release.Address)
	}
	return schema
}

// Outline reduces a resource schema to sorted lines of what state and
// configurations depend on: its version, and each name with its type and role.
// Two outlines compare with slices.Equal or cmp.Diff.
func Outline(schema *tfjson.Schema) []string {
	return append([]string{fmt.Sprintf("version %d", schema.Version)}, outlineBlock("", schema.Block)...)
}

func outlineBlock(prefix string, block *tfjson.SchemaBlock) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(block.Attributes)) {
		attribute := block.Attributes[name]
		var roles []string
		for role, has := range map[string]bool{"required": attribute.Required, "optional": attribute.Optional, "computed": attribute.Computed} {
			if has {
				roles = append(roles, role)
			}
		}
		slices.Sort(roles)
		lines = append(lines, fmt.Sprintf("%s%s %#v %s", prefix, name, attribute.AttributeType, strings.Join(roles, "+")))
	}
	for _, name := range slices.Sorted(maps.Keys(block.NestedBlocks)) {
		nested := block.NestedBlocks[name]
		lines = append(lines, fmt.Sprintf("%s%s block %s", prefix, name, nested.NestingMode))
		lines = append(lines, outlineBlock(prefix+name+".", nested.Block)...)
	}
	return lines
}
