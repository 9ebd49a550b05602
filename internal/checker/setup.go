package checker

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/settings"
)

// LoadSettings reads the settings that the options name or, unless they say to
// use none, those beside the examples, in the provider's folder or in the working
// folder.
func (o Options) LoadSettings() (*settings.File, error) {
	name := cmp.Or(o.Settings, settings.Find(o.Examples, o.Provider, "."))
	if name == "" || o.NoSettings {
		return &settings.File{}, nil
	}
	return settings.Load(name, o.lookupEnv)
}

// lookupEnv is os.LookupEnv with the target's own entries on top.
func (t Target) lookupEnv(name string) (string, bool) {
	for _, entry := range slices.Backward(t.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value, true
		}
	}
	return os.LookupEnv(name)
}

// useSettings holds them against the schema, and lets the examples refer to
// their prerequisites.
func (s *session) useSettings(file *settings.File) error {
	s.settings = file
	for _, p := range file.Prerequisites {
		s.examples.Drop(p.Address())
	}
	s.examples.Use(file.Objects)
	return file.Check(s.catalog)
}

// setUp creates the prerequisites of the types, and then evaluates their examples
// and their settings.
func (s *session) setUp(ctx context.Context, types []string, options Options) ([]*subject, error) {
	if err := s.providePrerequisites(ctx, types, options); err != nil {
		return nil, err
	}
	subjects, err := s.newSubjects(types)
	if err != nil {
		return nil, err
	}
	for _, subject := range subjects {
		if s.settings.Describes(subject.name) {
			if err := s.applySettings(subject); err != nil {
				return nil, err
			}
		}
	}
	return subjects, nil
}

func (s *session) applySettings(subject *subject) (err error) {
	if subject.resource == nil {
		if subject.resource, err = s.catalog.Resource(subject.name); err != nil {
			return err
		}
	}
	evaluated, skipped, err := s.settings.Resource(subject.resource)
	if err != nil {
		return err
	}
	protect := func(v scenario.Value) scenario.Value {
		s.secrets = s.secrets.With(scenario.Applying(subject.name, v).Secrets()...)
		return markSecrets(s.secrets, v)
	}
	for name, v := range evaluated.Fixed {
		evaluated.Fixed[name] = protect(v)
	}
	for _, hints := range evaluated.Hints {
		for i, v := range hints {
			hints[i] = protect(v)
		}
	}
	subject.settings, s.examples.Skipped = evaluated, append(s.examples.Skipped, skipped...)
	return nil
}
