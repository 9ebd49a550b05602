package client

import (
	"errors"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/wire/protocol"
)

func TestAReplyOfTheWrongTypeIsMalformed(t *testing.T) {
	for name, encoded := range map[string][]byte{"a string": {0xa1, 'x'}, "NaN": {0xcb, 0x7f, 0xf8, 0, 0, 0, 0, 0, 1}} {
		call := call{Call: protocol.NewCall(protocol.Plan, 6)}
		protocol.Set(call.Reply.Edit("planned_state"), "msgpack", encoded)
		if _, err := call.value("planned_state", cty.Number); !errors.As(err, new(*Malformed)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
