package mock

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// CallsVariable names a file to which the plugin appends a line for each call that it has answered: the method and the type.
const CallsVariable = "MOCK_CALLS"

// ModalTypes is the number of the types mock_modal0, mock_modal1 and so on, which only the plugin has.
// They are healthy, until their argument `mode` lists some of these faults of the refresh:
//
//	upper    returns text, tags and dynamic in upper case
//	reverse  returns items and the rule blocks in reverse
//	crash    ends the process
//	lag      does not find an object for `lag` seconds after it was written, which needs a store
//
// An apply takes `sleep` seconds.
const ModalTypes = 13

func addModalTypes() {
	modal := object(
		optional("mode", cty.String), optional("text", cty.String), optional("tags", cty.Map(cty.String)),
		optional("dynamic", cty.DynamicPseudoType), optional("items", cty.List(cty.String)),
		optional("sleep", cty.Number), optional("lag", cty.Number),
		block("rule", schema.List, requiredName(), computed("serial", cty.String)))
	for i := range ModalTypes {
		resources[fmt.Sprint("mock_modal", i)] = resource{schema: modal, server: func(object cty.Value) cty.Value { return object }}
	}
}

// handleAsPlugin is Handle with the modes, and with the log of calls.
func (p *Provider) handleAsPlugin(ctx context.Context, call protocol.Call) error {
	err := p.Handle(ctx, call)
	if err == nil && call.Method == protocol.Read && strings.HasPrefix(call.ResourceType(), "mock_modal") {
		t := Schema(call.ResourceType()).Type
		err = call.Reply.SetValue("new_state", p.readInMode(must(call.Reply.Value("new_state", t))), t)
	}
	if name := os.Getenv(CallsVariable); name != "" {
		log := must(os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
		defer log.Close()
		fmt.Fprintln(log, call.Method, call.ResourceType())
	}
	return err
}

func (p *Provider) readInMode(object cty.Value) cty.Value {
	for mode := range strings.SplitSeq(values.Text(values.Attribute(object, "mode")), ",") {
		switch mode {
		case "upper":
			for _, name := range []string{"text", "tags", "dynamic"} {
				object = with(object, name, inUpperCase(object.GetAttr(name)))
			}
		case "reverse":
			for _, name := range []string{"items", "rule"} {
				if list := object.GetAttr(name); isSet(list) {
					elements := list.AsValueSlice()
					slices.Reverse(elements)
					object = with(object, name, values.SequenceLike(list, elements))
				}
			}
		case "crash":
			panic("the mock was told to crash")
		case "lag":
			seconds, _ := object.GetAttr("lag").AsBigFloat().Float64()
			if time.Since(must(os.Stat(p.store.(folder).file(idOf(object)))).ModTime()).Seconds() < seconds {
				return cty.NullVal(object.Type())
			}
		}
	}
	return object
}

func inUpperCase(value cty.Value) cty.Value {
	return must(cty.Transform(value, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if isSet(part) && part.Type() == cty.String {
			return cty.StringVal(strings.ToUpper(part.AsString())), nil
		}
		return part, nil
	}))
}
