package manifest_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"

	"terraform.local/asplanned/internal/provider"
	"terraform.local/asplanned/internal/provider/manifest"
	"terraform.local/asplanned/internal/testbed/cluster"
)

// A driver plays Terraform's part for one provider configuration, in this
// process and through the protocol. It costs a small part of a CLI's command.
type driver struct {
	t         testing.TB
	server    tfprotov6.ProviderServer
	stateType cty.Type
}

// A snapshot is one resource instance. The zero value is one that does not exist.
type snapshot struct {
	state   *tfprotov6.DynamicValue
	private []byte
}

// A proposal is a plan, with the refreshed instance that it starts from.
type proposal struct {
	prior         snapshot
	config        cty.Value
	before, after cty.Value
	response      *tfprotov6.PlanResourceChangeResponse
	messages      messages
}

func (p proposal) isEmpty() bool { return p.before.RawEquals(p.after) }

type messages []*tfprotov6.Diagnostic

func (m messages) String() string {
	var text strings.Builder
	for _, d := range m {
		severity := "Warning"
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			severity = "Error"
		}
		fmt.Fprintf(&text, "%s: %s\n%s\n", severity, d.Summary, d.Detail)
	}
	return text.String()
}

// failure returns the summary of the first error, or "".
func (m messages) failure() string {
	for _, d := range m {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			return d.Summary
		}
	}
	return ""
}

// newDriver configures a provider for the API server at url. options are further
// arguments of the kubernetes block.
func newDriver(t testing.TB, url string, options cluster.Object) *driver {
	d := &driver{t: t, server: provider.NewServer(time.Now)}
	schemas, err := d.server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	must(t, err)
	d.stateType = typeOf(t, schemas.ResourceSchemas[manifest.TypeName])
	block := cluster.Object{"host": url, "token": cluster.AdminToken, "cluster_ca_certificate": shared.Certificate}
	for name, value := range options {
		block[name] = value
	}
	config := &tfprotov6.DynamicValue{JSON: []byte(jsonOf(t, cluster.Object{"kubernetes": block}))}
	configured, err := d.server.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{Config: config})
	must(t, err)
	if len(configured.Diagnostics) > 0 {
		t.Fatal(messages(configured.Diagnostics))
	}
	return d
}

func typeOf(t testing.TB, schema *tfprotov6.Schema) cty.Type {
	typ, err := ctyjson.UnmarshalType([]byte(jsonOf(t, schema.ValueType())))
	must(t, err)
	return typ
}

// config returns a resource's configuration. arguments are those beside the manifest.
func (d *driver) config(object, arguments cluster.Object) cty.Value {
	text := []byte(jsonOf(d.t, object))
	typ, err := ctyjson.ImpliedType(text)
	must(d.t, err)
	all := cluster.Object{"manifest": cluster.Object{"type": typ, "value": json.RawMessage(text)}, "field_manager": []any{}, "timeouts": []any{}, "wait": []any{}}
	for name, value := range arguments {
		all[name] = value
	}
	config, err := ctyjson.Unmarshal([]byte(jsonOf(d.t, all)), d.stateType)
	must(d.t, err)
	return config
}

func (d *driver) encode(value cty.Value) *tfprotov6.DynamicValue {
	encoded, err := ctymsgpack.Marshal(value, d.stateType)
	must(d.t, err)
	return &tfprotov6.DynamicValue{MsgPack: encoded}
}

func (d *driver) decode(value *tfprotov6.DynamicValue) cty.Value {
	if value == nil {
		return cty.NullVal(d.stateType)
	}
	decoded, err := ctymsgpack.Unmarshal(value.MsgPack, d.stateType)
	must(d.t, err)
	return decoded
}

func withAttribute(object cty.Value, name string, value cty.Value) cty.Value {
	attributes := object.AsValueMap()
	attributes[name] = value
	return cty.ObjectVal(attributes)
}

func (d *driver) refresh(prior snapshot) (snapshot, messages) {
	if prior.state == nil {
		return prior, nil
	}
	read, err := d.server.ReadResource(d.t.Context(), &tfprotov6.ReadResourceRequest{
		TypeName: manifest.TypeName, CurrentState: prior.state, Private: prior.private,
	})
	must(d.t, err)
	if d.decode(read.NewState).IsNull() {
		return snapshot{}, read.Diagnostics
	}
	return snapshot{read.NewState, read.Private}, read.Diagnostics
}

