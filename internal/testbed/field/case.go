// Package field plays public bug reports, each rebuilt as a small module, on the
// real providers and on servers of the test bed. AWS is moto, a model.
//
// The reports are in internal/e2e/field/testdata, whose README gives their format.
// A package that plays them calls Main from its TestMain.
package field

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// NeverEmpty is the Symptom of a case whose apply succeeds, and whose next plan
// is not empty. In every other case the apply fails.
const NeverEmpty = "perpetual-diff"

// A Case is one report: a folder with a module and a case.json.
type Case struct {
	Name string `json:"-"`
	Dir  string `json:"-"`

	Report string `json:"report"`
	// Providers maps a source, such as "hashicorp/aws", to its version.
	Providers map[string]string `json:"providers"`
	// UpgradeFrom overrides Providers in the first step.
	UpgradeFrom map[string]string `json:"upgrade_from"`
	// ProviderExtra maps a provider's name to further lines for its block.
	ProviderExtra map[string]string `json:"provider_extra"`
	// CLI, such as "terraform-1.5.7", is set if the fault needs that one.
	CLI string `json:"cli"`
	// Steps are the values of var.step. The last one shows the fault.
	Steps []int `json:"steps"`
	// Between maps a step to a shell command that comes before it.
	Between map[int]string `json:"between"`
	// Check is a shell command that succeeds if the server holds what was meant, or empty.
	Check string `json:"check"`

	Symptom string `json:"symptom"`
	// Right is "cure" if the server holds what was meant, and "visible" if the difference is real.
	Right string `json:"right"`
	Fault
	// AlsoRight are other ways to state the Fault.
	AlsoRight []Fault `json:"also_right"`
	// AlsoTrue are further faults of the module, which are not the cause of the Symptom.
	AlsoTrue []Fault `json:"also_true"`
}

// A Fault is what a true diagnosis says.
type Fault struct {
	// Kinds lists each kind of diagnosis that is right.
	Kinds    []string `json:"kinds"`
	Resource string   `json:"resource"`
	// Attribute is a path without indexes, or empty for the whole object.
	Attribute string `json:"attribute"`
	Address   string `json:"address"`
	// ConflictsWith is the address of the other resource of a conflict.
	ConflictsWith string `json:"conflicts_with"`
	// CausedBy is an address that a diagnosis must give as the cause, or empty.
	CausedBy string `json:"caused_by"`
	Cause    string `json:"cause"`
}

// Load reads the case in dir.
func Load(dir string) (Case, error) {
	file := filepath.Join(dir, "case.json")
	content, err := os.ReadFile(file)
	if err != nil {
		return Case{}, err
	}
	c := Case{Name: filepath.Base(dir), Dir: dir}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c); err != nil {
		return Case{}, fmt.Errorf("%s: %w", file, err)
	}
	if len(c.Steps) == 0 {
		return Case{}, fmt.Errorf(`%s: "steps" needs at least one value for var.step`, file)
	}
	return c, nil
}

// LoadAll reads the case in each folder of root, in the order of their names.
func LoadAll(root string) ([]Case, error) {
	entries, err := os.ReadDir(root)
	if err != nil {
		return nil, err
	}
	var cases []Case
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		c, err := Load(filepath.Join(root, entry.Name()))
		if err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	return cases, nil
}
