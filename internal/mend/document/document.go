// Package document finds and copies the keys that one JSON or YAML text has and another lacks.
//
// A key inside another is named with a dot, as in metadata.uid, and without the position of any array on the way.
package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"terraform.local/asplanned/internal/mend/spelling"
)

// An Addition is a key that only the fuller of two texts has.
type Addition struct {
	Key string
	// IsEmpty is set if its value is null, "", 0, false or an empty collection.
	IsEmpty bool
}

// Merge returns text with those additions of fuller that keep accepts. If the result means
// the same as fuller, it is fuller itself. It is text if either of them is no document.
func Merge(text, fuller string, keep func(Addition) bool) string {
	for _, f := range formats {
		meaning, ok := f.standard(fuller)
		if _, alsoOK := f.standard(text); !ok || !alsoOK {
			continue
		}
		target, source := f.parse(text), f.parse(fuller)
		if target == nil || source == nil || !merge(target, source, "", keep) {
			return text
		}
		merged := f.write(target)
		switch standard, ok := f.standard(merged); {
		case !ok:
			return text
		case standard == meaning:
			return fuller
		default:
			return merged
		}
	}
	return text
}

// merge reports whether it has added anything.
func merge(target, source *yaml.Node, prefix string, keep func(Addition) bool) (added bool) {
	switch {
	case target.Kind != source.Kind:
	case target.Kind == yaml.SequenceNode && len(target.Content) == len(source.Content):
		for i := range target.Content {
			added = merge(target.Content[i], source.Content[i], prefix, keep) || added
		}
	case target.Kind == yaml.MappingNode:
		own := map[string]*yaml.Node{}
		for pair := range slices.Chunk(target.Content, 2) {
			own[pair[0].Value] = pair[1]
		}
		for pair := range slices.Chunk(source.Content, 2) {
			key := prefix + pair[0].Value
			if value, ok := own[pair[0].Value]; ok {
				added = merge(value, pair[1], key+".", keep) || added
			} else if keep(Addition{key, isEmpty(pair[1])}) {
				target.Content, added = append(target.Content, pair...), true
			}
		}
	}
	return added
}

func isEmpty(node *yaml.Node) bool {
	switch {
	case node.Kind != yaml.ScalarNode:
		return node.Kind != yaml.AliasNode && len(node.Content) == 0
	case node.ShortTag() == "!!str":
		return node.Value == ""
	default:
		return node.ShortTag() == "!!null" || node.Value == "0" || node.Value == "false"
	}
}

// A format reads a text into YAML's tree, which keeps the order of keys and the digits of numbers.
type format struct {
	// standard also vouches that the text is valid, and within the limits of size and depth.
	standard func(string) (string, bool)
	// parse returns nil for a text that holds several documents.
	parse func(string) *yaml.Node
	write func(*yaml.Node) string
}

var formats = []format{{spelling.JSON, parseJSON, writeJSON}, {spelling.YAML, parseYAML, writeYAML}}

func parseYAML(text string) *yaml.Node {
	var first, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&first) != nil || !errors.Is(decoder.Decode(&second), io.EOF) {
		return nil
	}
	return first.Content[0]
}

func writeYAML(node *yaml.Node) string {
	written, _ := yaml.Marshal(node) // Merge reads the result again
	return string(written)
}

// parseJSON keeps each scalar as its text in JSON, except that a string is decoded.
func parseJSON(text string) *yaml.Node {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var next func() *yaml.Node
	next = func() *yaml.Node {
		token, _ := decoder.Token() // the text is valid
		switch token := token.(type) {
		case json.Delim:
			node := &yaml.Node{Kind: yaml.SequenceNode}
			if token == '{' {
				node.Kind = yaml.MappingNode
			}
			for decoder.More() {
				node.Content = append(node.Content, next())
			}
			_, _ = decoder.Token() // the closing bracket
			return node
		case string:
			return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: token}
		case nil:
			return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
		default:
			return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}
		}
	}
	return next()
}

func writeJSON(node *yaml.Node) string {
	var parts []string
	switch {
	case node.Kind == yaml.SequenceNode:
		for _, element := range node.Content {
			parts = append(parts, writeJSON(element))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case node.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			parts = append(parts, writeJSON(pair[0])+":"+writeJSON(pair[1]))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case node.Tag == "!!str":
		quoted, _ := json.Marshal(node.Value) // a string always encodes
		return string(quoted)
	default:
		return node.Value
	}
}
