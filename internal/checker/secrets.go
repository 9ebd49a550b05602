package checker

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform.local/asplanned/internal/checker/scenario"
)

// secrets holds strings that may not appear in anything that a run prints or
// saves, longest first. Values are hidden by their place in the schema. This is
// for copies elsewhere: in a provider's messages, or in other attributes.
type secrets []string

// shortestSecret keeps a made-up password such as "a" from blotting out prose.
const shortestSecret = 4

var credentialName = regexp.MustCompile(`(?i)secret|token|passw|passphrase|credential|(api|access|private|client)_?key|_key$|auth`)

// with adds values, in each form in which a message might quote them.
func (s secrets) with(values ...string) secrets {
	all := slices.Clone(s)
	for _, value := range values {
		if len(strings.TrimSpace(value)) < shortestSecret {
			continue
		}
		goForm, hclForm := strconv.Quote(value), scenario.Quote(value)
		all = append(all, value, strings.TrimSpace(value), goForm[1:len(goForm)-1], hclForm[1:len(hclForm)-1],
			url.QueryEscape(value), base64.RawStdEncoding.EncodeToString([]byte(value)), strings.ToUpper(value), strings.ToLower(value))
		// A message may hold only one line of a key.
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= 16 && !strings.HasPrefix(line, "-----") {
				all = append(all, line)
			}
		}
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(all)
}

func (s secrets) redact(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, scenario.Hidden)
	}
	return text
}

func (s secrets) redactError(err error) error {
	if err == nil || s.redact(err.Error()) == err.Error() {
		return err
	}
	return errors.New(s.redact(err.Error()))
}

// mark returns a configuration in which each string that holds a secret is one.
func (s secrets) mark(config scenario.Value) scenario.Value {
	return config.Transform(func(_ scenario.Path, v scenario.Value) scenario.Value {
		v.Secret = v.Secret || v.Kind == scenario.String && s.redact(v.Text) != v.Text
		return v
	})
}

func environmentSecrets(environment []string) secrets {
	const shortest = 8 // below it are switches such as "true"
	var values []string
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		if credentialName.MatchString(name) && len(value) >= shortest {
			values = append(values, value)
		}
		values = append(values, passwordIn(value))
	}
	return secrets{}.with(values...)
}

// credentialsIn lists the secrets of a provider block. Not every provider marks
// its credentials as sensitive, so their names count too.
func credentialsIn(config scenario.Value) []string {
	var values []string
	config.Walk(func(path scenario.Path, v scenario.Value) {
		if v.Kind == scenario.String && (v.Secret || credentialName.MatchString(path.String())) {
			values = append(values, v.Text)
		}
		values = append(values, passwordIn(v.Text))
	})
	return values
}

func passwordIn(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	password, _ := parsed.User.Password()
	return password
}
