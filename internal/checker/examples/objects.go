package examples

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/wire/schema"
)

// Objects holds, by an address such as "example_bucket.test", the objects that
// exist for the whole run. A reference to one may use what the provider computed.
type Objects map[string]cty.Value

// ErrNotCreated is the cause of a reference to an attribute that is still unknown.
var ErrNotCreated = errors.New("a prerequisite is created only with --apply")

// Add records an object with the configuration that it has. Whatever derives
// from a secret in either is secret. Of one that was not created, all that the
// provider would compute is unknown.
func (o Objects) Add(address string, state cty.Value, object *schema.Object, config scenario.Value, created bool) {
	attributes := map[string]cty.Value{}
	for _, field := range object.Fields {
		value := state.GetAttr(field.Name)
		if !created && field.Computed && value.IsNull() {
			value = cty.UnknownVal(field.Type)
		}
		configuredSecrets := config.Fields[field.Name].Where(func(v scenario.Value) bool { return v.Secret })
		if len(configuredSecrets)+len(object.Shape().Key(field.Name).Secrets(value)) > 0 {
			value = value.Mark(sensitive{})
		}
		attributes[field.Name] = value
	}
	o[address] = cty.ObjectVal(attributes)
}

// attributeOf returns the whole object for an empty name.
func attributeOf(object cty.Value, name, address string) (cty.Value, error) {
	value := object
	if name != "" {
		if !object.Type().HasAttribute(name) {
			return cty.NilVal, fmt.Errorf("%s is not in the schema", address)
		}
		value = object.GetAttr(name)
	}
	if !value.IsWhollyKnown() {
		return cty.NilVal, fmt.Errorf("it needs %s, and %w", address, ErrNotCreated)
	}
	return value, nil
}

// Drop removes the resource blocks with an address, since a check of
// such a block would overwrite and delete the object that stands for it.
func (s *Set) Drop(address string) {
	for _, m := range s.modules {
		m.resources = slices.DeleteFunc(m.resources, func(block *hclsyntax.Block) bool {
			return strings.Join(block.Labels, ".") == address
		})
	}
}

// Use lets the examples refer to objects.
func (s *Set) Use(objects Objects) {
	for _, m := range s.modules {
		m.objects = objects
	}
}

// UseEnvironment makes variables come from lookupEnv, as TF_VAR_NAME.
func (s *Set) UseEnvironment(lookupEnv func(string) (string, bool)) {
	for _, m := range s.modules {
		m.lookupEnv = lookupEnv
	}
}

// A Reference is a mention of a resource's address. Attribute is empty for the
// whole object. Argument is the top-level argument or block that it stands in.
type Reference struct{ Address, Attribute, Argument string }

// References lists what the examples of a type mention, also by way of local
// values and other resources.
func (s *Set) References(resourceType string) []Reference {
	var found []Reference
	for _, m := range s.modules {
		for _, block := range m.resources {
			if block.Labels[0] == resourceType {
				found = append(found, m.referencesIn(block.Body)...)
			}
		}
	}
	return found
}

// Traversals lists the references in a body and its blocks.
func Traversals(body *hclsyntax.Body) []hcl.Traversal {
	var found []hcl.Traversal
	for _, attribute := range body.Attributes {
		found = append(found, attribute.Expr.Variables()...)
	}
	for _, block := range body.Blocks {
		found = append(found, Traversals(block.Body)...)
	}
	slices.SortStableFunc(found, func(a, b hcl.Traversal) int { return a.SourceRange().Start.Byte - b.SourceRange().Start.Byte })
	return found
}

// ReferenceIn returns the first three names of a traversal.
func ReferenceIn(traversal hcl.Traversal) Reference {
	return Reference{Address: traversal.RootName() + "." + nameAt(traversal, 1), Attribute: nameAt(traversal, 2)}
}

func (m *module) referencesIn(body *hclsyntax.Body) (found []Reference) {
	seen := map[Reference]bool{}
	for name, attribute := range body.Attributes {
		found = append(found, m.references(name, attribute.Expr.Variables(), seen)...)
	}
	for _, block := range body.Blocks {
		found = append(found, m.references(hclfile.BlockName(block), Traversals(block.Body), seen)...)
	}
	return found
}

func (m *module) references(argument string, traversals []hcl.Traversal, seen map[Reference]bool) []Reference {
	var found []Reference
	for _, traversal := range traversals {
		reference := ReferenceIn(traversal)
		reference.Argument = argument
		if seen[reference] {
			continue
		}
		seen[reference], found = true, append(found, reference)
		if expr, ok := m.locals[nameAt(traversal, 1)]; ok && traversal.RootName() == "local" {
			found = append(found, m.references(argument, expr.Variables(), seen)...)
		}
		for _, block := range m.blocksNamed(reference) {
			found = append(found, m.references(argument, Traversals(block.Body), seen)...)
		}
		for _, block := range m.resources {
			if attribute, ok := block.Body.Attributes[reference.Attribute]; ok && strings.Join(block.Labels, ".") == reference.Address {
				found = append(found, m.references(argument, attribute.Expr.Variables(), seen)...)
			}
		}
	}
	return found
}

// An Evaluator gives another kind of file the language of the examples: its own
// variables and local values, the functions, and references to objects. It is
// safe for concurrent use once no more objects are added.
type Evaluator struct {
	mu sync.Mutex
	m  *module
}

// NewEvaluator takes the variable and locals blocks of a file in dir.
func NewEvaluator(dir string, body *hclsyntax.Body, objects Objects, lookupEnv func(string) (string, bool)) *Evaluator {
	m := newModule(dir)
	m.add(body, false)
	m.resources, m.objects, m.lookupEnv = nil, objects, lookupEnv
	return &Evaluator{m: m}
}

// Value evaluates an expression, in which the given names also exist.
func (e *Evaluator) Value(expr hcl.Expression, given map[string]cty.Value) (cty.Value, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.m.evaluate(expr, given)
}

// Config evaluates the body of a resource.
func (e *Evaluator) Config(body *hclsyntax.Body, object *schema.Object) (scenario.Value, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.m.config(body, object, nil, []string{"depends_on"})
}

// References lists what a body mentions, also by way of local values.
func (e *Evaluator) References(body *hclsyntax.Body) []Reference { return e.m.referencesIn(body) }

// ReferencesFrom is References for the expression of one argument.
func (e *Evaluator) ReferencesFrom(argument string, expr hcl.Expression) []Reference {
	return e.m.references(argument, expr.Variables(), map[Reference]bool{})
}
