// Package protocol holds the messages of plugin protocols 5 and 6, so that both
// look alike to its callers. It sends nothing.
//
// Messages are read and filled by field name. A name that the message lacks
// panics: the names are constants, and tests use each under both protocols.
// Decoding and encoding a message keeps the fields that this build does not know.
package protocol

import (
	"context"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	// These register the messages of the two protocols.
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
)

// A Method is an RPC, by its name in protocol 6.
type Method string

// The methods that are ever decoded.
const (
	GetSchema          Method = "GetProviderSchema"
	GetIdentitySchemas Method = "GetResourceIdentitySchemas"
	ValidateProvider   Method = "ValidateProviderConfig"
	Configure          Method = "ConfigureProvider"
	Validate           Method = "ValidateResourceConfig"
	UpgradeState       Method = "UpgradeResourceState"
	UpgradeIdentity    Method = "UpgradeResourceIdentity"
	Read               Method = "ReadResource"
	Plan               Method = "PlanResourceChange"
	Apply              Method = "ApplyResourceChange"
	Import             Method = "ImportResourceState"
	MoveState          Method = "MoveResourceState"
	GenerateConfig     Method = "GenerateResourceConfig"
	Stop               Method = "StopProvider"
)

// namesInProtocol5 has every method above.
var namesInProtocol5 = map[Method]string{
	GetSchema:          "GetSchema",
	GetIdentitySchemas: "GetResourceIdentitySchemas",
	ValidateProvider:   "PrepareProviderConfig",
	Configure:          "Configure",
	Validate:           "ValidateResourceTypeConfig",
	UpgradeState:       "UpgradeResourceState",
	UpgradeIdentity:    "UpgradeResourceIdentity",
	Read:               "ReadResource",
	Plan:               "PlanResourceChange",
	Apply:              "ApplyResourceChange",
	Import:             "ImportResourceState",
	MoveState:          "MoveResourceState",
	GenerateConfig:     "GenerateResourceConfig",
	Stop:               "Stop",
}

func service(version int) string {
	if version == 5 {
		return "tfplugin5.Provider"
	}
	return "tfplugin6.Provider"
}

func (m Method) nameIn(version int) string {
	if version == 5 {
		return namesInProtocol5[m]
	}
	return string(m)
}

// FullName returns the name under which gRPC calls the method in a protocol.
func (m Method) FullName(version int) string { return "/" + service(version) + "/" + m.nameIn(version) }

// MethodNamed is the inverse of FullName. It reports false for any other RPC.
func MethodNamed(fullName string, version int) (Method, bool) {
	for method := range namesInProtocol5 {
		if method.FullName(version) == fullName {
			return method, true
		}
	}
	return "", false
}

// A Call is one use of a method, with its two messages.
type Call struct {
	Method Method
	// Version is the protocol's version: 5 or 6.
	Version        int
	Request, Reply Message
}

// NewCall returns a call whose messages are empty.
func NewCall(method Method, version int) Call {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service(version)))
	if err != nil {
		panic(err)
	}
	descriptor := found.(protoreflect.ServiceDescriptor).Methods().ByName(protoreflect.Name(method.nameIn(version)))
	return Call{Method: method, Version: version, Request: newMessage(descriptor.Input()), Reply: newMessage(descriptor.Output())}
}

// ResourceType returns the type that the call is about, or "" if it is about the provider.
func (c Call) ResourceType() string {
	for _, name := range []Field{"type_name", "target_type_name"} {
		if c.Request.Defines(name) {
			return c.Request.Get(name).String()
		}
	}
	return ""
}

// A Handler answers a call by filling its reply. An error means that there is no
// reply; what a provider refuses is among the reply's diagnostics.
type Handler func(context.Context, Call) error
