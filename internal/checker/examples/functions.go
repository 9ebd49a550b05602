package examples

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"terraform.local/asplanned/internal/hclfile"
)

// pure holds the functions of the Terraform language that touch no file.
var pure = map[string]function.Function{
	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "log": stdlib.LogFunc,
	"max": stdlib.MaxFunc, "min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc, "signum": stdlib.SignumFunc,

	"chomp": stdlib.ChompFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc, "indent": stdlib.IndentFunc,
	"join": stdlib.JoinFunc, "lower": stdlib.LowerFunc, "regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc,
	"split": stdlib.SplitFunc, "strrev": stdlib.ReverseFunc, "substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc,
	"trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc,
	"trimsuffix": stdlib.TrimSuffixFunc, "upper": stdlib.UpperFunc,
	"startswith": predicate(strings.HasPrefix), "endswith": predicate(strings.HasSuffix), "strcontains": predicate(strings.Contains),
	"replace": ofStrings(3, replace),

	"chunklist": stdlib.ChunklistFunc, "coalesce": coalesce, "coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc,
	"concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc, "element": stdlib.ElementFunc,
	"flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc, "length": length, "lookup": lookup, "merge": stdlib.MergeFunc,
	"range": stdlib.RangeFunc, "reverse": stdlib.ReverseListFunc, "setintersection": stdlib.SetIntersectionFunc,
	"setproduct": stdlib.SetProductFunc, "setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc,
	"slice": stdlib.SliceFunc, "sort": stdlib.SortFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
	"alltrue": allTrue, "anytrue": anyTrue, "index": index, "one": one, "sum": sum,

	"cidrhost": cidrHost, "cidrsubnet": cidrSubnet,

	"csvdecode": stdlib.CSVDecodeFunc, "jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc,
	"yamldecode": yaml.YAMLDecodeFunc, "yamlencode": yaml.YAMLEncodeFunc,
	"base64encode": mapping(encodeBase64), "urlencode": mapping(url.QueryEscape),
	"base64decode": ofStrings(1, func(s []string) (cty.Value, error) {
		decoded, err := base64.StdEncoding.DecodeString(s[0])
		return cty.StringVal(string(decoded)), err
	}),
	"md5":      mapping(func(s string) string { return fmt.Sprintf("%x", md5.Sum([]byte(s))) }),
	"sha1":     mapping(func(s string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(s))) }),
	"sha256":   mapping(func(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }),
	"basename": mapping(filepath.Base), "dirname": mapping(filepath.Dir),
	"pathexpand": ofStrings(1, func(s []string) (cty.Value, error) {
		expanded, err := expandHome(s[0])
		return cty.StringVal(expanded), err
	}),

	"formatdate": stdlib.FormatDateFunc, "timeadd": stdlib.TimeAddFunc,
	"timestamp": nextMidnight, "plantimestamp": nextMidnight, "timecmp": ofStrings(2, compareTimes),

	"can": tryfunc.CanFunc, "try": tryfunc.TryFunc,
	"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
	"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	"tomap":     stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"sensitive": ofValues(1, func(v []cty.Value) (cty.Value, error) { return v[0].Mark(sensitive{}), nil }),
	// The mark stays: what was once sensitive is kept out of findings.
	"nonsensitive": ofValues(1, func(v []cty.Value) (cty.Value, error) { return v[0], nil }),
}

// ofValues makes a function that takes at least count arguments of any type.
// Their marks pass to the result.
func ofValues(count int, call func([]cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if len(args) < count {
				return cty.NilVal, fmt.Errorf("it takes %d arguments", count)
			}
			return call(args)
		},
	})
}

func ofStrings(count int, call func([]string) (cty.Value, error)) function.Function {
	spec := &function.Spec{Type: function.StaticReturnType(cty.DynamicPseudoType)}
	for range count {
		spec.Params = append(spec.Params, function.Parameter{Name: "str", Type: cty.String})
	}
	spec.Impl = func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		texts := make([]string, len(args))
		for i, arg := range args {
			texts[i] = arg.AsString()
		}
		return call(texts)
	}
	return function.New(spec)
}

