package protocol

import "google.golang.org/protobuf/encoding/protowire"

// An Encoded is a call as it was on the wire. Its fields are read in place, which copies nothing.
type Encoded struct {
	// Call says which messages these are. It need not be filled.
	Call
	RawRequest, RawReply []byte
}

// InRequest returns the bytes, text or message at a path of fields, or nil if there is none.
func (e Encoded) InRequest(path ...Field) []byte { return find(e.Request, e.RawRequest, path) }

// InReply is InRequest for the reply.
func (e Encoded) InReply(path ...Field) []byte { return find(e.Reply, e.RawReply, path) }

// ResourceType is as for a Call.
func (e Encoded) ResourceType() string {
	if name := e.InRequest(TypeName); name != nil {
		return string(name)
	}
	return string(e.InRequest("target_type_name"))
}

// find takes the last of a repeated field.
func find(kind Message, encoded []byte, path []Field) []byte {
	descriptor := kind.m.Descriptor()
	for _, name := range path {
		field := descriptor.Fields().ByName(name)
		if field == nil {
			return nil
		}
		var found []byte
		err := eachField(encoded, func(number protowire.Number, content []byte) error {
			if number == field.Number() {
				found = content
			}
			return nil
		})
		if err != nil {
			return nil
		}
		descriptor, encoded = field.Message(), found
	}
	return encoded
}
