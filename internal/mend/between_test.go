package mend_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/mend"
)

func TestEquivalencesBetweenNamesTheLeastClaim(t *testing.T) {
	parse := func(text string) cty.Value {
		expr, _ := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
		value, _ := expr.Value(nil)
		return value
	}
	for _, c := range [][3]string{
		{`"24h"`, `"86400"`, "[duration]"},
		{`"30d"`, `"2592000"`, "[duration]"},
		{`"0644"`, `"644"`, "[]"},
		{`"a"`, `"a"`, "[]"},
		{`"a"`, `"b"`, "[]"},
		{`"1m"`, `"1M"`, "[]"},
		{`"Example.com"`, `"example.com."`, "[case trailing_dot]"},
		{`"{\"a\": 1}"`, `"{\"a\":1}"`, "[json]"},
		{`"v: 1.10"`, `"v: 1.1"`, "[]"},
		{`["a", "b"]`, `["b", "a"]`, "[order]"},
		{`{a = "1Gi"}`, `{a = "1024Mi"}`, "[quantity]"},
		{`""`, `null`, "[empty]"},
		{`null`, `false`, "[empty]"},
		{`false`, `null`, "[]"},
		{`{a = 0}`, `{a = null}`, "[]"},
	} {
		if got := fmt.Sprint(mend.EquivalencesBetween(parse(c[0]), parse(c[1]))); got != c[2] {
			t.Errorf("%s and %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
