// Package printable keeps text from a user or a provider mere text: on a terminal, in
// Markdown and in a shell command.
package printable

import (
	"fmt"
	"strings"
	"unicode"
)

// Line puts text from a provider on one line, without the control
// characters by which it could command a terminal.
func Line[T ~string](text T) string {
	return strings.Map(func(r rune) rune {
		if IsUnsafe(r) {
			return ' '
		}
		return r
	}, string(text))
}

// Lines is Line for each line of a text.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}

// IsUnsafe reports whether a character could command a terminal, or reorder the text around it.
func IsUnsafe(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// Abridge shortens text to about limit characters.
func Abridge[T ~string](text T, limit int) T {
	if runes := []rune(text); len(runes) > limit {
		return T(runes[:limit]) + "…"
	}
	return text
}

// List joins the first few names, and counts the rest.
func List(names []string) string {
	const most = 8
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Plural puts a count before a noun whose plural ends in s.
func Plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}

// Sentence gives an error's text a capital and a full stop.
func Sentence(err error) string {
	text := err.Error()
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}
