package generate

import (
	"maps"
	"slices"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// Exercised lists the arguments that were set in an accepted configuration.
func (g *Generator) Exercised() []string { return slices.Sorted(maps.Keys(g.exercised)) }

func (g *Generator) noteExercised(config scenario.Value) {
	config.Walk(func(path scenario.Path, v scenario.Value) {
		if v.Kind != scenario.Null && path.Shape(g.resource.Object).IsField() {
			g.exercised[path.SchemaPath(g.resource.Object)] = true
		}
	})
}

// Unexercised lists the arguments that were set in no accepted configuration. A
// block stands for everything in it.
func (g *Generator) Unexercised() []string { return g.unexercised(g.resource.Object, "") }

func (g *Generator) unexercised(object *schema.Object, prefix string) []string {
	var schemaPaths []string
	for _, field := range object.Fields {
		switch schemaPath := prefix + field.Name; {
		case !isArgument(field, prefix == ""), g.options.Fixed.covers(scenario.Path{}.Key(schemaPath)):
		case !g.exercised[schemaPath]:
			schemaPaths = append(schemaPaths, schemaPath)
		case field.Nested != nil:
			schemaPaths = append(schemaPaths, g.unexercised(field.Nested, schemaPath+".")...)
		}
	}
	return schemaPaths
}
