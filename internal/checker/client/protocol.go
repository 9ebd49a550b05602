package client

import (
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	// These register the messages of the two protocols.
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
)

// A method is an RPC by its names in protocols 5 and 6.
type method struct{ v5, v6 protoreflect.Name }

var (
	getSchema        = method{"GetSchema", "GetProviderSchema"}
	validateProvider = method{"PrepareProviderConfig", "ValidateProviderConfig"}
	configure        = method{"Configure", "ConfigureProvider"}
	validate         = method{"ValidateResourceTypeConfig", "ValidateResourceConfig"}
	upgrade          = method{"UpgradeResourceState", "UpgradeResourceState"}
	read             = method{"ReadResource", "ReadResource"}
	plan             = method{"PlanResourceChange", "PlanResourceChange"}
	apply            = method{"ApplyResourceChange", "ApplyResourceChange"}
	importState      = method{"ImportResourceState", "ImportResourceState"}
	getIdentities    = method{"GetResourceIdentitySchemas", "GetResourceIdentitySchemas"}
	upgradeIdentity  = method{"UpgradeResourceIdentity", "UpgradeResourceIdentity"}
	stop             = method{"Stop", "StopProvider"}
)

// An rpc is one call of a method, with its two messages.
type rpc struct {
	name              string
	route             string
	request, response message
	creates           bool
}

// prepare panics on a name that the protocol lacks. The names are constants,
// and a test uses each under both protocols.
func (m method) prepare(protocol int) rpc {
	service, name := protoreflect.FullName("tfplugin6.Provider"), m.v6
	if protocol == 5 {
		service, name = "tfplugin5.Provider", m.v5
	}
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(service)
	if err != nil {
		panic(err)
	}
	descriptor := found.(protoreflect.ServiceDescriptor).Methods().ByName(name)
	return rpc{
		name:     string(m.v6),
		route:    "/" + string(service) + "/" + string(name),
		request:  newMessage(descriptor.Input()),
		response: newMessage(descriptor.Output()),
	}
}

// A message is a protocol message, read and filled by field name.
type message struct{ m protoreflect.Message }

func newMessage(descriptor protoreflect.MessageDescriptor) message {
	found, err := protoregistry.GlobalTypes.FindMessageByName(descriptor.FullName())
	if err != nil {
		panic(err)
	}
	return message{found.New()}
}

func (m message) field(name protoreflect.Name) protoreflect.FieldDescriptor {
	return m.m.Descriptor().Fields().ByName(name)
}

// has is also false for a field that only the other protocol knows.
func (m message) has(name protoreflect.Name) bool {
	field := m.field(name)
	return field != nil && m.m.Has(field)
}

func (m message) get(name protoreflect.Name) protoreflect.Value { return m.m.Get(m.field(name)) }
func (m message) child(name protoreflect.Name) message          { return message{m.get(name).Message()} }

func (m message) children(name protoreflect.Name) []message {
	list := m.get(name).List()
	children := make([]message, list.Len())
	for i := range children {
		children[i] = message{list.Get(i).Message()}
	}
	return children
}

func (m message) edit(name protoreflect.Name) message {
	return message{m.m.Mutable(m.field(name)).Message()}
}

func set[T string | []byte | bool | int64](m message, name protoreflect.Name, value T) {
	m.m.Set(m.field(name), protoreflect.ValueOf(value))
}

func (m message) path() cty.Path {
	var path cty.Path
	for _, step := range m.children("steps") {
		switch {
		case step.has("attribute_name"):
			path = path.GetAttr(step.get("attribute_name").String())
		case step.has("element_key_string"):
			path = path.IndexString(step.get("element_key_string").String())
		default:
			path = path.Index(cty.NumberIntVal(step.get("element_key_int").Int()))
		}
	}
	return path
}

// refusal returns a reply's error diagnostics as a *Refusal, or nil.
func (m message) refusal() error {
	const severityError = 1
	var refusal Refusal
	for _, diagnostic := range m.children("diagnostics") {
		if diagnostic.get("severity").Enum() == severityError {
			refusal.Diagnostics = append(refusal.Diagnostics, Diagnostic{
				Summary: diagnostic.get("summary").String(),
				Detail:  diagnostic.get("detail").String(),
				Path:    diagnostic.child("attribute").path(),
			})
		}
	}
	if len(refusal.Diagnostics) == 0 {
		return nil
	}
	return &refusal
}
