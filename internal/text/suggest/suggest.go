// Package suggest finds the name that a user probably meant.
package suggest

import (
	"fmt"

	"github.com/agext/levenshtein"
)

// Nearest returns the name that is the fewest edits away from given, and the first
// of several. It reports false if none is near enough for given to be a misspelling.
func Nearest(given string, names []string) (string, bool) {
	const longest = 200 // a distance takes quadratic time
	if len(given) > longest {
		return "", false
	}
	nearest, found := "", false
	limit := max(3, len(given)/3)
	for _, name := range names {
		if len(name) > longest {
			continue
		}
		if distance := levenshtein.Distance(given, name, nil); distance < limit {
			nearest, found, limit = name, true, distance
		}
	}
	return nearest, found
}

// DidYouMean returns a question to append to a sentence, with a space before it,
// or nothing if no name is near.
func DidYouMean(given string, names []string) string {
	nearest, found := Nearest(given, names)
	if !found {
		return ""
	}
	return fmt.Sprintf(" Did you mean %q?", nearest)
}
