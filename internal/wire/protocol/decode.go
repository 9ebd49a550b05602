package protocol

import (
	"errors"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

// Answered reports whether the reply holds a result: no error, and no deferral.
func (c Call) Answered() bool { return len(c.Reply.Errors()) == 0 && !c.Reply.Has("deferred") }

// DecodePlan decodes a call of Plan.
func (c Call) DecodePlan(object *schema.Object) (contract.PlanCall, error) {
	d := decoder{t: object.Type}
	decoded := contract.PlanCall{
		Schema:          object,
		Prior:           d.value(c.Request, PriorState),
		Config:          d.value(c.Request, Config),
		Planned:         d.value(c.Reply, PlannedState),
		RequiresReplace: c.Reply.Paths(RequiresReplace),
		Legacy:          c.Reply.Get(LegacyTypeSystem).Bool(),
	}
	return decoded, d.err
}

// DecodeApply decodes a call of Apply.
func (c Call) DecodeApply(object *schema.Object) (contract.ApplyCall, error) {
	d := decoder{t: object.Type}
	decoded := contract.ApplyCall{
		Schema:  object,
		Prior:   d.value(c.Request, PriorState),
		Config:  d.value(c.Request, Config),
		Planned: d.value(c.Request, PlannedState),
		Result:  d.value(c.Reply, NewState),
		Legacy:  c.Reply.Get(LegacyTypeSystem).Bool(),
		Failed:  len(c.Reply.Errors()) > 0,
	}
	return decoded, d.err
}

// DecodeRead decodes a call of Read.
func (c Call) DecodeRead(object *schema.Object) (contract.ReadCall, error) {
	d := decoder{t: object.Type}
	decoded := contract.ReadCall{Schema: object, Prior: d.value(c.Request, CurrentState), Result: d.value(c.Reply, NewState)}
	return decoded, d.err
}

// A decoder reads several values of one type, and collects the errors.
type decoder struct {
	t   cty.Type
	err error
}

func (d *decoder) value(m Message, name Field) cty.Value {
	value, err := m.Value(name, d.t)
	d.err = errors.Join(d.err, err)
	return value
}

// ReadAfter returns a call of Read for the object that a call of Apply left behind,
// with state as its value.
func ReadAfter(apply Call, state cty.Value, t cty.Type) (Call, error) {
	read := NewCall(Read, apply.Version)
	read.Request.Copy(TypeName, apply.Request, TypeName)
	read.Request.Copy(ProviderMeta, apply.Request, ProviderMeta)
	read.Request.Copy(Private, apply.Reply, Private)
	read.Request.Copy(CurrentIdentity, apply.Reply, NewIdentity)
	return read, read.Request.SetValue(CurrentState, state, t)
}
