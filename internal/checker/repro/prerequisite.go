package repro

import (
	"fmt"
	"strings"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

// A Prerequisite is an object that the configuration creates before the first step.
type Prerequisite struct {
	scenario.Prerequisite
	Schema *schema.Object
}

// Secrets lists the values that the configuration takes from variables.
func (r Repro) Secrets() []string { return r.Scenario.SecretsWith(r.SavedPrerequisites()) }

// SavedPrerequisites returns the prerequisites as a scenario's file holds them.
func (r Repro) SavedPrerequisites() (saved []scenario.Prerequisite) {
	for _, p := range r.Prerequisites {
		saved = append(saved, p.Prerequisite)
	}
	return saved
}

// withPrerequisites takes the body of the resource under test. It returns the
// blocks to put before that resource, and the body made to depend on them.
func (r Repro) withPrerequisites(body string) (blocks, dependent string) {
	dependsOn := ""
	for _, p := range r.Prerequisites {
		own := (&writer{steps: 1, secrets: r.Secrets()}).body(valuesByStep{0: p.Config}, p.Schema.Shape(), nil)
		blocks += fmt.Sprintf("resource %q %q {\n%s%s}\n\n", p.Resource, p.Name, own, dependsOn)
		dependsOn = fmt.Sprintf("\ndepends_on = [%s]\n", p.Address())
	}
	return r.insertReferences(blocks), r.insertReferences(body) + dependsOn
}

// insertReferences turns the placeholders in a configuration into references.
func (r Repro) insertReferences(text string) string {
	var references []string
	for _, p := range r.Prerequisites {
		for _, place := range p.ComputedPaths {
			// Quoting has turned each placeholder into plain text.
			quoted := scenario.Quote(p.Placeholder(place))
			references = append(references, quoted, p.Address()+"."+place, quoted[1:len(quoted)-1], p.Placeholder(place))
		}
	}
	return strings.NewReplacer(references...).Replace(text)
}

// prerequisiteCommands creates the prerequisites by themselves, so that what they
// compute is known in the first plan, as it was in the check.
func (r Repro) prerequisiteCommands() []string {
	if len(r.Prerequisites) == 0 {
		return nil
	}
	// Each depends on the one before it.
	return []string{"terraform apply -auto-approve -target=" + r.Prerequisites[len(r.Prerequisites)-1].Address()}
}
