package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/tracer"
	"terraform.local/asplanned/internal/values"
)

// An EditAction is what an edit does to the configuration's text.
type EditAction int

// The actions.
const (
	// Rewrite puts Value in place of the expression at Range or, if there is one, the expression in Reference.
	Rewrite EditAction = iota
	// AddArgument sets the last step of Path to Value, in the block whose header is at Range.
	AddArgument
	// IgnoreChanges adds Path to the ignore_changes of the resource whose header is at Range.
	IgnoreChanges
	// ReplaceTriggeredBy adds Reference to the replace_triggered_by of the resource whose header is at Range.
	ReplaceTriggeredBy
)

// An Edit is a change of the user's own code that should cure a fault. There is none for a
// downloaded module, and none with a value that the CLI's plan would hide.
type Edit struct {
	Action EditAction
	// Block is the resource that the edit is for. A literal may stand elsewhere, as in a variable's default.
	Block *tracer.Block
	Path  cty.Path
	// Range names a file relative to the root module's folder.
	Range     hcl.Range
	Value     cty.Value
	Reference string
	// AlsoReaches lists the blocks and outputs that the edit would change too, though they are not at fault.
	AlsoReaches []string
}

// editsFor returns the edits for one object of a diagnosis.
func editsFor(d Diagnosis, g *graph) (edits []Edit) {
	o, block := d.Object(), g.blocks[d.Object()]
	if block == nil || !g.config.HasText {
		return nil
	}
	switch {
	case d.Cause == TakenAlong:
		return triggerEdit(block, g.blocks[d.Rivals[0]], "")
	case d.Cause == LateReplacement:
		return lateReplacementEdit(d, g)
	case d.Rule != contract.Converge || o.Listing == nil || d.MayBeEdit && d.Cause != Respelt && d.Cause != ServerAdds:
		return nil
	}
	for _, c := range d.Changes {
		edit, ok := Edit{}, false
		switch d.Cause {
		case Respelt, OtherValue:
			edit, ok = rewriteEdit(o, block, c, g)
		case ServerAdds:
			if edit, ok = additionEdit(o, block, c); !ok {
				edit, ok = rewriteEdit(o, block, c, g)
			}
		case NewEveryTime:
			edit, ok = planTimeEdit(o, block, c, *d.Origin, g)
		case InlineAndStandalone:
			edit, ok = ignoreEdit(o, block, c)
		}
		if ok {
			edits = append(edits, edit)
		}
	}
	return edits
}

func rewriteEdit(o *timeline.Object, block *tracer.Block, c Change, g *graph) (Edit, bool) {
	edit := Edit{Action: Rewrite, Block: block, Path: c.Path, Value: c.Before}
	if !o.MayShow(c.Path) || !c.Before.IsWhollyKnown() || c.Before.IsNull() {
		return edit, false
	}
	path := textPath(o, c.Path)
	if literal, ok := block.LiteralAt(path, c.After); ok {
		edit.Range, edit.AlsoReaches = literal.Range, alsoReached(o, block, c, literal, g)
		return edit, !literal.Module.Downloaded
	}
	// A list or a map that is written out in full can be written anew.
	setting := block.Setting(path)
	if setting.Attribute == nil || len(setting.Attribute.Expr.Variables()) > 0 || block.Module.Downloaded {
		return edit, false
	}
	written, diags := setting.Attribute.Expr.Value(nil)
	edit.Path, edit.Range = c.Path[:setting.Steps], setting.Attribute.Expr.Range()
	edit.Value = values.At(o.Plan.Prior, edit.Path)
	return edit, !diags.HasErrors() && values.IsContainer(written) && isPlainCollection(edit.Value) &&
		o.MayShow(edit.Path)
}

// alsoReached lists what else an edit of a change's origin would reach.
func alsoReached(o *timeline.Object, block *tracer.Block, c Change, origin tracer.Origin, g *graph) (others []string) {
	for _, use := range g.config.UsesAt(origin.Range) {
		// A for_each only passes the value on, unless it makes a key from it.
		passesOn := use.Argument == "for_each" && use.Block.Module == block.Module &&
			!strings.Contains(o.Address(), values.Text(c.After))
		if !passesOn && (use.Block != block || use.Argument != c.argument()) {
			others = append(others, use.Address)
		}
	}
	return distinct(others)
}

