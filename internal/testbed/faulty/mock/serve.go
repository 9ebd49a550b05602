package mock

import (
	"encoding/json"
	"os"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	"terraform.local/asplanned/internal/wire/plugin"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// How tests find the provider.
const (
	// Package is its program, for clitest.Build.
	Package = "internal/testbed/cmd/terraform-provider-mock"
	// Source is the address that the tests' modules require.
	Source = "hashicorp/mock"
	// Version is the version that they require.
	Version = "1.0.0"
	// ProtocolVariable, if set to 5, makes it speak that protocol, without the types
	// that have nested attributes.
	ProtocolVariable = "MOCK_PROTOCOL"
)

// Serve runs the provider as a plugin.
func Serve() {
	version := 6
	if os.Getenv(ProtocolVariable) == "5" {
		version = 5
	}
	addModalTypes()
	provider, surroundings := New(nil), enterWorld()
	receive := func(_ any, stream grpc.ServerStream) error {
		name, _ := grpc.MethodFromServerStream(stream)
		method, known := protocol.MethodNamed(name, version)
		if !known {
			return status.Error(codes.Unimplemented, name)
		}
		call := protocol.NewCall(method, version)
		if err := stream.RecvMsg(call.Request.Proto()); err != nil {
			return err
		}
		if err := provider.handleAsPlugin(stream.Context(), call); err != nil {
			return err
		}
		surroundings.affect(provider, call)
		return stream.SendMsg(call.Reply.Proto())
	}
	goplugin.Serve(&goplugin.ServeConfig{
		HandshakeConfig: plugin.Handshake(version),
		Plugins:         goplugin.PluginSet{"provider": plugin.ConnectionOnly{}},
		Logger:          hclog.NewNullLogger(),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.UnknownServiceHandler(receive))...)
		},
	})
}

// A message is a protocol message in its JSON form.
type message = map[string]any

func answerSchema(call protocol.Call) error {
	isNestedAttribute := func(field *schema.Field) bool { return field.Nested != nil && !field.Block }
	schemas := message{}
	for name, r := range resources {
		if whole := (schema.Field{Block: true, Nested: r.schema}); call.Version == 6 || !whole.Contains(isNestedAttribute) {
			schemas[name] = message{"block": describe(r.schema)}
		}
	}
	encoded, err := json.Marshal(message{
		"provider":            message{"block": describe(providerSchema)},
		"resource_schemas":    schemas,
		"server_capabilities": message{"plan_destroy": true, "get_provider_schema_optional": true},
	})
	if err != nil {
		return err
	}
	return protojson.Unmarshal(encoded, call.Reply.Proto())
}

var nestingNames = map[schema.Nesting]string{schema.Single: "SINGLE", schema.List: "LIST", schema.Set: "SET", schema.Map: "MAP"}

func describe(object *schema.Object) message {
	var attributes, blocks []message
	for _, field := range object.Fields {
		if field.Block {
			blocks = append(blocks, message{"type_name": field.Name, "nesting": nestingNames[field.Nesting], "block": describe(field.Nested)})
			continue
		}
		attribute := message{
			"name": field.Name, "required": field.Required, "optional": field.Optional, "computed": field.Computed, "sensitive": field.Sensitive,
		}
		if field.Nested == nil {
			attribute["type"] = must(field.Type.MarshalJSON())
		} else {
			attribute["nested_type"] = message{"nesting": nestingNames[field.Nesting], "attributes": describe(field.Nested)["attributes"]}
		}
		attributes = append(attributes, attribute)
	}
	return message{"attributes": attributes, "block_types": blocks}
}
