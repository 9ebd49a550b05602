package kube

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"terraform.local/asplanned/internal/provider/tree"
)

// withheld takes the place of a value in text from outside.
const withheld = "(withheld)"

const (
	// minValueLength is the length from which a value is found without its quotes.
	// A shorter one cannot be told from the message's own words and numbers.
	minValueLength = 4
	// minWordLength is the length from which a value is found inside other words,
	// and from which a word with a digit is found without the rest of its value.
	minWordLength = 8
	maxTextLength = 1000
)

// A Redactor takes values out of what a server says about an object. A provider
// cannot see which values are marked sensitive, so it treats all as if they were.
type Redactor struct {
	// names may be shown: the object's, and those of its members and items.
	names, values map[string]bool
}

// NewRedactor returns a Redactor for the versions of one object that a message may quote.
func NewRedactor(versions ...tree.Value) Redactor {
	r := Redactor{map[string]bool{"": true}, map[string]bool{}}
	for _, version := range versions {
		r.learn(version)
	}
	for _, version := range versions {
		ref := RefOf(version)
		for _, name := range []string{ref.APIVersion, ref.Kind, ref.Namespace, ref.Name} {
			r.names[name] = true
			delete(r.values, name)
		}
	}
	return r
}

func (r Redactor) learn(value tree.Value) {
	for name, field := range value.Fields() {
		r.names[name] = true
		r.learn(field)
	}
	for _, item := range value.Items() {
		r.names[item.Get("name").Text()] = true
		r.learn(item.Without("name"))
	}
	if value.Kind() != tree.String && value.Kind() != tree.Number {
		return
	}
	text := value.Text()
	r.values[text] = true
	// A message may quote the value with Go's escapes or with JSON's.
	asJSON, _ := json.Marshal(text) // a string always encodes
	for _, quoted := range []string{strconv.Quote(text), string(asJSON)} {
		r.values[quoted[1:len(quoted)-1]] = true
	}
	if len(text) >= minValueLength {
		r.values[base64.StdEncoding.EncodeToString([]byte(text))] = true
	}
	for line := range strings.Lines(text) {
		r.values[strings.TrimSpace(line)] = true
	}
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return !isWordPart(c) }) {
		if len(word) >= minWordLength && strings.ContainsFunc(word, unicode.IsDigit) {
			r.values[word] = true
		}
	}
}

func isWordPart(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }

var (
	// quotedOrDumped matches a quoted string, or the start of a printed structure.
	quotedOrDumped = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|map\[|\{[^{}:]*[:{]`)
	// introducesName matches the server's words before a quoted name or constant.
	introducesName = regexp.MustCompile(`(?:webhook|User|resource|group|namespaces?|PodSecurity|Policy|binding|unknown field| to| or) $|\.drop=\[$`)
)

// Text returns text from outside less quoted strings, printed structures and the
// object's values, and cut to a length that can be read.
func (r Redactor) Text(text string) string {
	var out strings.Builder
	for {
		match := quotedOrDumped.FindStringIndex(text)
		if match == nil {
			break
		}
		before, found := text[:match[0]], text[match[0]:match[1]]
		out.WriteString(before)
		switch inner := found[1 : len(found)-1]; {
		case found[0] != '"':
			out.WriteString(withheld)
			match[1] = match[0] + endOfStructure(text[match[0]:])
		case r.names[inner] && !r.values[inner], introducesName.MatchString(before) && !r.values[inner]:
			out.WriteString(found)
		default:
			out.WriteString(withheld)
		}
		text = text[match[1]:]
	}
	text = r.withoutValues(out.String() + text)
	if len(text) > maxTextLength {
		return strings.ToValidUTF8(text[:maxTextLength], "") + "..."
	}
	return text
}

func (r Redactor) withoutValues(text string) string {
	var found []string
	for value := range r.values {
		if len(value) >= minValueLength && strings.Contains(text, value) {
			found = append(found, value)
		}
	}
	if len(found) == 0 {
		return text
	}
	// Longer values are matched first. Otherwise "pass" would match in "pass-123", and "-123" would be shown.
	slices.SortFunc(found, func(a, b string) int { return len(b) - len(a) })
	for i, value := range found {
		found[i] = regexp.QuoteMeta(value)
		if len(value) < minWordLength && !strings.ContainsFunc(value, func(c rune) bool { return !isWordPart(c) || c > unicode.MaxASCII }) {
			found[i] = `\b` + found[i] + `\b`
		}
	}
	pattern, err := regexp.Compile(strings.Join(found, "|"))
	if err != nil { // the values are too long for a pattern
		return withheld
	}
	return pattern.ReplaceAllLiteralString(text, withheld)
}

// endOfStructure returns the length of the text up to the bracket that closes its
// first one, or all of it if none does.
func endOfStructure(text string) int {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{', c == '[':
			depth++
		case c == '}', c == ']':
			depth--
			if depth <= 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

var userInfo = regexp.MustCompile(`://[^/\s"]*@`)

// withoutUserInfo takes the user and the password out of each URL in a text.
func withoutUserInfo(text string) string { return userInfo.ReplaceAllLiteralString(text, "://") }
