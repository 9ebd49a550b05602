package generate

import (
	"slices"

	"terraform.local/asplanned/internal/schema"
)

// Exercised lists the arguments that were set in an accepted configuration.
func (g *Generator) Exercised() []string { return g.exercisedIn(g.resource.Object, "") }

func (g *Generator) exercisedIn(object *schema.Object, prefix string) (slots []string) {
	for _, field := range object.Fields {
		if slot := prefix + field.Name; g.exercised[slot] {
			if slots = append(slots, slot); field.Nested != nil {
				slots = slices.Concat(slots, g.exercisedIn(field.Nested, slot+"."))
			}
		}
	}
	return slots
}
