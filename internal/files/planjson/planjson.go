// Package planjson reads a plan as `show -json` prints it, from Terraform 0.12 on and from OpenTofu.
package planjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"terraform.local/asplanned/internal/files/hclfile"
)

// MaxBytes limits a plan's JSON. Its depth is limited by hclfile.MaxNesting.
const MaxBytes = 512 << 20

const howToMake = "Make it with `terraform plan -out=FILE`, then `terraform show -json FILE`"

// ErrSavedPlan is returned for a file that only a CLI can read.
var ErrSavedPlan = errors.New("this is a saved plan, and not its JSON. Convert it with `terraform show -json FILE`")

// A Plan is the part of a plan's JSON that says what changes, and what refers to what.
type Plan struct {
	CLIVersion string `json:"terraform_version"`
	// Timestamp is when the plan was made, in RFC 3339. It is empty before Terraform 1.5.
	Timestamp string `json:"timestamp"`
	// Errored is set if planning failed, so that the plan is partial.
	Errored bool `json:"errored"`

	Variables map[string]struct {
		Value any `json:"value"`
	} `json:"variables"`

	Changes []ResourceChange  `json:"resource_changes"`
	Drift   []ResourceChange  `json:"resource_drift"`
	Outputs map[string]Change `json:"output_changes"`

	// Invocations are the actions that the apply would invoke, from Terraform 1.14 on.
	Invocations []struct {
		Address string `json:"address"`
	} `json:"action_invocations"`

	Configuration struct {
		Providers map[string]ProviderConfig `json:"provider_config"`
		// Root is nil if the configuration was left out.
		Root *Module `json:"root_module"`
	} `json:"configuration"`
}

// A ResourceChange is what happens, or has happened, to one instance.
type ResourceChange struct {
	Address         string `json:"address"`
	PreviousAddress string `json:"previous_address"`
	Mode            string `json:"mode"`
	Type            string `json:"type"`
	Provider        string `json:"provider_name"`
	Deposed         string `json:"deposed"`
	Reason          string `json:"action_reason"`
	Change          Change `json:"change"`
}

// A Change holds decoded JSON, with json.Number for numbers. The marks have the form of
// the value that they describe, with true wherever it is unknown or sensitive.
type Change struct {
	Actions         []string `json:"actions"`
	Before          any      `json:"before"`
	After           any      `json:"after"`
	AfterUnknown    any      `json:"after_unknown"`
	BeforeSensitive any      `json:"before_sensitive"`
	AfterSensitive  any      `json:"after_sensitive"`
	ReplacePaths    [][]any  `json:"replace_paths"`
	Importing       any      `json:"importing"`
}

// present notes that a key was there, and keeps nothing of its value.
type present bool

func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}

// Read reads a plan's JSON in UTF-8, or in UTF-16 with a byte-order mark. No error quotes the input.
func Read(r io.Reader) (*Plan, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > MaxBytes:
		return nil, fmt.Errorf("the plan's JSON is larger than the limit of %d MiB. Plan a part with -target",
			MaxBytes>>20)
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New("the plan's JSON is empty. " + howToMake)
	case bytes.HasPrefix(text, []byte("PK\x03\x04")):
		return nil, ErrSavedPlan
	case hclfile.JSONTooDeep(text):
		return nil, fmt.Errorf("the plan's JSON is nested deeper than the limit of %d levels", hclfile.MaxNesting)
	}
	var file struct {
		Plan
		Format        string  `json:"format_version"`
		PlannedValues present `json:"planned_values"`
		StateValues   present `json:"values"`
		Lineage       present `json:"lineage"`
		Message       present `json:"@message"`
		Encrypted     present `json:"encrypted_data"`
		Remote        present `json:"remote_plan_format"`
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&file); err != nil {
		return nil, describe(err, text)
	}
	major, _, _ := strings.Cut(file.Format, ".")
	switch {
	case bool(file.Encrypted || file.Remote):
		return nil, ErrSavedPlan
	case bool(file.Message):
		return nil, errors.New("this is the log of `plan -json`, which holds no values. " + howToMake)
	case bool(file.StateValues || file.Lineage):
		return nil, errors.New("this is a state, and not a plan. " + howToMake)
	case !bool(file.PlannedValues) && file.Changes == nil:
		return nil, errors.New("this JSON is not a plan. " + howToMake)
	case major != "" && major != "0" && major != "1":
		return nil, errors.New("the plan's JSON has a format_version after 1.x. Upgrade asplanned")
	case len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0:
		return nil, errors.New("more text follows the plan's JSON. Give one plan at a time, and nothing else")
	}
	return &file.Plan, file.check()
}

func describe(err error, text []byte) error {
	lineAt := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON. %s", lineAt(syntax.Offset), howToMake)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("this JSON is not a plan: line %d has a value of the wrong type. %s", lineAt(mismatch.Offset),
			howToMake)
	}
	return errors.New("the plan's JSON is cut off. " + howToMake)
}

// check refuses a change that would otherwise pass for no change.
func (p *Plan) check() error {
	for _, list := range [][]ResourceChange{p.Changes, p.Drift} {
		for i, resource := range list {
			if resource.Address == "" || resource.Change.Action() == "" {
				return fmt.Errorf("change %d in the plan's JSON has no address, or no action that asplanned knows. %s",
					i+1, howToMake)
			}
		}
	}
	return nil
}
