package kube

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/asplanned/internal/provider/tree"
)

// Options are the arguments of the kubernetes block that the official provider
// lacks. The zero value holds the defaults.
type Options struct {
	// ObjectFields are the paths that `object` keeps besides the name. If it is nil, all is kept.
	ObjectFields []tree.Path
	StrictDrift  bool
	DryRuns      DryRunPolicy
}

// A DryRunPolicy says which servers get dry runs.
type DryRunPolicy int

// The policies, for a dry_run that is not set, true and false.
const (
	HonouredDryRuns DryRunPolicy = iota
	AllDryRuns
	NoDryRuns
)

// optionArguments are Options as Terraform gives them. They are read apart from
// the connection's settings, since they hold while those are still unknown.
type optionArguments struct {
	objectFields        types.List
	strictDrift, dryRun types.Bool
}

// splitBlock separates the options from the arguments of the connection.
func splitBlock(ctx context.Context, block types.Object) (optionArguments, types.Object) {
	values, attributeTypes := block.Attributes(), block.AttributeTypes(ctx)
	var arguments optionArguments
	arguments.objectFields, _ = values["object_fields"].(types.List)
	arguments.strictDrift, _ = values["strict_drift"].(types.Bool)
	arguments.dryRun, _ = values["dry_run"].(types.Bool)
	for _, name := range []string{"object_fields", "strict_drift", "dry_run"} {
		delete(values, name)
		delete(attributeTypes, name)
	}
	return arguments, types.ObjectValueMust(attributeTypes, values)
}

func (a optionArguments) parse(ctx context.Context) (Options, diag.Diagnostics) {
	options := Options{StrictDrift: a.strictDrift.ValueBool()}
	if a.dryRun.ValueBool() {
		options.DryRuns = AllDryRuns
	} else if !a.dryRun.IsNull() { // an unknown one may turn out to be false
		options.DryRuns = NoDryRuns
	}
	if a.objectFields.IsNull() {
		return options, nil
	}
	var diags diag.Diagnostics
	var entries []string
	at := path.Root(BlockName).AtName("object_fields")
	if a.objectFields.ElementsAs(ctx, &entries, false).HasError() {
		diags.AddAttributeError(at, "object_fields is unknown or holds a null",
			"It decides the shape of `object`, so each entry must be a path that is known at plan.")
		return options, diags
	}
	options.ObjectFields = []tree.Path{}
	for _, entry := range entries {
		switch parsed, err := tree.ParsePath(entry); {
		case err != nil:
			diags.AddAttributeError(at, "Invalid path",
				fmt.Sprintf(`%q is not a valid path: %s. Examples are spec.clusterIP and metadata.labels["example.com/tier"].`, entry, err))
		case parsed[0] == "status":
			diags.AddAttributeWarning(at, "object never holds status", fmt.Sprintf("The entry %q has no effect. Remove it.", entry))
		default:
			options.ObjectFields = append(options.ObjectFields, parsed)
		}
	}
	return options, diags
}