// planTimeEdit lets the plan know a value that only a date or a comparison of the time goes into. Any other
// value that is made from timestamp() would still be new in every plan.
func planTimeEdit(o *timeline.Object, block *tracer.Block, c Change, call tracer.Origin, g *graph) (Edit, bool) {
	edit := Edit{
		Action: Rewrite, Block: block, Path: c.Path, Range: call.Range, Reference: "plantimestamp()",
		Value: cty.NullVal(cty.String), AlsoReaches: alsoReached(o, block, c, call, g),
	}
	needsSeconds := func(use tracer.Use) bool { return !use.Origin.Coarse }
	return edit, call.Name == "timestamp" && call.Coarse && !call.Module.Downloaded &&
		!slices.ContainsFunc(g.config.UsesAt(call.Range), needsSeconds)
}

func isPlainCollection(v cty.Value) bool {
	return v.IsWhollyKnown() && !v.IsNull() && v.Type().IsCollectionType() && v.Type().ElementType().IsPrimitiveType()
}

func additionEdit(o *timeline.Object, block *tracer.Block, c Change) (Edit, bool) {
	path := c.Path
	if shape := o.Schema.Shape().At(path); !shape.IsField() {
		path = path[:len(path)-1] // a key or an element of a collection that is not set
	}
	shape, setting, held := o.Schema.Shape().At(path), block.Setting(textPath(o, path)), values.At(o.Plan.Prior, path)
	ok := shape.IsField() && !shape.IsBlock() && setting.IsUnset(path) && setting.Steps == len(path)-1 &&
		!block.Module.Downloaded && o.MayShow(path) && (isPlainCollection(held) || held.Type().IsPrimitiveType())
	return Edit{Action: AddArgument, Block: block, Path: path, Range: setting.Range(), Value: held}, ok
}

// ignoreEdit leaves an attribute to the other resource, if this one does not set it at all.
func ignoreEdit(o *timeline.Object, block *tracer.Block, c Change) (Edit, bool) {
	if len(c.Path) == 0 {
		return Edit{}, false
	}
	path := outsideSets(c.Path, o.Plan.Prior, o.Plan.Planned)
	for len(path) > 1 && !o.Schema.Shape().At(path).IsField() {
		path = path[:len(path)-1]
	}
	ok := block.Setting(textPath(o, path)).IsUnset(path) && !block.Module.Downloaded && values.IsBlank(c.After)
	return Edit{Action: IgnoreChanges, Block: block, Path: path, Range: block.Range()}, ok
}

// triggerEdit replaces a resource whenever another, or one of its attributes, changes.
func triggerEdit(block, trigger *tracer.Block, attribute string) []Edit {
	if trigger == nil || trigger.Module != block.Module || trigger.IsData || trigger.IsRepeated() ||
		block.Module.Downloaded {
		return nil
	}
	reference := strings.TrimPrefix(trigger.Address, block.Module.Address+".")
	if attribute == "" {
		attribute = "id" // the resource as a whole would count at every update
	}
	return []Edit{{Action: ReplaceTriggeredBy, Block: block, Range: block.Range(),
		Reference: reference + "." + attribute}}
}

func lateReplacementEdit(d Diagnosis, g *graph) []Edit {
	o := d.Object()
	for _, c := range d.Changes {
		for _, origin := range g.origins(o, c.Path) {
			if origin.NamesAttribute() && (o.Listing == nil || g.referred(o, origin, isUnknown) != nil ||
				g.instances[origin.Block] == nil) {
				return triggerEdit(g.blocks[o], origin.Block, values.Text(origin.Keys[0]))
			}
		}
	}
	return nil
}

// agreeing drops repeated edits, and those of a place for which instances want different values.
func agreeing(edits []Edit) []Edit {
	placeOf := func(e Edit) string {
		if e.Action == Rewrite {
			return e.Range.String()
		}
		return fmt.Sprintf("%s %d %s %#v", e.Range, e.Action, e.Reference, e.Path)
	}
	first, isDisputed := map[string]Edit{}, map[string]bool{}
	var kept []Edit
	atFault := map[string]bool{}
	for _, e := range edits {
		place := placeOf(e)
		atFault[e.Block.Address] = true
		if earlier, seen := first[place]; !seen {
			first[place], kept = e, append(kept, e)
		} else if e.Action <= AddArgument && !e.Value.RawEquals(earlier.Value) {
			isDisputed[place] = true
		}
	}
	for i := range kept {
		own := kept[i].Block.Address
		kept[i].AlsoReaches = slices.DeleteFunc(kept[i].AlsoReaches, func(address string) bool {
			return atFault[address] && address != own
		})
	}
	return slices.DeleteFunc(kept, func(e Edit) bool { return isDisputed[placeOf(e)] })
}
