package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// escape matches a character as JSON writes it, or a byte as a URL does.
var escape = regexp.MustCompile(`\\u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|\\u[[:xdigit:]]{4}|\\["\\/bfnrt]|%[[:xdigit:]]{2}`)

// A view is a text with some of its escapes undone.
type view struct {
	text string
	// offsets gives the place in the original of each byte of text, and of its end.
	offsets []int
}

// unescaped undoes one level of escapes: those that start with prefix.
func (v view) unescaped(prefix byte) view {
	var text strings.Builder
	var offsets []int
	done := 0
	for _, at := range escape.FindAllStringIndex(v.text, -1) {
		if v.text[at[0]] != prefix {
			continue
		}
		plain := unescape(v.text[at[0]:at[1]])
		text.WriteString(v.text[done:at[0]] + plain)
		offsets = append(append(offsets, v.offsets[done:at[0]]...), slices.Repeat(v.offsets[at[0]:at[0]+1], len(plain))...)
		done = at[1]
	}
	return view{text.String() + v.text[done:], append(offsets, v.offsets[done:]...)}
}

// unescape takes a match of escape, which neither decoder can refuse.
func unescape(sequence string) (plain string) {
	if sequence[0] == '%' {
		plain, _ = url.PathUnescape(sequence)
	} else {
		_ = json.Unmarshal([]byte(`"`+sequence+`"`), &plain)
	}
	return plain
}

// hideEscaped replaces the secrets that show once escapes are undone. Encoders differ in
// which characters they escape, so no list of forms would be complete.
func (s Secrets) hideEscaped(text string) string {
	if !strings.ContainsAny(text, `\%+`) {
		return text
	}
	original := view{text, make([]int, len(text)+1)}
	for i := range original.offsets {
		original.offsets[i] = i
	}
	// A message often quotes JSON, which may hold a URL.
	once := original.unescaped('\\')
	twice := once.unescaped('\\')
	hidden := make([]bool, len(text))
	for _, v := range []view{original.unescaped('%'), once, twice, once.unescaped('%'), twice.unescaped('%')} {
		for _, span := range s.spansIn(v.text) {
			for i := v.offsets[span[0]]; i < v.offsets[span[1]]; i++ {
				hidden[i] = true
			}
		}
	}
	var result strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			result.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			result.WriteString(Placeholder)
		}
	}
	return result.String()
}

// spansIn finds the secrets in a text, also in Base64 and with a URL's + for a space.
func (s Secrets) spansIn(text string) (spans [][]int) {
	spaced := strings.ReplaceAll(text, "+", " ")
	for _, secret := range s {
		secret = strings.ReplaceAll(secret, "+", " ")
		for end := 0; strings.Contains(spaced[end:], secret); {
			start := end + strings.Index(spaced[end:], secret)
			end = start + len(secret)
			spans = append(spans, []int{start, end})
		}
	}
	for _, at := range base64Word.FindAllStringIndex(text, -1) {
		if s.isInBase64(text[at[0]:at[1]]) {
			spans = append(spans, at)
		}
	}
	return spans
}

var (
	base64Word       = regexp.MustCompile(`[\w+/-]{6,}={0,2}`)
	standardAlphabet = strings.NewReplacer("-", "+", "_", "/", "=", "")
)

// hideBase64 replaces each word that decodes to a text with a secret in it, as Basic credentials do.
func (s Secrets) hideBase64(text string) string {
	return base64Word.ReplaceAllStringFunc(text, func(word string) string {
		if s.isInBase64(word) {
			return Placeholder
		}
		return word
	})
}

// isInBase64 tries each alignment, since the word may start with something else.
func (s Secrets) isInBase64(word string) bool {
	word = standardAlphabet.Replace(word)
	for start := range 4 {
		// A stray last character is an error, beside which all before it is decoded.
		decoded, _ := base64.RawStdEncoding.DecodeString(word[start:])
		if slices.ContainsFunc(s, func(secret string) bool { return strings.Contains(string(decoded), secret) }) {
			return true
		}
	}
	return false
}
