package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"terraform.local/asplanned/internal/provider/tree"
)

// An openAPISchema is as much of an OpenAPI schema as it takes to tell a field's type.
type openAPISchema struct {
	Type                 string                    `json:"type"`
	Format               string                    `json:"format"`
	Ref                  string                    `json:"$ref"`
	AllOf                []*openAPISchema          `json:"allOf"`
	Properties           map[string]*openAPISchema `json:"properties"`
	Items                *openAPISchema            `json:"items"`
	AdditionalProperties json.RawMessage           `json:"additionalProperties"` // a schema or a bool
	Kinds                []struct {
		Group, Version, Kind string
	} `json:"x-kubernetes-group-version-kind"`
}

// ConvertScalars converts the scalars of body to the types that the kind's
// schema demands, as Terraform converts arguments: 8080 to "8080" where only a
// string will do, and "2" to 2 where only a number will. This downloads the
// schemas of one API version, so it is for a body that the server has refused.
func (e Endpoint) ConvertScalars(ctx context.Context, body tree.Value) (tree.Value, error) {
	schemas, err := e.client.schemas.get(ctx, e.APIVersion, e.fetchSchemas)
	if err != nil {
		return body, err
	}
	for _, schema := range schemas {
		for _, kind := range schema.Kinds {
			if kind.Group == e.Group() && kind.Version == e.Version() && kind.Kind == e.Kind {
				return convert(body, schema, schemas), nil
			}
		}
	}
	return body, nil
}

// ForgetSchemas has the next conversion download the schemas again, since a
// definition may have been added or changed.
func (e Endpoint) ForgetSchemas() { e.client.schemas.forget(e.APIVersion) }

func (e Endpoint) fetchSchemas(ctx context.Context) (map[string]*openAPISchema, error) {
	body, err := e.client.get(ctx, "/openapi/v3"+versionPath(e.APIVersion))
	if err != nil {
		return nil, err
	}
	var document struct {
		Components struct{ Schemas map[string]*openAPISchema }
	}
	if err := json.Unmarshal(body, &document); err != nil {
		return nil, fmt.Errorf("reading the schemas of %s: %w", e.APIVersion, err)
	}
	return document.Components.Schemas, nil
}

func convert(value tree.Value, schema *openAPISchema, named map[string]*openAPISchema) tree.Value {
	if schema != nil && schema.Type == "" && len(schema.AllOf) == 1 {
		schema = schema.AllOf[0]
	}
	if schema != nil && schema.Ref != "" {
		schema = named[strings.TrimPrefix(schema.Ref, "#/components/schemas/")]
	}
	switch {
	case schema == nil:
		return value
	case value.Kind() == tree.Object:
		var additional *openAPISchema
		if json.Unmarshal(schema.AdditionalProperties, &additional) != nil {
			additional = nil
		}
		fields := tree.Fields{}
		for name, field := range value.Fields() {
			property, ok := schema.Properties[name]
			if !ok {
				property = additional
			}
			fields[name] = convert(field, property, named)
		}
		return tree.NewObject(fields)
	case value.Kind() == tree.List:
		items := make([]tree.Value, len(value.Items()))
		for i, item := range value.Items() {
			items[i] = convert(item, schema.Items, named)
		}
		return tree.NewList(items...)
	case value.IsScalar():
		return convertScalar(value, schema)
	default:
		return value
	}
}

func convertScalar(value tree.Value, schema *openAPISchema) tree.Value {
	typ := schema.Type
	// In a built-in kind such a string is a name or a percentage, and never "80".
	if schema.Format == "int-or-string" {
		typ = "integer"
	}
	text := value.Text()
	switch typ {
	case "string":
		return tree.NewString(text)
	case "integer", "number":
		if number, err := tree.ParseNumber(text); err == nil {
			return number
		}
	case "boolean":
		if text == "true" || text == "false" {
			return tree.NewBool(text == "true")
		}
	}
	return value
}
