package diagnose

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/mend"
)

// mendsFor asks for mends as if the diagnosis were all that is wrong with its object.
func mendsFor(d Diagnosis) []mend.Mend {
	o := *d.Object()
	if o.Plan == nil || o.Plan.Prior.IsNull() || o.Plan.Planned.IsNull() || len(d.Changes) == 0 {
		return nil
	}
	if d.Cause.Kind != KindUnstablePlan {
		plan, attributes := *o.Plan, o.Plan.Prior.AsValueMap()
		for _, c := range d.Changes {
			attributes[c.argument()] = plan.Planned.GetAttr(c.argument())
		}
		plan.Planned = cty.ObjectVal(attributes)
		o.Plan = &plan
	}
	return mend.Suggest(&o, contract.Converge)
}

// withoutSecretKeys ends the path of each mend before a key that may be sensitive. In a value of any
// type, the schema does not tell the name of an attribute from a key that a secret has.
func withoutSecretKeys(d Diagnosis) []mend.Mend {
	o, mends := d.Object(), slices.Clone(d.Mends)
	for i := range mends {
		names, shape := strings.Split(mends[i].Path, "."), o.Schema.Shape()
		for j, name := range names {
			for shape.Type.IsCollectionType() {
				shape = shape.Index(0)
			}
			isKey := !shape.Type.IsObjectType() || !shape.Type.HasAttribute(name)
			isShown := o.Listing != nil && d.Rule == contract.Converge && o.MayShow(cty.GetAttrPath(names[0]))
			if isKey && j > 0 && !isShown && (d.Block == nil || d.Block.MayHideKey(name)) {
				mends[i].Path = strings.Join(names[:j], ".")
				break
			}
			shape = shape.Key(name)
		}
	}
	return slices.CompactFunc(mends, func(a, b mend.Mend) bool {
		return mend.Format([]mend.Mend{a}) == mend.Format([]mend.Mend{b})
	})
}
