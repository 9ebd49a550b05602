package scenario

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"terraform.local/asplanned/internal/checker/redact"
	"terraform.local/asplanned/internal/files/hclfile"
)

// FileName is the scenario's name in a finding's folder.
const FileName = "scenario.json"

const fileVersion = 1

var hugeExponent = regexp.MustCompile(`[eE][+-]?\d{4}`)

// A File is a saved scenario, with the provider that it was played on and the rule that it broke.
type File struct {
	Scenario Scenario
	// Prerequisites are created in this order.
	Prerequisites []Prerequisite
	Origin
}

// Origin says how a saved scenario came about.
type Origin struct {
	// Provider is the PROVIDER argument, as an absolute path unless it is a name.
	Provider string `json:"provider"`
	// Examples is the folder whose provider block was used, if any.
	Examples string `json:"examples,omitempty"`
	// From is the version that was upgraded from, in the form of Provider.
	From string `json:"from,omitempty"`
	// ImportID is an HCL expression of self, if the import used the template in the settings.
	ImportID string `json:"import_id,omitempty"`
	Rule     string `json:"rule"`
	// Applied is false if the fault showed without anything being applied.
	Applied bool `json:"applied"`
}

type fileJSON struct {
	Version int `json:"version"`
	Origin
	Prerequisites []prerequisiteJSON `json:"prerequisites,omitempty"`

	Resource         string `json:"resource"`
	RestartEachPhase bool   `json:"unhurried,omitempty"`
	Upgrade          bool   `json:"upgrade,omitempty"`
	Import           bool   `json:"import,omitempty"`
	History          bool   `json:"history,omitempty"`
	Lifecycle
	FreshNames [][]any    `json:"fresh_names,omitempty"`
	Steps      []stepJSON `json:"steps"`
}

// stepKind is the only kind of step so far.
const stepKind = "apply"

type stepJSON struct {
	Kind    string       `json:"kind"`
	Config  any          `json:"config"`
	Unknown [][]any      `json:"unknown,omitempty"`
	Secrets []secretJSON `json:"secrets,omitempty"`

	JumpBeforePlan  int64 `json:"seconds_before_plan,omitempty"`
	JumpBeforeApply int64 `json:"seconds_before_apply,omitempty"`
}

type secretJSON struct {
	Path     []any  `json:"path"`
	Variable string `json:"variable"`
}

// Marshal writes the file. In place of a secret it names a variable.
func (f File) Marshal() ([]byte, error) {
	out := fileJSON{Version: fileVersion, Origin: f.Origin, Resource: f.Scenario.Resource, RestartEachPhase: f.Scenario.RestartEachPhase}
	out.Upgrade, out.Import, out.History = f.Scenario.Upgrade, f.Scenario.Import, f.Scenario.History
	out.Lifecycle = f.Scenario.Lifecycle
	for _, path := range f.Scenario.FreshNames {
		out.FreshNames = append(out.FreshNames, pathToJSON(path))
	}
	secrets := f.Scenario.SecretsWith(f.Prerequisites)
	for _, p := range f.Prerequisites {
		saved := stepToJSON(Step{Config: p.Config}, secrets)
		out.Prerequisites = append(out.Prerequisites,
			prerequisiteJSON{p.Resource, p.Name, saved.Config, saved.Secrets, p.ComputedPaths})
	}
	for _, step := range f.Scenario.Steps {
		out.Steps = append(out.Steps, stepToJSON(step, secrets))
	}
	content, err := json.MarshalIndent(out, "", "  ")
	return append(content, '\n'), err
}

func stepToJSON(step Step, secrets []string) stepJSON {
	saved := stepJSON{Kind: stepKind, Config: valueToJSON(step.Config)}
	saved.JumpBeforePlan = int64(step.JumpBeforePlan.Seconds())
	saved.JumpBeforeApply = int64(step.JumpBeforeApply.Seconds())
	step.Config.Walk(func(path Path, v Value) {
		if v.Unknown {
			saved.Unknown = append(saved.Unknown, pathToJSON(path))
		}
		if v.Secret {
			saved.Secrets = append(saved.Secrets, secretJSON{pathToJSON(path), SecretVariable(slices.Index(secrets, v.Text))})
		}
	})
	return saved
}

