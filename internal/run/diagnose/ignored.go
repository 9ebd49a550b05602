package diagnose

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/files/tfconfig"
	"terraform.local/asplanned/internal/wire/schema"
)

// ignoredChanges holds, by resource type, what the ignore_changes of any resource
// covers. A call does not say which resource it is about, so one resource's list
// counts for all of its type, and a nested path for its whole top-level attribute.
// That can hide a fault, but never invents one.
type ignoredChanges map[string]ignoredAttributes

type ignoredAttributes struct {
	all   bool
	names []string
}

func (i ignoredAttributes) none() bool { return !i.all && len(i.names) == 0 }

// apply returns value with the prior state's ignored arguments.
func (i ignoredAttributes) apply(object *schema.Object, prior, value cty.Value) cty.Value {
	if i.none() || prior.IsNull() || value.IsNull() {
		return value
	}
	values := value.AsValueMap()
	for _, field := range object.Fields {
		if field.Configurable() && (i.all || slices.Contains(i.names, field.Name)) {
			values[field.Name] = prior.GetAttr(field.Name)
		}
	}
	return cty.ObjectVal(values)
}

// findIgnoredChanges reads the root module and all that `init` has installed for
// it. The CLI has accepted these files, so what cannot be read is passed over.
func findIgnoredChanges(rootModule, dataDir string) ignoredChanges {
	found := ignoredChanges{}
	for _, dir := range moduleFolders(rootModule, dataDir) {
		files, _ := tfconfig.Load(dir)
		for _, file := range files {
			found.addFile(file.Body)
		}
	}
	return found
}

func moduleFolders(rootModule, dataDir string) []string {
	folders := []string{rootModule}
	for _, module := range tfconfig.InstalledModules(dataDir) {
		folders = append(folders, module.Folder(rootModule))
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

var (
	resourceBlocks  = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "resource", LabelNames: []string{"type", "name"}}}}
	lifecycleBlocks = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "lifecycle"}}}
	ignoreArgument  = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "ignore_changes"}}}
)

func (c ignoredChanges) addFile(body hcl.Body) {
	file, _, _ := body.PartialContent(resourceBlocks)
	for _, resource := range file.Blocks {
		content, _, _ := resource.Body.PartialContent(lifecycleBlocks)
		for _, lifecycle := range content.Blocks {
			arguments, _, _ := lifecycle.Body.PartialContent(ignoreArgument)
			if list, ok := arguments.Attributes["ignore_changes"]; ok {
				c[resource.Labels[0]] = c[resource.Labels[0]].with(list.Expr)
			}
		}
	}
}

// with takes anything but a list of paths for `all`, the old quoted paths too.
func (i ignoredAttributes) with(list hcl.Expression) ignoredAttributes {
	items, diags := hcl.ExprList(list)
	i.all = i.all || diags.HasErrors()
	for _, item := range items {
		if path, diags := hcl.AbsTraversalForExpr(item); diags.HasErrors() {
			i.all = true
		} else {
			i.names = append(i.names, path.RootName())
		}
	}
	return i
}
