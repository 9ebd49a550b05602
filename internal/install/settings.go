package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/hcl/ast"
	"github.com/hashicorp/hcl/hcl/parser"
	"github.com/hashicorp/hcl/hcl/token"
	jsonparser "github.com/hashicorp/hcl/json/parser"

	"terraform.local/asplanned/internal/release"
)

// A method is one block inside provider_installation.
type method struct {
	kind             string // "direct", "filesystem_mirror", "network_mirror", ...
	path             string
	include, exclude []string
}

// offersUs reports whether init asks this method for our provider.
func (m method) offersUs() bool {
	return (len(m.include) == 0 || slices.ContainsFunc(m.include, matchesUs)) && !slices.ContainsFunc(m.exclude, matchesUs)
}

// matchesUs reads an address pattern. One without a host means the public registry.
func matchesUs(pattern string) bool {
	return slices.EqualFunc(strings.Split(pattern, "/"), strings.Split(release.Address, "/"),
		func(want, part string) bool { return want == "*" || strings.EqualFold(want, part) })
}

// installationMethods reads a CLI configuration, which is written in HCL 1 or
// JSON. explicit says that it has a provider_installation block: even an empty
// one turns the implied mirrors off.
func installationMethods(content []byte) (methods []method, explicit bool, err error) {
	// The library panics on some malformed strings.
	defer func() {
		if cause := recover(); cause != nil {
			methods, explicit, err = nil, false, fmt.Errorf("%v", cause)
		}
	}()
	parse := parser.Parse
	if strings.HasPrefix(strings.TrimSpace(string(content)), "{") {
		parse = jsonparser.Parse
	}
	file, err := parse(content)
	if err != nil {
		return nil, false, err
	}
	for _, block := range children(file.Node) {
		if block.name != "provider_installation" {
			continue
		}
		explicit = true
		for _, nested := range children(block.value) {
			if nested.name != "dev_overrides" {
				methods = append(methods, readMethod(nested))
			}
		}
	}
	return methods, explicit, nil
}

func readMethod(block child) method {
	m := method{kind: block.name}
	for _, argument := range children(block.value) {
		switch values := stringsIn(argument.value); argument.name {
		case "path":
			m.path = strings.Join(values, "")
		case "include":
			m.include = values
		case "exclude":
			m.exclude = values
		}
	}
	return m
}

type child struct {
	name  string
	value ast.Node
}

// children lists the blocks and arguments of an object. The JSON parser folds
// nested objects into one item with several keys, which this unfolds.
func children(node ast.Node) []child {
	if object, ok := node.(*ast.ObjectType); ok {
		node = object.List
	}
	list, ok := node.(*ast.ObjectList)
	if !ok {
		return nil
	}
	var result []child
	for _, item := range list.Items {
		value := item.Val
		if len(item.Keys) > 1 {
			value = &ast.ObjectList{Items: []*ast.ObjectItem{{Keys: item.Keys[1:], Val: item.Val}}}
		}
		if len(item.Keys) > 0 {
			result = append(result, child{strings.Trim(item.Keys[0].Token.Text, `"`), value})
		}
	}
	return result
}

func stringsIn(node ast.Node) []string {
	var values []string
	switch node := node.(type) {
	case *ast.ListType:
		for _, element := range node.List {
			values = append(values, stringsIn(element)...)
		}
	case *ast.LiteralType:
		if node.Token.Type == token.STRING {
			values = append(values, node.Token.Value().(string))
		}
	}
	return values
}
