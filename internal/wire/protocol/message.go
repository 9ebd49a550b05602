package protocol

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// A Field is the name of a message's field, as in the protocol's definition.
type Field = protoreflect.Name

// A Message is a request, a reply or a part of one. Copies share their content.
type Message struct{ m protoreflect.Message }

func newMessage(descriptor protoreflect.MessageDescriptor) Message {
	found, err := protoregistry.GlobalTypes.FindMessageByName(descriptor.FullName())
	if err != nil {
		panic(err)
	}
	return Message{found.New()}
}

// Proto returns the message in the form that gRPC takes.
func (m Message) Proto() proto.Message { return m.m.Interface() }

// Unmarshal replaces the message's content.
func (m Message) Unmarshal(encoded []byte) error { return proto.Unmarshal(encoded, m.Proto()) }

// Marshal encodes the message.
func (m Message) Marshal() ([]byte, error) { return proto.Marshal(m.Proto()) }

// Overwrite replaces the message's content with a copy of another's. That may be its counterpart
// in the other protocol, if the two have the same encoding, as the messages about resources do.
func (m Message) Overwrite(from Message) error {
	encoded, err := from.Marshal()
	if err != nil {
		return err
	}
	return m.Unmarshal(encoded)
}

func (m Message) field(name Field) protoreflect.FieldDescriptor {
	return m.m.Descriptor().Fields().ByName(name)
}

// Defines reports whether this kind of message has such a field, set or not.
func (m Message) Defines(name Field) bool { return m.field(name) != nil }

// Has reports whether a field is defined and set.
func (m Message) Has(name Field) bool { return m.Defines(name) && m.m.Has(m.field(name)) }

// Get returns a field's value, or its zero value.
func (m Message) Get(name Field) protoreflect.Value { return m.m.Get(m.field(name)) }

// Clear removes a field's value.
func (m Message) Clear(name Field) { m.m.Clear(m.field(name)) }

// Copy gives a field the value of one of the same type in another message, or
// clears it if that is not set. The two then share that value.
func (m Message) Copy(name Field, from Message, source Field) {
	m.Clear(name)
	if from.Has(source) {
		m.m.Set(m.field(name), from.Get(source))
	}
}

// Child returns the message in a field, for reading.
func (m Message) Child(name Field) Message { return Message{m.Get(name).Message()} }

// Edit returns the message in a field, for filling. It adds one if there is none.
func (m Message) Edit(name Field) Message { return Message{m.m.Mutable(m.field(name)).Message()} }

// Children returns the messages in a repeated field.
func (m Message) Children(name Field) []Message {
	list := m.Get(name).List()
	children := make([]Message, list.Len())
	for i := range children {
		children[i] = Message{list.Get(i).Message()}
	}
	return children
}

// Append adds an empty message to a repeated field, and returns it.
func (m Message) Append(name Field) Message {
	return Message{m.m.Mutable(m.field(name)).List().AppendMutable().Message()}
}

// Entry returns the message under a key of a map field, if there is one.
func (m Message) Entry(name Field, key string) (Message, bool) {
	found := m.Get(name).Map().Get(protoreflect.ValueOfString(key).MapKey())
	if !found.IsValid() {
		return Message{}, false
	}
	return Message{found.Message()}, true
}

// Set fills a field that holds no message.
func Set[T string | []byte | bool | int64 | protoreflect.EnumNumber](m Message, name Field, value T) {
	m.m.Set(m.field(name), protoreflect.ValueOf(value))
}
