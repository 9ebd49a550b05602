package spelling

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// maxDepth is far above that of any real document.
const maxDepth = 200

// JSON ignores space, escapes, the order of keys and the spelling of numbers. A key
// that stands twice is refused, because readers disagree on its value.
func JSON(text string) (string, bool) {
	if !json.Valid([]byte(text)) {
		return "", false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	standard, ok := nextJSON(decoder, 0)
	// The decoder puts that character in place of every broken one.
	return standard, ok && !strings.ContainsRune(standard, unicode.ReplacementChar)
}

func nextJSON(decoder *json.Decoder, depth int) (string, bool) {
	token, err := decoder.Token()
	if err != nil || depth > maxDepth {
		return "", false
	}
	switch token := token.(type) {
	case json.Number:
		return Number(token.String())
	case json.Delim:
		var parts []string
		for decoder.More() {
			part, ok := nextJSON(decoder, depth+1)
			if !ok {
				return "", false
			}
			parts = append(parts, part)
		}
		_, _ = decoder.Token() // the closing bracket of a valid document
		if token == '{' {
			return mapping(parts)
		}
		return sequence(parts), true
	case string:
		return strconv.Quote(token), true
	case bool:
		return strconv.FormatBool(token), true
	default:
		return "null", true
	}
}

func sequence(elements []string) string { return "[" + strings.Join(elements, ",") + "]" }

// mapping takes keys and values in turn.
func mapping(parts []string) (string, bool) {
	entries := map[string]string{}
	for pair := range slices.Chunk(parts, 2) {
		entries[pair[0]] = pair[0] + ": " + pair[1]
	}
	return "{" + strings.Join(slices.Sorted(maps.Values(entries)), ",") + "}", len(entries) == len(parts)/2
}

// YAML ignores layout, comments, quotes, anchors and the order of keys. Each document
// must be a mapping or a sequence: nearly any text is a scalar, in which " #" would
// start a comment.
func YAML(text string) (string, bool) {
	// A few aliases can stand for gigabytes.
	reader := yamlReader{budget: 1<<20 + 10*len(text)}
	var documents []string
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return strings.Join(documents, "\n---\n"), len(documents) > 0
		}
		if err != nil {
			return "", false
		}
		root := document.Content[0]
		if root.ShortTag() == "!!null" && root.Value == "" {
			continue // nothing follows the last ---
		}
		standard, ok := reader.node(root, 0)
		if !ok || root.Kind == yaml.ScalarNode {
			return "", false
		}
		documents = append(documents, standard)
	}
}

type yamlReader struct{ budget int }

func (r *yamlReader) node(node *yaml.Node, depth int) (string, bool) {
	r.budget -= 1 + len(node.Value)
	switch {
	case r.budget < 0 || depth > maxDepth:
		return "", false
	case node.Kind == yaml.AliasNode:
		return r.node(node.Alias, depth+1)
	case node.Kind == yaml.ScalarNode:
		return yamlScalar(node), true
	}
	parts := make([]string, len(node.Content))
	for i, inner := range node.Content {
		var ok bool
		if parts[i], ok = r.node(inner, depth+1); !ok {
			return "", false
		}
	}
	tag := node.ShortTag() + " "
	if tag == "!!map " || tag == "!!seq " {
		tag = ""
	}
	if node.Kind == yaml.SequenceNode {
		return tag + sequence(parts), true
	}
	standard, ok := mapping(parts)
	return tag + standard, ok
}

// Without quotes, YAML 1.1 reads these as booleans or as numbers in base 60, and YAML 1.2 as text.
var ambiguousText = regexp.MustCompile(`^(?i:y|n|yes|no|on|off)$|^[+-]?\d+(:[0-5]?\d)+(\.\d*)?$`)

func yamlScalar(node *yaml.Node) string {
	switch tag := node.ShortTag(); tag {
	case "!!str":
		if node.Style == 0 && ambiguousText.MatchString(node.Value) {
			return node.Value
		}
		return strconv.Quote(node.Value)
	case "!!null":
		return "null"
	case "!!bool":
		return strings.ToLower(node.Value)
	default:
		// A number stays as it is written: a reader that fills a string tells 1.10 from 1.1, and 3.0 from 3.
		return tag + " " + strconv.Quote(node.Value)
	}
}
