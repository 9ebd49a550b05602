package redact

import "strings"

// A Text has been through Secrets.Redact, or consists of our own words. The fields of a
// report that could quote a provider or a user have this type, so that a plain string
// cannot reach one by mistake. Only this package converts to it, which a test holds.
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

// From returns the text from its character at a position.
func (t Text) From(position int) Text { return Text([]rune(t)[position:]) }

// Cut is strings.Cut for a redacted text.
func (t Text) Cut(separator string) (before, after Text) {
	first, second, _ := strings.Cut(string(t), separator)
	return Text(first), Text(second)
}

// UnmarshalText reads a text that a report has stored, and that was redacted then.
func (t *Text) UnmarshalText(stored []byte) error {
	*t = Text(stored)
	return nil
}