// plan refreshes and plans. A null configuration plans a destroy.
func (d *driver) plan(prior snapshot, config cty.Value) proposal {
	p := proposal{config: config}
	p.prior, p.messages = d.refresh(prior)
	p.before = d.decode(p.prior.state)
	proposed := config
	if !p.before.IsNull() && !config.IsNull() {
		proposed = withAttribute(config, "object", p.before.GetAttr("object"))
	}
	var err error
	if !config.IsNull() {
		request := &tfprotov6.ValidateResourceConfigRequest{TypeName: manifest.TypeName, Config: d.encode(config)}
		_, err = d.server.ValidateResourceConfig(d.t.Context(), request)
		must(d.t, err)
	}
	p.response, err = d.server.PlanResourceChange(d.t.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: manifest.TypeName, PriorState: d.encode(p.before), PriorPrivate: p.prior.private, Config: d.encode(config), ProposedNewState: d.encode(proposed),
	})
	must(d.t, err)
	p.after, p.messages = d.decode(p.response.PlannedState), append(p.messages, p.response.Diagnostics...)
	return p
}

// apply carries out a plan, and requires of the result what Terraform does.
func (d *driver) apply(p proposal) (snapshot, messages) {
	applied, err := d.server.ApplyResourceChange(d.t.Context(), &tfprotov6.ApplyResourceChangeRequest{
		TypeName: manifest.TypeName, PriorState: d.encode(p.before), PlannedState: p.response.PlannedState, PlannedPrivate: p.response.PlannedPrivate,
		Config: d.encode(p.config),
	})
	must(d.t, err)
	result, said := d.decode(applied.NewState), messages(applied.Diagnostics)
	switch {
	case result.IsNull() && said.failure() != "":
		return p.prior, said
	case result.IsNull():
		return snapshot{}, said
	case said.failure() == "" && (!result.IsWhollyKnown() || !keepsPlan(p.after, result)):
		d.t.Errorf("planned %#v\napplied %#v", p.after, result)
	}
	return snapshot{applied.NewState, applied.Private}, said
}

func keepsPlan(planned, actual cty.Value) bool {
	switch {
	case !planned.IsKnown():
		return actual.Type().TestConformance(planned.Type()) == nil
	case planned.IsWhollyKnown():
		return planned.RawEquals(actual)
	case actual.IsNull() || actual.Type().TestConformance(planned.Type()) != nil || actual.LengthInt() != planned.LengthInt():
		return false
	}
	for a, b := planned.ElementIterator(), actual.ElementIterator(); a.Next() && b.Next(); {
		plannedKey, plannedPart := a.Element()
		actualKey, actualPart := b.Element()
		if !plannedKey.RawEquals(actualKey) || !keepsPlan(plannedPart, actualPart) {
			return false
		}
	}
	return true
}

func (d *driver) importByID(id string) snapshot {
	imported, err := d.server.ImportResourceState(d.t.Context(), &tfprotov6.ImportResourceStateRequest{TypeName: manifest.TypeName, ID: id})
	must(d.t, err)
	if len(imported.ImportedResources) != 1 {
		d.t.Fatal(messages(imported.Diagnostics))
	}
	return snapshot{imported.ImportedResources[0].State, imported.ImportedResources[0].Private}
}

// unknown stands in plain JSON for a value that is known after apply.
const unknown = "(known after apply)"

// plain returns a Terraform value as JSON.
func plain(value cty.Value) any {
	switch typ := value.Type(); {
	case !value.IsKnown():
		return unknown
	case value.IsNull():
		return nil
	case typ == cty.String:
		return value.AsString()
	case typ == cty.Bool:
		return value.True()
	case typ == cty.Number:
		return json.Number(value.AsBigFloat().Text('f', -1))
	case typ.IsObjectType(), typ.IsMapType():
		object := cluster.Object{}
		for name, member := range value.AsValueMap() {
			object[name] = plain(member)
		}
		return object
	}
	items := []any{}
	for _, item := range value.AsValueSlice() {
		items = append(items, plain(item))
	}
	return items
}
