// Package redact removes known secrets from text.
package redact

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Placeholder stands in for a value that may not be shown.
const Placeholder = "(sensitive)"

// Secrets holds strings that may not appear in anything that a run prints or
// saves, longest first. Values are hidden by their place in the schema. This is
// for copies elsewhere: in a provider's messages, or in other attributes.
type Secrets []string

// shortestSecret keeps a made-up password such as "a" from being redacted in ordinary words.
const shortestSecret = 4

// credentialName takes "auth" and "authorization" for a credential, but not "author".
var credentialName = regexp.MustCompile(`(?i)secret|token|passw|passphrase|credential|(api|access|private|client)_?key|_key$|auth($|[^o]|o[^r]|ori[sz])`)

// With adds values, with the spellings that Text cannot undo.
func (s Secrets) With(values ...string) Secrets {
	all := slices.Clone(s)
	for _, value := range values {
		if len(strings.TrimSpace(value)) < shortestSecret {
			continue
		}
		goForm, hclForm := strconv.Quote(value), string(hclwrite.TokensForValue(cty.StringVal(value)).Bytes())
		all = append(all, value, strings.TrimSpace(value), goForm[1:len(goForm)-1], hclForm[1:len(hclForm)-1],
			strings.ToUpper(value), strings.ToLower(value), fmt.Sprintf("%x", value), fmt.Sprintf("%X", value))
		// A message may hold only one line of a key.
		for line := range strings.Lines(value) {
			line = strings.TrimSpace(line)
			if len(line) >= 16 && !strings.HasPrefix(line, "-----") {
				all = append(all, line)
			}
		}
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(all)
}

// Text replaces each secret in a text, also where it is escaped as in JSON or a URL, or is part of a Base64 word.
func (s Secrets) Text(text string) string {
	if len(s) == 0 {
		return text
	}
	text = s.hideBase64(s.hideEscaped(text))
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, Placeholder)
	}
	return text
}

// Error returns err itself unless its text holds a secret.
func (s Secrets) Error(err error) error {
	if err == nil || s.Text(err.Error()) == err.Error() {
		return err
	}
	return errors.New(s.Text(err.Error()))
}

// IsCredentialName reports whether a variable or an argument is named like a credential.
func IsCredentialName(name string) bool { return credentialName.MatchString(name) }

// FromEnvironment finds the credentials among NAME=VALUE entries.
func FromEnvironment(environment []string) Secrets {
	const shortest = 8 // below it are switches such as "true"
	var values []string
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		if IsCredentialName(name) && len(value) >= shortest {
			values = append(values, value)
		}
		values = append(values, PasswordIn(value))
	}
	return Secrets{}.With(values...)
}

// PasswordIn returns the password in a URL, or nothing.
func PasswordIn(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	password, _ := parsed.User.Password()
	return password
}