func mapping(change func(string) string) function.Function {
	return ofStrings(1, func(s []string) (cty.Value, error) { return cty.StringVal(change(s[0])), nil })
}

func predicate(holds func(a, b string) bool) function.Function {
	return ofStrings(2, func(s []string) (cty.Value, error) { return cty.BoolVal(holds(s[0], s[1])), nil })
}

func encodeBase64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

// nextMidnight stands in for the present. It gives the same scenarios all day,
// and keeps a time that an example puts in the future there.
var nextMidnight = ofStrings(0, func([]string) (cty.Value, error) {
	const day = 24 * time.Hour
	return cty.StringVal(time.Now().UTC().Truncate(day).Add(day).Format(time.RFC3339)), nil
})

func compareTimes(s []string) (cty.Value, error) {
	a, errA := time.Parse(time.RFC3339, s[0])
	b, errB := time.Parse(time.RFC3339, s[1])
	return cty.NumberIntVal(int64(a.Compare(b))), errors.Join(errA, errB)
}

func replace(s []string) (cty.Value, error) {
	if old := s[1]; len(old) > 1 && strings.HasPrefix(old, "/") && strings.HasSuffix(old, "/") {
		pattern, err := regexp.Compile(old[1 : len(old)-1])
		if err != nil {
			return cty.NilVal, err
		}
		return cty.StringVal(pattern.ReplaceAllString(s[0], s[2])), nil
	}
	return cty.StringVal(strings.ReplaceAll(s[0], s[1], s[2])), nil
}

// These three take more in Terraform than their namesakes in cty do.
var (
	length = ofValues(1, func(v []cty.Value) (cty.Value, error) {
		if v[0].Type().IsObjectType() {
			return cty.NumberIntVal(int64(len(v[0].Type().AttributeTypes()))), nil
		}
		if v[0].Type() == cty.String {
			return stdlib.Strlen(v[0])
		}
		return stdlib.Length(v[0])
	})
	coalesce = ofValues(1, func(v []cty.Value) (cty.Value, error) {
		for _, value := range v {
			if !value.IsNull() && !value.RawEquals(cty.StringVal("")) {
				return value, nil
			}
		}
		return cty.NilVal, errors.New("every argument is null or empty")
	})
	lookup = ofValues(2, func(v []cty.Value) (cty.Value, error) {
		value, diags := hcl.Index(v[0], v[1], nil)
		switch {
		case !diags.HasErrors():
			return value, nil
		case len(v) > 2:
			return v[2], nil
		default:
			return cty.NilVal, errors.New("there is no such key, and no default")
		}
	})
)

func expandHome(name string) (string, error) {
	if !strings.HasPrefix(name, "~") {
		return name, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, name[1:]), err
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// functions adds those that read files from the module's folder. depth counts
// the templates that are being rendered.
func (m *module) functions(depth int) map[string]function.Function {
	locate := func(name string) string {
		// Without a home, the name is simply not found.
		if name, _ = expandHome(name); filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(m.dir, name)
	}
	reading := func(encode func(string) string) function.Function {
		return ofStrings(1, func(s []string) (cty.Value, error) {
			content, err := readFile(locate(s[0]))
			return cty.StringVal(encode(string(content))), err
		})
	}
	all := maps.Clone(pure)
	all["file"] = reading(func(s string) string { return s })
	all["filebase64"] = reading(encodeBase64)
	all["fileexists"] = ofStrings(1, func(s []string) (cty.Value, error) { return cty.BoolVal(isFile(locate(s[0]))), nil })
	all["templatefile"] = ofValues(2, func(v []cty.Value) (cty.Value, error) {
		if t := v[1].Type(); v[0].IsNull() || v[0].Type() != cty.String || v[1].IsNull() || !t.IsObjectType() && !t.IsMapType() {
			return cty.NilVal, errors.New("it takes a path and an object")
		}
		return m.render(locate(v[0].AsString()), v[1].AsValueMap(), depth+1)
	})
	return all
}

func (m *module) render(file string, variables map[string]cty.Value, depth int) (cty.Value, error) {
	if depth > deepestTemplate {
		return cty.NilVal, recursionError(filepath.Base(file))
	}
	content, err := readFile(file)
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
