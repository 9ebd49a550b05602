package manifest

import (
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// TypeName is the resource's name, here and in hashicorp/kubernetes.
const TypeName = "kubernetes_manifest"

// The versions, names and types below are those of hashicorp/kubernetes 3.1.0.
// State can pass between the two providers only while they stay so.
const (
	schemaVersion   = 1
	identityVersion = 1
)

var stateType = sync.OnceValue(func() tftypes.Type { return resourceSchema().ValueType() })

func resourceSchema() *tfprotov6.Schema {
	stringMap := tftypes.Map{ElementType: tftypes.String}
	manifest := optional("manifest", tftypes.DynamicPseudoType,
		"The object, with `apiVersion`, `kind` and `metadata.name`. A null member is not set.")
	manifest.Optional, manifest.Required = false, true
	object := optional("object", tftypes.DynamicPseudoType,
		"The object as the server holds it, less `status`, the server's own metadata and a Secret's data. It cannot be set.")
	object.Computed = true
	waitFor := optional("wait_for", tftypes.Object{AttributeTypes: map[string]tftypes.Type{"fields": stringMap}},
		"Use `fields` in a `wait` block.")
	waitFor.Deprecated = true

	wait := block("wait", 1, "What to wait for after a create or an update. All that it names must hold.",
		optional("rollout", tftypes.Bool, "Wait for a Deployment, StatefulSet or DaemonSet to finish its rollout."),
		optional("fields", stringMap, "Paths, each with a regular expression that its value must match. `*` takes any value."))
	wait.Block.BlockTypes = []*tfprotov6.SchemaNestedBlock{
		block("condition", 0, "An entry that `status.conditions` must have.",
			optional("type", tftypes.String, "Its type, such as `Ready`."),
			optional("status", tftypes.String, "Its status. The default is `True`.")),
	}
	return &tfprotov6.Schema{Version: schemaVersion, Block: &tfprotov6.SchemaBlock{
		Description:     "One Kubernetes object, kept by server-side apply. It converges however the server rewrites the object.",
		DescriptionKind: tfprotov6.StringKindMarkdown,
		Attributes: []*tfprotov6.SchemaAttribute{
			manifest, object, waitFor,
			optional("computed_fields", tftypes.List{ElementType: tftypes.String},
				"Paths of the manifest that others may change, such as `spec.replicas`. The default is none."),
		},
		BlockTypes: []*tfprotov6.SchemaNestedBlock{
			block("field_manager", 1, "How to apply.",
				optional("name", tftypes.String, "The field manager. The default is `Terraform`."),
				optional("force_conflicts", tftypes.Bool, "Take fields over from other managers instead of failing.")),
			block("timeouts", 1, "Limits such as `90s`, waiting included. Each defaults to `10m`.",
				optional("create", tftypes.String, "The limit on a create."),
				optional("update", tftypes.String, "The limit on an update."),
				optional("delete", tftypes.String, "The limit on a delete.")),
			wait,
		},
	}}
}

func optional(name string, typ tftypes.Type, description string) *tfprotov6.SchemaAttribute {
	return &tfprotov6.SchemaAttribute{Name: name, Type: typ, Optional: true, Description: description, DescriptionKind: tfprotov6.StringKindMarkdown}
}

func block(name string, maxItems int64, description string, attributes ...*tfprotov6.SchemaAttribute) *tfprotov6.SchemaNestedBlock {
	return &tfprotov6.SchemaNestedBlock{
		TypeName: name, Nesting: tfprotov6.SchemaNestedBlockNestingModeList, MaxItems: maxItems,
		Block: &tfprotov6.SchemaBlock{Attributes: attributes, Description: description, DescriptionKind: tfprotov6.StringKindMarkdown},
	}
}

func identitySchema() *tfprotov6.ResourceIdentitySchema {
	return &tfprotov6.ResourceIdentitySchema{Version: identityVersion, IdentityAttributes: []*tfprotov6.ResourceIdentitySchemaAttribute{
		{Name: "api_version", Type: tftypes.String, RequiredForImport: true, Description: "The manifest's apiVersion."},
		{Name: "kind", Type: tftypes.String, RequiredForImport: true, Description: "The manifest's kind."},
		{Name: "name", Type: tftypes.String, RequiredForImport: true, Description: "The object's name."},
		{Name: "namespace", Type: tftypes.String, OptionalForImport: true, Description: "Its namespace, if it has one."},
	}}
}
