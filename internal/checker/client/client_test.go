package client

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform.local/asplanned/internal/protocol"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// A name that a protocol lacks panics, so making each call proves them all.
func TestEveryCallWorksInBothProtocols(t *testing.T) {
	for _, c := range []struct {
		protocol           int
		binary             string
		resource, argument string
		value              cty.Value
	}{
		{5, clitest.Tool(t, tools.NullProvider), "null_resource", "triggers", cty.MapVal(map[string]cty.Value{"a": cty.StringVal("b")})},
		{6, must(cli.Build(t.Context(), "internal/testbed/cmd/terraform-provider-faulty", t.TempDir()))(t), "faulty_replaced", "zone", cty.StringVal("b")},
	} {
		ctx, home := t.Context(), t.TempDir()
		p := must(Start(ctx, Launch{
			Binary: c.binary, Dir: home, Env: ScrubbedEnvironment(home), SocketDir: os.TempDir(), Limit: time.Minute,
		}, nil))(t)
		defer p.Close()
		r := must(p.Catalog.Resource(c.resource))(t)
		values := r.Empty().AsValueMap()
		values[c.argument] = c.value
		config, null := cty.ObjectVal(values), cty.NullVal(r.Type)
		if err := errors.Join(p.Configure(ctx, p.Catalog.Provider.Empty()), p.Validate(ctx, r, config)); err != nil {
			t.Fatal(err)
		}
		planned := must(p.Plan(ctx, r, Object{Value: null}, config, config))(t)
		created := must(p.Apply(ctx, r, null, planned.Object, config, 0))(t)
		upgraded := must(p.Upgrade(ctx, r, r.Version, must(ctyjson.Marshal(created.Value, r.Type))(t)))(t)
		current := must(p.Read(ctx, r, Object{Value: upgraded}))(t)
		if p.protocol != c.protocol || planned.Value.IsWhollyKnown() || !current.Value.RawEquals(created.Value) {
			t.Errorf("protocol %d: planned %#v, created %#v, read %#v", p.protocol, planned.Value, created.Value, current.Value)
		}
		change := must(p.Plan(ctx, r, current, r.Empty(), r.Empty()))(t)
		if len(change.RequiresReplace) != 1 || !change.RequiresReplace[0].Equals(cty.GetAttrPath(c.argument)) {
			t.Errorf("protocol %d: the replacement is for %#v", p.protocol, change.RequiresReplace)
		}
		if call := p.emptyCall(protocol.Stop); p.invoke(ctx, call, call.Reply.Proto(), time.Minute, largestReply) != nil {
			t.Errorf("protocol %d: it does not stop", p.protocol)
		}
		// No provider here has an identity.
		for m, names := range map[protocol.Method][2]protocol.Field{protocol.Read: {"current_identity", "new_identity"}, protocol.Plan: {"prior_identity", "planned_identity"}, protocol.Apply: {"planned_identity", "new_identity"}} {
			call := p.emptyCall(m)
			call.Request.SetIdentity(names[0], []byte{1})
			call.Reply.SetIdentity(names[1], []byte{2})
		}
	}
}

func TestAReplyOfTheWrongTypeIsMalformed(t *testing.T) {
	for name, encoded := range map[string][]byte{"a string": {0xa1, 'x'}, "NaN": {0xcb, 0x7f, 0xf8, 0, 0, 0, 0, 0, 1}} {
		call := call{Call: protocol.NewCall(protocol.Plan, 6)}
		protocol.Set(call.Reply.Edit("planned_state"), "msgpack", encoded)
		if _, err := call.value("planned_state", cty.Number); !errors.As(err, new(*Malformed)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