// Parse reads a file. It takes each secret from lookupEnv, as TF_VAR_NAME.
func Parse(content []byte, lookupEnv func(string) (string, bool)) (File, error) {
	content = hclfile.JSONText(content)
	var header struct{ Version int }
	if err := json.Unmarshal(content, &header); err != nil {
		return File{}, fmt.Errorf("it is not a scenario: %w", err)
	}
	if hclfile.JSONTooDeep(content) {
		return File{}, fmt.Errorf("it is nested deeper than the limit of %d levels", hclfile.MaxNesting)
	}
	if header.Version > fileVersion {
		return File{}, fmt.Errorf("it has format version %d, and this asplanned reads version %d: upgrade asplanned", header.Version, fileVersion)
	}
	var in fileJSON
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&in); err != nil {
		return File{}, fmt.Errorf("it is not a scenario: %w", err)
	}
	if in.Version < 1 || in.Resource == "" || len(in.Steps) == 0 {
		return File{}, errors.New("it is not a scenario: it needs a version, a resource and at least one step")
	}
	file := File{Origin: in.Origin, Scenario: Scenario{
		Resource: in.Resource, RestartEachPhase: in.RestartEachPhase, Upgrade: in.Upgrade, Import: in.Import, History: in.History, Lifecycle: in.Lifecycle,
	}}
	for _, selectors := range in.FreshNames {
		path, err := pathFromJSON(selectors)
		if err != nil {
			return File{}, err
		}
		file.Scenario.FreshNames = append(file.Scenario.FreshNames, path)
	}
	var travelled int64
	for i, saved := range in.Steps {
		const century = 36525 * 24 * 60 * 60
		for _, jump := range []int64{saved.JumpBeforePlan, saved.JumpBeforeApply} {
			travelled += jump
			if jump < 0 || jump > century || travelled > century {
				return File{}, fmt.Errorf("step %d: the clock can jump only forward, and by at most 100 years in all", i+1)
			}
		}
		step, err := saved.parse(lookupEnv)
		if err != nil {
			return File{}, fmt.Errorf("step %d: %w", i+1, err)
		}
		file.Scenario.Steps = append(file.Scenario.Steps, step)
	}
	var err error
	file.Prerequisites, err = prerequisitesFromJSON(in.Prerequisites, lookupEnv)
	return file, err
}

func (s stepJSON) parse(lookupEnv func(string) (string, bool)) (Step, error) {
	if s.Kind != stepKind {
		return Step{}, fmt.Errorf("this asplanned knows no step of the kind %q", s.Kind)
	}
	config := valueFromJSON(s.Config)
	if config.Kind != Mapping {
		return Step{}, errors.New("config must be an object")
	}
	// Spelling out a number such as 1e999999999 would take for ever.
	if huge := config.Where(func(v Value) bool { return v.Kind == Number && hugeExponent.MatchString(v.Text) }); len(huge) > 0 {
		return Step{}, fmt.Errorf("the exponent of %s is too large", huge[0])
	}
	for _, secret := range s.Secrets {
		path, _, err := resolve(config, secret.Path)
		if err != nil {
			return Step{}, err
		}
		text, ok := lookupEnv("TF_VAR_" + secret.Variable)
		if !ok {
			return Step{}, fmt.Errorf("%s is sensitive and was not saved: set TF_VAR_%s to its value", path, secret.Variable)
		}
		config = config.With(path, Value{Kind: String, Text: text, Secret: true})
	}
	for _, selectors := range s.Unknown {
		path, v, err := resolve(config, selectors)
		if err != nil {
			return Step{}, err
		}
		v.Unknown = true
		config = config.With(path, v)
	}
	return Step{
		Config:         config,
		JumpBeforePlan: time.Duration(s.JumpBeforePlan) * time.Second, JumpBeforeApply: time.Duration(s.JumpBeforeApply) * time.Second,
	}, nil
}

func pathFromJSON(selectors []any) (Path, error) {
	var path Path
	for _, selector := range selectors {
		if key, ok := selector.(string); ok {
			path = path.Key(key)
			continue
		}
		i, err := strconv.Atoi(fmt.Sprint(selector))
		if err != nil {
			return nil, fmt.Errorf("the path %v may hold only names and positions", selectors)
		}
		path = path.Index(i)
	}
	return path, nil
}

func resolve(config Value, selectors []any) (Path, Value, error) {
	path, err := pathFromJSON(selectors)
	if err != nil {
		return nil, Value{}, err
	}
	v, ok := config.At(path)
	if !ok || len(path) == 0 {
		return nil, Value{}, fmt.Errorf("the path %v leads to nothing in config", selectors)
	}
	return path, v, nil
}

func pathToJSON(path Path) []any {
	selectors := make([]any, len(path))
	for i, selector := range path {
		selectors[i] = selector.Key
		if selector.Indexed {
			selectors[i] = selector.Index
		}
	}
	return selectors
}

func valueToJSON(v Value) any {
	if v.Secret {
		return redact.Placeholder
	}
	switch v.Kind {
	case String:
		return v.Text
	case Number:
		return json.Number(v.Text)
	case Bool:
		return v.Text == "true"
	case Sequence:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = valueToJSON(item)
		}
		return items
	case Mapping:
		fields := make(map[string]any, len(v.Fields))
		for key, field := range v.Fields {
			fields[key] = valueToJSON(field)
		}
		return fields
	default:
		return nil
	}
}

func valueFromJSON(decoded any) Value {
	switch decoded := decoded.(type) {
	case string:
		return Text(decoded)
	case json.Number:
		return Num(decoded.String())
	case bool:
		return Boolean(decoded)
	case []any:
		v := List()
		for _, item := range decoded {
			v.Items = append(v.Items, valueFromJSON(item))
		}
		return v
	case map[string]any:
		v := Object(make(map[string]Value, len(decoded)))
		for key, field := range decoded {
			v.Fields[key] = valueFromJSON(field)
		}
		return v
	default:
		return Value{}
	}
}
