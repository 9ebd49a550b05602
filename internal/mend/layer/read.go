package layer

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/wire/protocol"
)

// importStubs keeps the stubs of an import until they are read. The user did not write
// their nulls, so that read is not mended.
func (r *resource) importStubs(ctx context.Context, call protocol.Call) error {
	return r.afterwards(ctx, call, func() error {
		for _, imported := range call.Reply.Children(protocol.ImportedResources) {
			if imported.Get(protocol.TypeName).String() != r.name {
				continue
			}
			stub, err := imported.Value(protocol.State, r.object.Type)
			if err != nil {
				return err
			}
			r.stubs.Read(r.name, contract.ReadCall{Schema: r.object, Prior: cty.NullVal(r.object.Type), Result: stub})
		}
		return nil
	})
}

func (r *resource) read(ctx context.Context, call protocol.Call) error {
	return r.afterwards(ctx, call, func() error {
		prior, err := call.Request.Value(protocol.CurrentState, r.object.Type)
		if err != nil {
			return err
		}
		read := contract.ReadCall{Schema: r.object, Prior: prior, Result: prior}
		isImport := r.stubs.TakeRefresh(r.name, r.object, prior) != nil
		var outcome mend.Outcome
		if !sameBytes(call, protocol.CurrentState, protocol.NewState) {
			if read.Result, err = call.Reply.Value(protocol.NewState, r.object.Type); err != nil {
				return err
			}
			if !isImport {
				read.Result, outcome = r.set.Read(read)
			}
		}
		r.objects.Read(r.name, read)
		return r.replaceState(call, read.Result, outcome)
	})
}
