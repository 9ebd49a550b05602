package examples

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/collection"
	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/go-cty-funcs/filesystem"
	"github.com/hashicorp/go-cty-funcs/uuid"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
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

	"chunklist": stdlib.ChunklistFunc, "coalesce": collection.CoalesceFunc, "coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc,
	"concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc, "element": stdlib.ElementFunc,
	"flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc, "length": length, "lookup": lookup, "merge": stdlib.MergeFunc,
	"range": stdlib.RangeFunc, "reverse": stdlib.ReverseListFunc, "setintersection": stdlib.SetIntersectionFunc,
	"setproduct": stdlib.SetProductFunc, "setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc,
	"slice": stdlib.SliceFunc, "sort": stdlib.SortFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
	"alltrue": allTrue, "anytrue": anyTrue, "index": index, "one": one, "sum": sum,

	"cidrhost": cidr.HostFunc, "cidrnetmask": cidr.NetmaskFunc, "cidrsubnet": cidr.SubnetFunc, "cidrsubnets": cidr.SubnetsFunc,

	"csvdecode": stdlib.CSVDecodeFunc, "jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc,
	"yamldecode": yaml.YAMLDecodeFunc, "yamlencode": yaml.YAMLEncodeFunc,
	"base64encode": encoding.Base64EncodeFunc, "base64decode": encoding.Base64DecodeFunc, "urlencode": encoding.URLEncodeFunc,
	"md5": crypto.Md5Func, "sha1": crypto.Sha1Func, "sha256": crypto.Sha256Func, "sha512": crypto.Sha512Func, "uuidv5": uuid.V5Func,
	"base64sha256": ofStrings(1, func(s []string) (cty.Value, error) { return cty.StringVal(base64SHA256([]byte(s[0]))), nil }),
	"basename":     filesystem.BasenameFunc, "dirname": filesystem.DirnameFunc, "pathexpand": filesystem.PathExpandFunc,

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

func predicate(holds func(a, b string) bool) function.Function {
	return ofStrings(2, func(s []string) (cty.Value, error) { return cty.BoolVal(holds(s[0], s[1])), nil })
}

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

// These accept more types in Terraform than the functions of the same name in cty do.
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

// Terraform's functions of a list that cty lacks.
var (
	allTrue = ofElements(cty.Bool, 1, func(elements, _ []cty.Value) (cty.Value, error) {
		return cty.BoolVal(!slices.ContainsFunc(elements, func(v cty.Value) bool { return !v.RawEquals(cty.True) })), nil
	})
	anyTrue = ofElements(cty.Bool, 1, func(elements, _ []cty.Value) (cty.Value, error) {
		return cty.BoolVal(slices.ContainsFunc(elements, cty.True.RawEquals)), nil
	})
	sum = ofElements(cty.Number, 1, func(elements, _ []cty.Value) (cty.Value, error) {
		if len(elements) == 0 || slices.ContainsFunc(elements, cty.Value.IsNull) {
			return cty.NilVal, errors.New("the list is empty, or holds a null")
		}
		total := cty.Zero
		for _, element := range elements {
			total = total.Add(element)
		}
		return total, nil
	})
	one = ofElements(cty.DynamicPseudoType, 1, func(elements, _ []cty.Value) (cty.Value, error) {
		if len(elements) > 1 {
			return cty.NilVal, errors.New("the list has more than one element")
		}
		return append(elements, cty.NullVal(cty.DynamicPseudoType))[0], nil
	})
	index = ofElements(cty.DynamicPseudoType, 2, func(elements, rest []cty.Value) (cty.Value, error) {
		if at := slices.IndexFunc(elements, rest[0].RawEquals); at >= 0 {
			return cty.NumberIntVal(int64(at)), nil
		}
		return cty.NilVal, errors.New("the list does not hold the value")
	})
)

// ofElements is ofValues for a function whose first argument is a list, a set or
// a tuple. call gets its elements as typ, and the other arguments.
func ofElements(typ cty.Type, count int, call func(elements, rest []cty.Value) (cty.Value, error)) function.Function {
	return ofValues(count, func(v []cty.Value) (_ cty.Value, err error) {
		list := v[0]
		if t := list.Type(); list.IsNull() || !t.IsListType() && !t.IsSetType() && !t.IsTupleType() {
			return cty.NilVal, errors.New("it takes a list")
		}
		if !list.IsWhollyKnown() {
			return cty.DynamicVal, nil
		}
		elements := list.AsValueSlice()
		for i, element := range elements {
			if elements[i], err = convert.Convert(element, typ); err != nil {
				return cty.NilVal, err
			}
		}
		return call(elements, v[1:])
	})
}
