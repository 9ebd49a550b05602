package examples

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/hashicorp/go-cty-funcs/filesystem"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"terraform.local/asplanned/internal/files/hclfile"
)

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// functions adds those that read files from the module's folder. depth counts
// the templates that are being rendered.
func (m *module) functions(depth int) map[string]function.Function {
	// The library's file functions would read a file of any size.
	reading := func(encode func([]byte) string) function.Function {
		return ofStrings(1, func(s []string) (cty.Value, error) {
			content, err := hclfile.Read(m.resolvePath(s[0]))
			return cty.StringVal(encode(content)), err
		})
	}
	all := maps.Clone(pure)
	all["file"] = reading(func(content []byte) string { return string(content) })
	all["filebase64"] = reading(base64.StdEncoding.EncodeToString)
	all["filebase64sha256"] = reading(base64SHA256)
	all["filemd5"] = reading(func(content []byte) string { return fmt.Sprintf("%x", md5.Sum(content)) })
	all["fileexists"] = ofStrings(1, func(s []string) (cty.Value, error) { return cty.BoolVal(isFile(m.resolvePath(s[0]))), nil })
	all["templatefile"] = ofValues(2, func(v []cty.Value) (cty.Value, error) {
		if t := v[1].Type(); v[0].IsNull() || v[0].Type() != cty.String || v[1].IsNull() || !t.IsObjectType() && !t.IsMapType() {
			return cty.NilVal, errors.New("it takes a path and an object")
		}
		return m.render(m.resolvePath(v[0].AsString()), v[1].AsValueMap(), depth+1)
	})
	return all
}

func (m *module) render(file string, variables map[string]cty.Value, depth int) (cty.Value, error) {
	if depth > deepestTemplate {
		return cty.NilVal, recursionError(filepath.Base(file))
	}
	content, err := hclfile.Read(file)
	if err != nil {
		return cty.NilVal, err
	}
	template, diags := hclfile.ParseTemplate(content, file, hcl.InitialPos)
	if diags.HasErrors() {
		return cty.NilVal, diags
	}
	value, diags := template.Value(&hcl.EvalContext{Variables: variables, Functions: m.functions(depth)})
	if !diags.HasErrors() {
		return value, nil
	}
	// Each level would repeat the message of the one inside it.
	if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diags[0]); ok {
		if recursion, ok := errors.AsType[recursionError](call.FunctionCallError()); ok {
			return cty.NilVal, recursion
		}
	}
	return cty.NilVal, diags[0]
}

// A recursionError names a template that is rendered within too many others.
type recursionError string

func (e recursionError) Error() string {
	return fmt.Sprintf("%s is recursive, or lies within more than %d other templates", string(e), deepestTemplate-1)
}

const deepestTemplate = 3

// resolvePath expands ~, and starts a relative path at the module's folder.
func (m *module) resolvePath(name string) string {
	// A name that cannot be expanded is simply not found.
	if expanded, err := filesystem.Pathexpand(cty.StringVal(name)); err == nil {
		name = expanded.AsString()
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(m.dir, name)
}

func base64SHA256(content []byte) string {
	sum := sha256.Sum256(content)
	return base64.StdEncoding.EncodeToString(sum[:])
}
