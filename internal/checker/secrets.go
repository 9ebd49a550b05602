package checker

import (
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/redact"
)

// markSecrets returns a configuration in which each string that holds a secret is one.
func markSecrets(s redact.Secrets, config scenario.Value) scenario.Value {
	return config.Transform(func(_ scenario.Path, v scenario.Value) scenario.Value {
		v.Secret = v.Secret || v.Kind == scenario.String && s.Text(v.Text) != v.Text
		return v
	})
}

// credentialsIn lists the secrets of a provider block. Not every provider marks
// its credentials as sensitive, so their names count too.
func credentialsIn(config scenario.Value) []string {
	var values []string
	config.Walk(func(path scenario.Path, v scenario.Value) {
		if v.Kind == scenario.String && (v.Secret || redact.IsCredentialName(path.String())) {
			values = append(values, v.Text)
		}
		values = append(values, redact.PasswordIn(v.Text))
	})
	return values
}
