package kube

import (
	"strings"
	"testing"

	"terraform.local/asplanned/internal/provider/tree"
)

func testRedactor(t testing.TB) Redactor {
	object, err := tree.ParseJSON([]byte(`{"kind":"Pod","metadata":{"name":"webs"},
		"env":[{"name":"PASS","value":"hunter"}],"pin":123456,"odd":"a\"b<c\\d","file":"user = a\npassword = s3cr3tw0rd\n"}`))
	if err != nil {
		t.Fatal(err)
	}
	return NewRedactor(object)
}

func TestTextFromOutsideLosesItsValues(t *testing.T) {
	for text, want := range map[string]string{
		`pods "webs" is forbidden: User "guest" cannot patch`: `pods "webs" is forbidden: User "guest" cannot patch`,
		`duplicate key [name="PASS"], was "old \"one\""`:      `duplicate key [name="PASS"], was (withheld)`,
		`hunter, 'hunter', aHVudGVy and 123456 are weak`:      `(withheld), '(withheld)', (withheld) and (withheld) are weak`,
		`must be set to "hunter"`:                             `must be set to (withheld)`,
		`cannot be set to "a\"b<c\\d"`:                        `cannot be set to (withheld)`,
		`cannot be set to "a\"b\u003cc\\d"`:                   `cannot be set to (withheld)`,
		`s3cr3tw0rd is on a list`:                             `(withheld) is on a list`,
		`I refuse map[a:map[b:c]] and {"a":{"b":"}"}} too`:    `I refuse (withheld) and (withheld) too`,
		`should match [a-z]{1,63}`:                            `should match [a-z]{1,63}`,
	} {
		if got := testRedactor(t).Text(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestACauseKeepsItsReasonAndLosesItsValue(t *testing.T) {
	for message, want := range map[string]string{
		`Invalid value: -1: must be positive`:                            "Invalid value: must be positive",
		`Invalid value: "a: b": too odd`:                                 "Invalid value: too odd",
		`Invalid value: core.Spec{A:"x: y", B:[]int{1}}: is immutable`:   "Invalid value: is immutable",
		`Invalid value: {"a":["x: y"]}: is immutable`:                    "Invalid value: is immutable",
		`Invalid value: "old"`:                                           "Invalid value",
		"Invalid value: 1: may not change\n- Image: old\n+ Image: newer": "Invalid value: may not change",
	} {
		if got := testRedactor(t).cause(Cause{Reason: "FieldValueInvalid", Message: message}); got != want {
			t.Errorf("%s became %s, want %s", message, got, want)
		}
	}
}

func FuzzNoTextKeepsAKnownValue(f *testing.F) {
	f.Add(`Invalid value: "`, `": {a:[`)
	f.Fuzz(func(t *testing.T, before, after string) {
		got := testRedactor(t).cause(Cause{Reason: "FieldValueInvalid", Message: before + "s3cr3tw0rd" + after})
		if strings.Contains(got, "s3cr3tw0rd") {
			t.Errorf("got %s", got)
		}
	})
}
