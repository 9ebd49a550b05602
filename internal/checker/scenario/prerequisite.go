package scenario

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A Prerequisite is an object that exists before a scenario's first step, and
// until after its destroy.
type Prerequisite struct {
	Resource, Name string
	Config         Value
	// ComputedPaths lists the paths in its state that others refer to, such as "id".
	// Their values differ from one create to the next, so later configurations hold a
	// Placeholder for each.
	ComputedPaths []string
}

// Address returns the name by which a configuration refers to it.
func (p Prerequisite) Address() string { return p.Resource + "." + p.Name }

// Placeholder returns the text that stands for one of ComputedPaths in a string.
func (p Prerequisite) Placeholder(place string) string { return "${" + p.Address() + "." + place + "}" }

// Fill returns a configuration with its placeholders replaced from p's state.
func (p Prerequisite) Fill(config, state Value) Value {
	state.Walk(func(path Path, given Value) {
		if !given.IsPrimitive() || !slices.Contains(p.ComputedPaths, path.String()) {
			return
		}
		placeholder := p.Placeholder(path.String())
		config = config.Transform(func(_ Path, v Value) Value {
			if v.Text == placeholder {
				v.Kind = given.Kind
			}
			if strings.Contains(v.Text, placeholder) {
				v.Text, v.Secret = strings.ReplaceAll(v.Text, placeholder, given.Text), v.Secret || given.Secret
			}
			return v
		})
	})
	return config
}

// SecretsWith is Secrets, followed by those of the prerequisites.
func (s Scenario) SecretsWith(prerequisites []Prerequisite) []string {
	for _, p := range prerequisites {
		s.Steps = append(slices.Clip(s.Steps), Step{Config: p.Config})
	}
	return s.Secrets()
}

type prerequisiteJSON struct {
	Resource      string       `json:"resource"`
	Name          string       `json:"name"`
	Config        any          `json:"config"`
	Secrets       []secretJSON `json:"secrets,omitempty"`
	ComputedPaths []string     `json:"gives,omitempty"`
}

func prerequisitesFromJSON(all []prerequisiteJSON, lookupEnv func(string) (string, bool)) (prerequisites []Prerequisite, err error) {
	for i, saved := range all {
		if !hclsyntax.ValidIdentifier(saved.Resource) || !hclsyntax.ValidIdentifier(saved.Name) {
			return nil, fmt.Errorf("prerequisite %d needs a resource and a name", i+1)
		}
		step, err := stepJSON{Kind: stepKind, Config: saved.Config, Secrets: saved.Secrets}.parse(lookupEnv)
		if err != nil {
			return nil, fmt.Errorf("prerequisite %d: %w", i+1, err)
		}
		prerequisites = append(prerequisites, Prerequisite{Resource: saved.Resource, Name: saved.Name, Config: step.Config, ComputedPaths: saved.ComputedPaths})
	}
	return prerequisites, nil
}
