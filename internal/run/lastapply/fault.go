package lastapply

import (
	"slices"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/files/planjson"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/timeline"
)

// A Fault is a diagnosis that no later plan would give again, without its values.
type Fault struct {
	Type  string        `json:"type"`
	Kind  diagnose.Kind `json:"kind"`
	Title string        `json:"title"`
	// Remedy is what a user can do if nothing below cures it. It may be empty.
	Remedy string `json:"remedy,omitempty"`
	// Paths are those at fault, as diagnose.PublicPath gives them.
	Paths   []string `json:"paths,omitempty"`
	Certain bool     `json:"certain"`

	// Blocks holds the addresses of the resource blocks at fault, as far as they are known. Objects has a digest for
	// each object at fault whose block is not, and Tainted one for the state of each that the fault has tainted.
	Blocks  []string `json:"blocks,omitempty"`
	Objects []string `json:"objects,omitempty"`
	Tainted []string `json:"tainted,omitempty"`

	// Triggers are edits that cure it. Mends holds the text of mends that were tested on the failing call, and
	// Route is set if a route for the type is better than those.
	Triggers []Trigger `json:"triggers,omitempty"`
	Mends    string    `json:"mends,omitempty"`
	Route    bool      `json:"route,omitempty"`
}

// A Trigger is a reference for the replace_triggered_by of a resource block.
type Trigger struct {
	Block     string `json:"block"`
	Reference string `json:"reference"`
}

// OfPlan returns the faults that a plan's own calls have shown. They are not stored.
func OfPlan(diagnoses []diagnose.Diagnosis) []Fault {
	var found Findings
	found.addFaults(diagnoses)
	return found.Faults
}

func (f *Findings) addFaults(diagnoses []diagnose.Diagnosis) {
	for _, d := range diagnoses {
		if !d.Harmless && (d.Rule != contract.Converge || d.IsWarning() || d.Cause == diagnose.TakenAlong) {
			f.Faults = append(f.Faults, f.faultOf(d))
		}
	}
}

func (f *Findings) faultOf(d diagnose.Diagnosis) Fault {
	fault := Fault{
		Type: d.Object().Type, Kind: d.Cause.Kind, Title: d.Cause.Title, Remedy: d.Cause.Remedy, Certain: d.Certain,
		Mends: mend.Format(d.Mends), Route: d.Route,
	}
	for _, c := range d.Changes {
		fault.Paths = append(fault.Paths, diagnose.PublicPath(d.Object(), c.Path))
	}
	for _, part := range d.Parts {
		o := part.Object()
		switch state := storedState(o); {
		case o.Address() != "":
			fault.Blocks = append(fault.Blocks, planjson.BlockAddress(o.Address()))
		case part.Block != nil:
			fault.Blocks = append(fault.Blocks, part.Block.Address)
		case !state.IsNull():
			fault.Objects = append(fault.Objects, f.key.digest(o.Type, identityOf(state)))
		}
		if part.Aftermath == diagnose.Tainted {
			fault.Tainted = append(fault.Tainted, f.key.digest(o.Type, contentOf(storedState(o))))
		}
	}
	for _, edit := range d.Edits {
		if edit.Action == diagnose.ReplaceTriggeredBy {
			fault.Triggers = append(fault.Triggers, Trigger{edit.Block.Address, edit.Reference})
		}
	}
	fault.Paths, fault.Blocks = sorted(fault.Paths), sorted(fault.Blocks)
	fault.Objects, fault.Tainted = sorted(fault.Objects), sorted(fault.Tainted)
	return fault
}

// IsAt reports whether an object of a plan is one at fault, or an instance of a block at fault.
func (f Findings) IsAt(fault Fault, o *timeline.Object) bool {
	return o.Type == fault.Type && (slices.Contains(fault.Blocks, planjson.BlockAddress(o.Address())) ||
		len(fault.Objects) > 0 && has(fault.Objects, f.key.digest(o.Type, identityOf(storedState(o)))))
}

// HasTainted reports whether an object of a plan is tainted, and is stored just as the fault has left it.
func (f Findings) HasTainted(fault Fault, o *timeline.Object) bool {
	return o.Type == fault.Type && o.Listing.Reason == "replace_because_tainted" && !o.Listing.Deposed &&
		has(fault.Tainted, f.key.digest(o.Type, contentOf(storedState(o))))
}

// ForgetTaint is for an object that has been untainted. Any later taint of it is not the fault's.
func (f *Findings) ForgetTaint(o *timeline.Object) {
	digest := f.key.digest(o.Type, contentOf(storedState(o)))
	for _, fault := range f.Faults {
		if i := slices.Index(fault.Tainted, digest); i >= 0 {
			fault.Tainted[i] = "" // this matches no object, and still says that the fault taints
			slices.Sort(fault.Tainted)
		}
	}
}
