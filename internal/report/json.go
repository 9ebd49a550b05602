package report

import (
	"encoding/json"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/tracer"
	"terraform.local/asplanned/internal/values"
)

// Version is the version of the report's JSON format.
const Version = 1

// A Document is the report as JSON. Later releases may add fields, and keep these.
type Document struct {
	Version    int         `json:"version"`
	Diagnoses  []Diagnosis `json:"diagnoses"`
	NotChecked []string    `json:"not_checked"`
	// Intended holds the changes of a plan that are no fault, such as new resources.
	Intended []Intended `json:"intended,omitempty"`
}

// Intended is the changes that the configuration or the command asks for in one way.
type Intended struct {
	Reason    string   `json:"reason"`
	Addresses []string `json:"addresses"`
	Follows   []string `json:"follows"`
	Dir       string   `json:"dir,omitempty"`
}

// A Diagnosis is a fault at one attribute. A fault at several gives one for each,
// with the same suggestion.
type Diagnosis struct {
	Provider        string        `json:"provider"`
	ProviderVersion string        `json:"provider_version"`
	Resource        string        `json:"resource"`
	Rule            contract.Rule `json:"rule"`
	// Path is empty if the fault is in the object as a whole.
	Path  string `json:"path"`
	Cause string `json:"cause"`
	// Suggestion is the text for the settings file, or nil.
	Suggestion *string `json:"suggestion"`
	// Tolerated is set if the CLI lets it pass, so that it harms only dependents.
	Tolerated bool `json:"tolerated"`

	Kind      diagnose.Kind `json:"kind"`
	Addresses []string      `json:"addresses"`
	CausedBy  []string      `json:"caused_by"`
	Follows   []string      `json:"follows"`
	Certain   bool          `json:"certain"`
	// Noise is set if it certainly makes changes that nobody has asked for.
	Noise bool `json:"noise"`
	// Location is the file and line where the cause starts, if that is known.
	Location string `json:"location,omitempty"`
	// Dir is the root module, where a tool has run several.
	Dir string `json:"dir,omitempty"`
}

// JSON returns the report for programs. It holds no value and no key of a map.
func (r Report) JSON() ([]byte, error) {
	document := Document{Version: Version, Diagnoses: []Diagnosis{}, NotChecked: append([]string{}, r.NotChecked...)}
	for i, m := range r.Modules {
		for _, d := range m.Diagnoses {
			document.add(entry{Diagnosis: d, module: &r.Modules[i]})
		}
	}
	encoded, err := json.MarshalIndent(document, "", "  ")
	return append(encoded, '\n'), err
}

func (document *Document) add(e entry) {
	safe := func(addresses []string) []string {
		shown := make([]string, len(addresses))
		for i, address := range addresses {
			shown[i] = e.module.safe(address)
		}
		return shown
	}
	if e.Cause.Kind == diagnose.KindIntended {
		document.Intended = append(document.Intended,
			Intended{e.Cause.Title, safe(e.Addresses()), safe(e.Follows), e.module.Dir})
		return
	}
	o := e.Object()
	d := Diagnosis{
		Provider: o.Provider.Name(), ProviderVersion: o.Provider.Version, Resource: o.Type, Rule: e.Rule,
		Cause: explanation(e.Diagnosis), Tolerated: e.Tolerated, Kind: e.Cause.Kind, Certain: e.Certain,
		Addresses: safe(e.Addresses()), CausedBy: safe(e.CausedBy), Follows: safe(e.Follows),
		Noise: e.IsNoise(), Location: e.start(), Dir: e.module.Dir,
	}
	if settings := publicSuggestion(e.Diagnosis); settings != "" {
		d.Suggestion = &settings
	}
	for _, d.Path = range publicPaths(e.Diagnosis) {
		document.Diagnoses = append(document.Diagnoses, d)
	}
}

func (e entry) start() string {
	switch {
	case e.Dependency != nil:
		return tracer.Place(e.Dependency.Range)
	case e.Origin != nil:
		return tracer.Place(e.Origin.Range)
	default:
		return e.place()
	}
}

// publicPaths lists each path of a diagnosis once, or "" for the object as a whole.
// Hiding a key can make several paths one.
func publicPaths(d diagnose.Diagnosis) []string {
	if len(d.Changes) == 0 {
		return []string{""}
	}
	var paths []string
	for _, c := range d.Changes {
		path := c.Path
		// The position of an element that only one side has says nothing.
		if last := len(path) - 1; last > 0 && values.KeyOf(path[last]).Type() == cty.Number &&
			(c.Before.IsNull() || c.After.IsNull()) {
			path = path[:last]
		}
		paths = append(paths, d.PublicPath(path))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
