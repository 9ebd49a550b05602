package adopt

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Our kubernetes_manifest keeps a Secret's values out of `object`, so a reference
// to them stops working. This file finds those references without evaluating
// anything: it follows where a resource and its object may end up, through locals,
// module inputs and outputs, loops and function calls.

// A held is what a value may be, or contain: a resource, or only its object.
type held struct {
	resource *resource
	isObject bool
	// output is the name under which a module's value holds it, until a reference picks that output.
	output string
}

type holdings map[held]bool

// A name is something that one module can refer to, such as "local.x".
type name struct {
	module *module
	text   string
}

type secretTracer struct {
	names map[name]holdings
	// grew says that a name gained a holding, so references to it need another look.
	grew  bool
	found map[secretReference]bool
}

type secretReference struct {
	file     string
	line     int
	resource *resource
	section  string
}

// secretReferences lists the references to the values of those moved resources that may be Secrets.
func (t *tree) secretReferences(moved []*resource, storedKinds map[*resource][]string) []Finding {
	if !slices.ContainsFunc(t.files, func(f *file) bool { return bytes.Contains(f.Source, []byte("object")) }) {
		return nil
	}
	tracer := &secretTracer{names: map[name]holdings{}, found: map[secretReference]bool{}}
	isCertain := map[*resource]bool{}
	for _, r := range moved {
		if r.kind != "kubernetes_manifest" {
			continue
		}
		kinds := storedKinds[r]
		if kind := r.manifestKind(); kind != "" {
			kinds = []string{kind}
		}
		isCertain[r] = slices.Contains(kinds, "Secret")
		if isCertain[r] || len(kinds) == 0 || slices.Contains(kinds, "") {
			tracer.assign(name{r.module, r.address}, holdings{{resource: r}: true})
		}
	}
	for tracer.grew {
		tracer.grew = false
		for _, m := range t.modules {
			tracer.traceModule(m)
		}
	}
	var findings []Finding
	for ref := range tracer.found {
		reason := "if that is a Secret, this stops working"
		if isCertain[ref.resource] {
			reason = "this stops working"
		}
		findings = append(findings, Finding{File: ref.file, Line: ref.line, Subject: ref.resource.address + ".object." + ref.section, Reason: fmt.Sprintf(
			"%s, since we keep a Secret's values out of object; use manifest.%s, or the kubernetes_secret_v1 data source for what the cluster fills in",
			reason, ref.section)})
	}
	return findings
}

// manifestKind returns the kind that a kubernetes_manifest names literally, or "".
func (r *resource) manifestKind() string {
	for _, b := range slices.Backward(r.blocks) {
		if manifest := b.attribute("manifest"); manifest != nil {
			if kind := field(manifest, "kind"); kind != nil {
				text, _ := literal(kind)
				return text
			}
			break
		}
	}
	return ""
}

func (t *secretTracer) assign(n name, value holdings) {
	for h := range value {
		if t.names[n] == nil {
			t.names[n] = holdings{}
		}
		t.grew = t.grew || !t.names[n][h]
		t.names[n][h] = true
	}
}

func (t *secretTracer) traceModule(m *module) {
	for _, f := range m.files {
		s := scope{t, m, map[string]holdings{}}
		body, native := f.Body.(*hclsyntax.Body)
		if !native { // in JSON, only direct references are found
			attributes, _ := f.Body.JustAttributes()
			for _, attribute := range attributes {
				for _, traversal := range attribute.Expr.Variables() {
					s.traverse(traversal)
				}
			}
			continue
		}
		for _, b := range body.Blocks {
			s.traceTopLevel(b)
		}
	}
}

// traceTopLevel traces a block, and passes on what it gives a name.
func (s scope) traceTopLevel(b *hclsyntax.Block) {
	if b.Type == "resource" {
		s = s.with("self", s.names[name{s.module, b.Labels[0] + "." + b.Labels[1]}])
	}
	if forEach := b.Body.Attributes["for_each"]; forEach != nil {
		s = s.with("each", s.trace(forEach.Expr))
	}
	for argument, value := range s.traceBody(b.Body) {
		switch {
		case b.Type == "locals":
			s.assign(name{s.module, "local." + argument}, value)
		case b.Type == "output" && argument == "value":
			s.export(b.Labels, value)
		case b.Type == "module":
			i := slices.IndexFunc(s.module.calls, func(c *call) bool { return c.name == b.Labels[0] })
			for _, child := range s.module.calls[i].children {
				s.assign(name{child, "var." + argument}, value)
			}
		}
	}
}

func (s scope) export(outputLabels []string, value holdings) {
	for h := range value {
		h.output = strings.Join(outputLabels, "")
		for _, c := range s.module.callers {
			s.assign(name{c.parent, "module." + c.name}, holdings{h: true})
		}
	}
}

// traceBody returns what each argument may hold, having traced the nested blocks too.
func (s scope) traceBody(body *hclsyntax.Body) map[string]holdings {
	arguments := map[string]holdings{}
	for argument, attribute := range body.Attributes {
		if value := s.trace(attribute.Expr); len(value) > 0 {
			arguments[argument] = value
		}
	}
	for _, nested := range body.Blocks {
		inner := s
		if forEach := nested.Body.Attributes["for_each"]; forEach != nil && len(nested.Labels) == 1 {
			iterator := nested.Labels[0]
			if renamed := nested.Body.Attributes["iterator"]; renamed != nil {
				iterator = hcl.ExprAsKeyword(renamed.Expr)
			}
			inner = s.with(iterator, s.trace(forEach.Expr))
		}
		inner.traceBody(nested.Body)
	}
	return arguments
}

// A scope is a module and the loop variables in force at one place.
type scope struct {
	*secretTracer
	module *module
	bound  map[string]holdings
}

// splatItem is the name under which a scope holds the element of x[*].
const splatItem = "*"

func (s scope) with(variable string, value holdings) scope {
	s.bound = maps.Clone(s.bound)
	s.bound[variable] = value
	return s
}
