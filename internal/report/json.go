package report

import (
	"encoding/json"
	"slices"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
)

// Version is the version of the report's JSON format.
const Version = 1

// A Document is the report as JSON. Later releases may add fields, and keep these.
type Document struct {
	Version    int         `json:"version"`
	Diagnoses  []Diagnosis `json:"diagnoses"`
	NotChecked []string    `json:"not_checked"`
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
	// Dir is the root module, where a tool has run several.
	Dir string `json:"dir,omitempty"`
}

// JSON returns the report for programs. It holds no value and no key of a map.
func (r Report) JSON() ([]byte, error) {
	document := Document{Version: Version, Diagnoses: []Diagnosis{}, NotChecked: append([]string{}, r.NotChecked...)}
	for _, m := range r.Modules {
		for _, d := range m.Diagnoses {
			o := d.Object()
			entry := Diagnosis{
				Provider: o.Provider.Name(), ProviderVersion: o.Provider.Version, Resource: o.Type, Rule: d.Rule,
				Cause: explanation(d), Tolerated: d.Tolerated, Kind: d.Cause.Kind, Certain: d.Certain, Dir: m.Dir,
				Addresses: d.Addresses(), CausedBy: append([]string{}, d.CausedBy...), Follows: append([]string{}, d.Follows...),
			}
			if settings := suggestion(d); settings != "" {
				entry.Suggestion = &settings
			}
			for _, entry.Path = range publicPaths(d) {
				document.Diagnoses = append(document.Diagnoses, entry)
			}
		}
	}
	encoded, err := json.MarshalIndent(document, "", "  ")
	return append(encoded, '\n'), err
}

// publicPaths lists each path of a diagnosis once, or "" for the object as a whole. Hiding a key can make several paths one.
func publicPaths(d diagnose.Diagnosis) []string {
	if len(d.Changes) == 0 {
		return []string{""}
	}
	var paths []string
	for _, c := range d.Changes {
		paths = append(paths, diagnose.PublicPath(d.Object(), c.Path))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
