package protocol

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	ctyjson "github.com/zclconf/go-cty/cty/json"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"terraform.local/asplanned/internal/wire/schema"
)

// A Catalog is a provider's schema. Resource types stay encoded until they are
// asked for, since a large provider has thousands.
type Catalog struct {
	Provider *schema.Object
	// PlansDestroy is set if the provider wants to be asked before a delete.
	PlansDestroy bool
	// SchemaOptional is set if a new process works without being asked for its schema.
	SchemaOptional bool
	// Meta is nil if the provider takes no provider_meta.
	Meta *schema.Object

	schemaType protoreflect.MessageDescriptor
	resources  map[string][]byte
}

// Resources lists the resource types in order.
func (c *Catalog) Resources() []string { return slices.Sorted(maps.Keys(c.resources)) }

// Has reports whether the provider has a resource type.
func (c *Catalog) Has(name string) bool {
	_, ok := c.resources[name]
	return ok
}

// Resource decodes the schema of one resource type.
func (c *Catalog) Resource(name string) (*schema.Resource, error) {
	encoded, ok := c.resources[name]
	if !ok {
		return nil, fmt.Errorf("the provider has no resource type %q", name)
	}
	m := newMessage(c.schemaType)
	err := m.Unmarshal(encoded)
	var object *schema.Object
	if err == nil {
		object, err = decodeBlock(m.Child("block"))
	}
	if err != nil {
		return nil, fmt.Errorf("the schema of %s is invalid: %w", name, err)
	}
	return &schema.Resource{Name: name, Version: m.Get("version").Int(), Object: object}, nil
}

// DecodeCatalog reads an encoded reply to GetSchema. It decodes the small parts and
// only indexes the resource types, which go on pointing into encoded.
func DecodeCatalog(encoded []byte, version int) (*Catalog, error) {
	reply := NewCall(GetSchema, version).Reply
	const keyField, valueField = 1, 2 // of a map's entry
	catalog := &Catalog{schemaType: reply.field("provider").Message(), resources: map[string][]byte{}}
	var small []byte
	err := eachField(encoded, func(number protowire.Number, content []byte) error {
		field := reply.m.Descriptor().Fields().ByNumber(number)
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
	if err := reply.Unmarshal(small); err != nil {
		return nil, err
	}
	if reported := reply.Errors(); len(reported) > 0 {
		return nil, errors.New(reported[0].String())
	}
	capabilities := reply.Child("server_capabilities")
	catalog.PlansDestroy = capabilities.Get("plan_destroy").Bool()
	catalog.SchemaOptional = capabilities.Get("get_provider_schema_optional").Bool()
	if meta := reply.Child("provider_meta"); meta.Has("block") {
		if catalog.Meta, err = decodeBlock(meta.Child("block")); err != nil {
			return nil, err
		}
	}
	catalog.Provider, err = decodeBlock(reply.Child("provider").Child("block"))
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
func decodeBlock(block Message) (*schema.Object, error) {
	var fields []*schema.Field
	for _, m := range block.Children("attributes") {
		field := &schema.Field{
			Name: m.Get("name").String(), Description: m.Get("description").String(),
			Required: m.Get("required").Bool(), Optional: m.Get("optional").Bool(), Computed: m.Get("computed").Bool(),
			Sensitive: m.Get("sensitive").Bool(), WriteOnly: m.Get("write_only").Bool(),
		}
		var err error
		if m.Has("nested_type") {
			err = decodeNested(field, m.Child("nested_type"), m.Child("nested_type"))
		} else {
			field.Type, err = ctyjson.UnmarshalType(m.Get("type").Bytes())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field.Name, err)
		}
		fields = append(fields, field)
	}
	if block.Has("block_types") {
		for _, m := range block.Children("block_types") {
			field := &schema.Field{
				Name: m.Get("type_name").String(), Description: m.Child("block").Get("description").String(),
				Block: true, MinItems: int(m.Get("min_items").Int()), MaxItems: int(m.Get("max_items").Int()),
			}
			field.Computed = isComputedBlock(m)
			field.Optional = field.Computed
			if err := decodeNested(field, m, m.Child("block")); err != nil {
				return nil, fmt.Errorf("%s: %w", field.Name, err)
			}
			fields = append(fields, field)
		}
	}
	return schema.NewObject(fields...), nil
}

// isComputedBlock reads a flag of Terraform 1.16, which our definition of the protocol does not have.
func isComputedBlock(block Message) bool {
	const computed = 8
	for rest := block.m.GetUnknown(); len(rest) > 0; {
		number, kind, length := protowire.ConsumeField(rest)
		if length < 0 {
			break
		}
		if number == computed && kind == protowire.VarintType {
			return rest[length-1] != 0
		}
		rest = rest[length:]
	}
	return false
}

func decodeNested(field *schema.Field, holder, body Message) (err error) {
	mode := holder.Get("nesting").Enum()
	field.Nesting = nestings[mode]
	if field.Nesting == schema.Flat {
		return fmt.Errorf("there is no nesting mode %d", mode)
	}
	field.Nested, err = decodeBlock(body)
	return err
}
