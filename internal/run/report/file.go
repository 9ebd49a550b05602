package report

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/run/record"
)

// Version is the version of the report's JSON format.
const Version = 1

// A Document is the report as JSON. Later releases may add fields, and keep these.
type Document struct {
	Version   int         `json:"version"`
	Diagnoses []Diagnosis `json:"diagnoses"`
}

// A Diagnosis is a fault at one attribute. A fault at several gives one for each,
// with the same suggestion.
type Diagnosis struct {
	Provider        string        `json:"provider"`
	ProviderVersion string        `json:"provider_version"`
	Resource        string        `json:"resource"`
	Rule            contract.Rule `json:"rule"`
	// Path is empty if the fault is in the object as a whole.
	Path  record.Path `json:"path"`
	Cause string      `json:"cause"`
	// Suggestion is the text for the settings file, or nil.
	Suggestion *string `json:"suggestion"`
	// Tolerated is set if the CLI lets it pass, so that it harms only dependents.
	Tolerated bool `json:"tolerated"`
}

// File returns the content of a --report file: Markdown if its name ends in .md,
// and otherwise JSON.
func (r Run) File(name string) ([]byte, error) {
	if strings.EqualFold(filepath.Ext(name), ".md") {
		return []byte(markdown(r.diagnoses())), nil
	}
	document := Document{Version: Version, Diagnoses: []Diagnosis{}}
	for _, d := range r.diagnoses() {
		entry := Diagnosis{
			Provider: providerName(d.Provider), ProviderVersion: d.Provider.Version,
			Resource: d.Resource, Rule: d.Rule, Cause: likelyCause(d), Tolerated: d.Tolerated,
		}
		if settings := suggestion(d); settings != "" {
			entry.Suggestion = &settings
		}
		if len(d.Changes) == 0 {
			document.Diagnoses = append(document.Diagnoses, entry)
		}
		for _, change := range d.Changes {
			entry.Path = change.Path
			document.Diagnoses = append(document.Diagnoses, entry)
		}
	}
	encoded, err := json.MarshalIndent(document, "", "  ")
	return append(encoded, '\n'), err
}
