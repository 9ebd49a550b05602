package redact

import "strings"

// A Text has been through Secrets.Redact, or consists of our own words. The fields of a
// report that could quote a provider or a user have this type, so that a plain string
// cannot reach one by mistake. Convert a string only if it is known to hold no secret.
type Text string

// Redact is Secrets.Text for a report.
func (s Secrets) Redact(text string) Text { return Text(s.Text(text)) }

// Join is strings.Join for redacted texts.
func Join(texts []Text, separator Text) Text {
	var joined strings.Builder
	for i, text := range texts {
		if i > 0 {
			joined.WriteString(string(separator))
		}
		joined.WriteString(string(text))
	}
	return Text(joined.String())
}
