package generate

import (
	"slices"

	"terraform.local/asplanned/internal/schema"
)

// Exercised lists the arguments that were set in an accepted configuration.
func (g *Generator) Exercised() []string { return g.exercisedIn(g.resource.Object, "") }

func (g *Generator) exercisedIn(object *schema.Object, prefix string) (schemaPaths []string) {
	for _, field := range object.Fields {
		if schemaPath := prefix + field.Name; g.exercised[schemaPath] {
			schemaPaths = append(schemaPaths, schemaPath)
			if field.Nested != nil {
				schemaPaths = slices.Concat(schemaPaths, g.exercisedIn(field.Nested, schemaPath+"."))
			}
		}
	}
	return schemaPaths
}
