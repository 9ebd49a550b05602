package cliconfig

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/hcl/ast"
	"github.com/hashicorp/hcl/hcl/parser"
	"github.com/hashicorp/hcl/hcl/token"
	jsonparser "github.com/hashicorp/hcl/json/parser"

	"terraform.local/asplanned/internal/files/bom"
)

// maxBrackets bounds the parser's recursion, far above any real configuration.
const maxBrackets = 10_000

// An item is an argument or a block, whichever of HCL 1 and JSON it was written in.
// A block's label is an item of its own inside it.
type item struct {
	name string
	// body is the content of a block.
	body []item
	// source is the value of an argument in HCL 1, and empty for a block.
	source string
	// texts holds the value of a string, or the strings in a list.
	texts []string
}

func (i item) text() string { return strings.Join(i.texts, "") }

// argument returns the last item of that name in a block, or an empty one.
func (i item) argument(name string) item {
	var found item
	for _, nested := range i.body {
		if nested.name == name {
			found = nested
		}
	}
	return found
}

func parse(content []byte) (items []item, err error) {
	// The library panics on some malformed strings.
	defer func() {
		if cause := recover(); cause != nil {
			items, err = nil, fmt.Errorf("%v", cause)
		}
	}()
	if bytes.Count(content, []byte("{"))+bytes.Count(content, []byte("[")) > maxBrackets {
		return nil, fmt.Errorf("it has more than %d blocks and lists", maxBrackets)
	}
	if text, err := bom.Strip(content); err != nil || len(text) < len(content) {
		return nil, errors.New("the CLI reads it only as UTF-8 without a byte-order mark: save it as that")
	}
	parseFile := parser.Parse
	if bytes.HasPrefix(bytes.TrimSpace(content), []byte("{")) {
		parseFile = jsonparser.Parse
	}
	file, err := parseFile(content)
	if err != nil {
		return nil, err
	}
	return itemsOf(file.Node.(*ast.ObjectList)), nil
}

func itemsOf(list *ast.ObjectList) []item {
	var items []item
	for _, entry := range list.Items {
		nested := itemsFor(entry.Val)
		for at := len(entry.Keys) - 1; at >= 0; at-- {
			for i := range nested {
				nested[i].name = entry.Keys[at].Token.Value().(string)
			}
			if at > 0 {
				nested = []item{{body: nested}}
			}
		}
		items = append(items, nested...)
	}
	return items
}

// itemsFor converts a value. A list of objects stands for as many blocks, and null for nothing.
func itemsFor(node ast.Node) []item {
	switch node := node.(type) {
	case *ast.ObjectType:
		return []item{{body: itemsOf(node.List)}}
	case *ast.ListType:
		var blocks []item
		var sources, texts []string
		for _, value := range node.List {
			for _, element := range itemsFor(value) {
				if element.source == "" {
					blocks = append(blocks, element)
					continue
				}
				sources = append(sources, element.source)
				texts = append(texts, element.texts...)
			}
		}
		if len(blocks) > 0 {
			return blocks
		}
		return []item{{source: "[" + strings.Join(sources, ", ") + "]", texts: texts}}
	case *ast.LiteralType:
		switch {
		case node.Token.Text == "":
			return nil
		case node.Token.Type == token.STRING, node.Token.Type == token.HEREDOC:
			return []item{stringArgument("", node.Token.Value().(string))}
		default:
			return []item{{source: node.Token.Text}}
		}
	}
	return nil
}

func stringArgument(name, value string) item {
	return item{name: name, source: quote(value), texts: []string{value}}
}

// quote also escapes the dollar sign, since HCL 1 reads no escapes inside "${…}".
func quote(text string) string { return strings.ReplaceAll(strconv.Quote(text), "$", `\u0024`) }

// writeItem writes HCL 1. With labelled, the one item inside a block is written as its label.
func writeItem(out *bytes.Buffer, i item, labelled bool) {
	out.WriteString(quote(i.name) + " ")
	switch {
	case i.source != "":
		out.WriteString("= " + i.source + "\n")
	case labelled && len(i.body) == 1 && i.body[0].source == "":
		writeItem(out, i.body[0], false)
	default:
		out.WriteString("{\n")
		for _, nested := range i.body {
			writeItem(out, nested, false)
		}
		out.WriteString("}\n")
	}
}
