package client

import (
	"fmt"
	"maps"
	"slices"

	ctyjson "github.com/zclconf/go-cty/cty/json"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"terraform.local/asplanned/internal/schema"
)

// A Catalog is a provider's schema. Resource types stay encoded until they are
// asked for, since a large provider has thousands.
type Catalog struct {
	Provider *schema.Object
	// PlansDestroy is set if the provider wants to be asked before a delete.
	PlansDestroy bool

	schemaOptional bool           // a new process works without being asked for its schema
	meta           *schema.Object // nil if the provider takes no provider_meta
	schemaType     protoreflect.MessageDescriptor
	resources      map[string][]byte
}

// Resources lists the resource types in order.
func (c *Catalog) Resources() []string { return slices.Sorted(maps.Keys(c.resources)) }

// Resource decodes the schema of one resource type.
func (c *Catalog) Resource(name string) (*schema.Resource, error) {
	encoded, ok := c.resources[name]
	if !ok {
		return nil, fmt.Errorf("the provider has no resource type %q", name)
	}
	m := newMessage(c.schemaType)
	err := proto.Unmarshal(encoded, m.m.Interface())
	var object *schema.Object
	if err == nil {
		object, err = decodeBlock(m.child("block"))
	}
	if err != nil {
		return nil, fmt.Errorf("the schema of %s is invalid: %w", name, err)
	}
	return &schema.Resource{Name: name, Version: m.get("version").Int(), Object: object}, nil
}

// decodeCatalog fills response with the small parts of an encoded reply, and
// only indexes the resource types.
func decodeCatalog(encoded []byte, response message) (*Catalog, error) {
	const keyField, valueField = 1, 2 // of a map's entry
	catalog := &Catalog{schemaType: response.field("provider").Message(), resources: map[string][]byte{}}
	var small []byte
	err := eachField(encoded, func(number protowire.Number, content []byte) error {
		field := response.m.Descriptor().Fields().ByNumber(number)
		switch {
		case field == nil:
		case field.Name() == "resource_schemas":
			entry := map[protowire.Number][]byte{}
			err := eachField(content, func(number protowire.Number, content []byte) error {
				entry[number] = content
				return nil
			})
			catalog.resources[string(entry[keyField])] = entry[valueField]
			return err
		case !field.IsMap():
			small = protowire.AppendBytes(protowire.AppendTag(small, number, protowire.BytesType), content)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := proto.Unmarshal(small, response.m.Interface()); err != nil {
		return nil, err
	}
	if err := response.refusal(); err != nil {
		return nil, err
	}
	capabilities := response.child("server_capabilities")
	catalog.PlansDestroy = capabilities.get("plan_destroy").Bool()
	catalog.schemaOptional = capabilities.get("get_provider_schema_optional").Bool()
	if meta := response.child("provider_meta"); meta.has("block") {
		if catalog.meta, err = decodeBlock(meta.child("block")); err != nil {
			return nil, err
		}
	}
	catalog.Provider, err = decodeBlock(response.child("provider").child("block"))
	return catalog, err
}

// eachField visits the length-delimited fields of an encoded message.
func eachField(encoded []byte, visit func(protowire.Number, []byte) error) error {
	for len(encoded) > 0 {
		number, kind, length := protowire.ConsumeField(encoded)
		if length < 0 {
			return protowire.ParseError(length)
		}
		if kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(encoded)
			content, _ := protowire.ConsumeBytes(encoded[tag:])
			if err := visit(number, content); err != nil {
				return err
			}
		}
		encoded = encoded[length:]
	}
	return nil
}

var nestings = map[protoreflect.EnumNumber]schema.Nesting{
	1: schema.Single, 2: schema.List, 3: schema.Set, 4: schema.Map, 5: schema.Group,
}

// decodeBlock reads a block, or the object of a nested attribute.
func decodeBlock(block message) (*schema.Object, error) {
	var fields []*schema.Field
	for _, m := range block.children("attributes") {
		field := &schema.Field{
			Name: m.get("name").String(), Description: m.get("description").String(),
			Required: m.get("required").Bool(), Optional: m.get("optional").Bool(), Computed: m.get("computed").Bool(),
			Sensitive: m.get("sensitive").Bool(), WriteOnly: m.get("write_only").Bool(),
		}
		var err error
		if m.has("nested_type") {
			err = decodeNested(field, m.child("nested_type"), m.child("nested_type"))
		} else {
			field.Type, err = ctyjson.UnmarshalType(m.get("type").Bytes())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field.Name, err)
		}
		fields = append(fields, field)
	}
	if block.has("block_types") {
		for _, m := range block.children("block_types") {
			field := &schema.Field{
				Name: m.get("type_name").String(), Description: m.child("block").get("description").String(),
				Block: true, MinItems: int(m.get("min_items").Int()), MaxItems: int(m.get("max_items").Int()),
			}
			if err := decodeNested(field, m, m.child("block")); err != nil {
				return nil, fmt.Errorf("%s: %w", field.Name, err)
			}
			fields = append(fields, field)
		}
	}
	return schema.NewObject(fields...), nil
}

func decodeNested(field *schema.Field, holder, body message) (err error) {
	mode := holder.get("nesting").Enum()
	if field.Nesting = nestings[mode]; field.Nesting == schema.Flat {
		return fmt.Errorf("there is no nesting mode %d", mode)
	}
	field.Nested, err = decodeBlock(body)
	return err
}
