package target

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"terraform.local/asplanned/internal/checker/examples"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/text/suggest"
	"terraform.local/asplanned/internal/wire/schema"
)

// A Type is one resource type to check.
type Type struct {
	Name string
	// Schema decodes the schema when it is first called, since a run over a large
	// provider may never reach most of its types.
	Schema   func() (*schema.Resource, error)
	Examples []examples.Example
	Settings settings.Resource
	// References lists what its examples and its settings mention.
	References []examples.Reference
	// Prerequisites lists, in the order of their creation, those that exist for it.
	Prerequisites []*Prerequisite
	// LeftToProvider holds the optional arguments that no example or setting gives, and that the provider works out for
	// each object, such as an ARN, or takes from its own block, such as a region. The search fills it in.
	LeftToProvider map[string]bool
}

// FirstExample returns its configuration, or null.
func (typ *Type) FirstExample() scenario.Value {
	if len(typ.Examples) == 0 {
		return scenario.Value{}
	}
	return typ.Examples[0].Config
}

func (t *Target) newType(name string) *Type {
	decode := sync.OnceValues(func() (*schema.Resource, error) { return t.Catalog.Resource(name) })
	return &Type{Name: name, Schema: decode, LeftToProvider: map[string]bool{}}
}

func (t *Target) chooseTypes(config Config, set *examples.Set) (types []*Type, err error) {
	if config.Saved != nil {
		return t.savedType(*config.Saved)
	}
	if config.ChooseTypes == nil {
		return nil, nil
	}
	names, err := config.ChooseTypes(t.Catalog.Resources(), set)
	for _, name := range names {
		typ := t.newType(name)
		typ.References = slices.Concat(set.References(name), config.Settings.References(name))
		types = append(types, typ)
	}
	return types, err
}

// evaluateTypes evaluates the examples and the settings of each type. It runs once
// the prerequisites that they refer to exist.
func (t *Target) evaluateTypes(file *settings.File, set *examples.Set) error {
	inExamples := set.Types()
	for _, typ := range t.Types {
		if slices.Contains(inExamples, typ.Name) {
			if err := t.evaluateExamples(typ, set); err != nil {
				return err
			}
		}
	}
	for _, name := range inExamples {
		if !t.Catalog.Has(name) && strings.HasPrefix(name, t.typePrefix()+"_") {
			reason := "the provider has no such resource type." + suggest.DidYouMean(name, t.Catalog.Resources())
			set.Skipped = append(set.Skipped, examples.Skip{Where: name, Reason: reason})
		}
	}
	t.SkippedExamples = set.Skipped
	for _, typ := range t.Types {
		if file.Describes(typ.Name) {
			if err := t.evaluateSettings(typ, file); err != nil {
				return err
			}
		}
	}
	// Only now are all secrets known.
	for _, typ := range t.Types {
		for i := range typ.Examples {
			typ.Examples[i].Config = t.markSecrets(typ.Examples[i].Config)
		}
		if t.Policy.RealTarget {
			typ.fixDeletionSwitches()
		}
	}
	return nil
}

var deletionName = regexp.MustCompile(`(^|_on_)delete$|destroy|force_delet|delete_all|(delet|terminat)\w*_(protect|allowed)|final_snapshot`)

// fixDeletionSwitches keeps each switch that the examples may have set so that their objects can be deleted.
// A hint frees it.
func (typ *Type) fixDeletionSwitches() {
	fixed := map[string]scenario.Value{}
	for name, v := range typ.FirstExample().Fields {
		differs := func(other examples.Example) bool { return !other.Config.Fields[name].Equal(v) }
		if v.Kind == scenario.Bool && deletionName.MatchString(name) && typ.Settings.Hints[name] == nil &&
			!slices.ContainsFunc(typ.Examples, differs) {
			fixed[name] = v
		}
	}
	maps.Copy(fixed, typ.Settings.Fixed)
	typ.Settings.Fixed = fixed
}

func (t *Target) evaluateExamples(typ *Type, set *examples.Set) error {
	resource, err := typ.Schema()
	if err != nil {
		return err
	}
	for _, example := range set.Of(resource) {
		t.addSecretsOf(example.Config)
		if t.ProviderBlock != nil && example.Alias != t.ProviderBlock.Alias {
			set.Skipped = append(set.Skipped, examples.Skip{Where: example.Where, Reason: "it belongs to another provider block than the one in use"})
		} else {
			typ.Examples = append(typ.Examples, example)
		}
	}
	return nil
}

func (t *Target) evaluateSettings(typ *Type, file *settings.File) error {
	resource, err := typ.Schema()
	if err != nil {
		return err
	}
	evaluated, skipped, err := file.Resource(resource)
	if err != nil {
		return err
	}
	for name, v := range evaluated.Fixed {
		t.addSecretsOf(v)
		evaluated.Fixed[name] = t.markSecrets(v)
	}
	for _, hints := range evaluated.Hints {
		for i, v := range hints {
			t.addSecretsOf(v)
			hints[i] = t.markSecrets(v)
		}
	}
	typ.Settings, t.SkippedExamples = evaluated, append(t.SkippedExamples, skipped...)
	return nil
}

func (t *Target) addSecretsOf(config scenario.Value) {
	t.Secrets = t.Secrets.With(scenario.Applying("", config).Secrets()...)
}

// markSecrets marks as secret each string that contains a known secret.
func (t *Target) markSecrets(config scenario.Value) scenario.Value {
	return config.Transform(func(_ scenario.Path, v scenario.Value) scenario.Value {
		v.Secret = v.Secret || v.Kind == scenario.String && t.Secrets.Text(v.Text) != v.Text
		return v
	})
}
