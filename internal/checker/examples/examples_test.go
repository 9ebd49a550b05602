package examples

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/wire/schema"
)

var thing = &schema.Resource{Name: "a_thing", Object: schema.NewObject(
	&schema.Field{Name: "v", Type: cty.DynamicPseudoType, Optional: true},
	&schema.Field{Name: "password", Type: cty.String, Optional: true, Sensitive: true},
	&schema.Field{Name: "rule", Block: true, Nesting: schema.List, Nested: schema.NewObject(&schema.Field{Name: "n", Type: cty.Number, Required: true})})}

func load(t *testing.T, files map[string]string) *Set {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(dir, filepath.Join(dir, "loop")); err != nil {
		t.Fatal(err)
	}
	set, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

const surroundings = `
variable "plain" { default = "default" }
variable "given" { default = "default" }
variable "unset" {}
variable "typed" {
  type    = object({ a = optional(number, 7) })
  default = {}
}
variable "hidden" {
  default   = "hunter2"
  sensitive = true
}
locals {
  twice  = "${local.once}${local.once}"
  once   = upper(var.plain)
  broken = local.broken
}
resource "other_thing" "o" {
  name = "neighbour"
  metadata {
    name  = local.once
    copy  = other_thing.o.metadata[0].name
    owner = other_thing.o.id
    inner { n = 1 }
    inner { n = 2 }
  }
}
`

func withBody(t *testing.T, body string) (*Set, []Example) {
	set := load(t, map[string]string{
		"main.tf": "\ufeffresource \"a_thing\" \"a\" {\r\n" + body + "\r\n}\r\n", "more.tf": surroundings, "terraform.tfvars": `given = "file"`,
		"a.yaml": "k: ${x}", "a.zip": "\xef\xbb\xbf\xff\x00", "self.tpl": `${templatefile("self.tpl", {})}`,
	})
	return set, set.Of(thing)
}

func TestAnExampleIsEvaluated(t *testing.T) {
	for body, want := range map[string]string{
		`v = [local.twice, var.given, var.typed.a]`:                                                       `{ v = ["DEFAULTDEFAULT", "file", 7] }`,
		`v = yamldecode(templatefile("${path.module}/a.yaml", { x = 1 }))`:                                `{ v = { k = 1 } }`,
		`v = [length("ab"), lookup({}, "a", 1), coalesce("", "b")]`:                                       `{ v = [2, 1, "b"] }`,
		`v = replace(other_thing.o.name, "/n(e)/", "$1")`:                                                 `{ v = "eighbour" }`,
		`v = { a = base64encode("x${var.hidden}"), b = 1 }`:                                               `{ v = { a = (sensitive), b = 1 } }`,
		`v = [alltrue([]), alltrue(["true", null]), anytrue([false, "true"]), anytrue([])]`:               `{ v = [true, false, true, false] }`,
		`v = [one(["a"]), one([]) == null, sum([1, "2.5"]), index(["a", "b"], "b")]`:                      `{ v = ["a", true, 3.5, 1] }`,
		`v = [cidrsubnet("10.0.0.0/16", 8, 2), cidrhost("10.0.0.0/24", -2)]`:                              `{ v = ["10.0.2.0/24", "10.0.0.254"] }`,
		`v = cidrsubnets("10.0.0.0/16", 8, 8)`:                                                            `{ v = ["10.0.0.0/24", "10.0.1.0/24"] }`,
		`v = base64sha256("a")`:                                                                           `{ v = "ypeBEsobvcr6wjGzmiPcTaeG7/gUfE5yuYB3ha/uSLs=" }`,
		`v = filebase64sha256("a.zip")`:                                                                   `{ v = "OhBa1uC6Qb5fXC2FTLRwD7VEWokkHk84UBtPTH/7LVg=" }`,
		`v = filemd5("a.zip")`:                                                                            `{ v = "523a612aefc4db72ff1acff56615fa79" }`,
		`v = sha512(var.hidden)`:                                                                          `{ v = (sensitive) }`,
		`v = one([var.hidden])`:                                                                           `{ v = (sensitive) }`,
		`v = [other_thing.o.metadata[0].name, other_thing.o.metadata[0].inner[1].n]`:                      `{ v = ["DEFAULT", 2] }`,
		`v = other_thing.o.metadata.0.copy`:                                                               `{ v = "DEFAULT" }`,
		`v = other_thing.o.metadata.name`:                                                                 `{ v = "DEFAULT" }`,
		`password = "literal"`:                                                                            `{ password = (sensitive) }`,
		"count = 0\nv = count.index\nlifecycle { ignore_changes = [v] }":                                  `{ v = 0 }`,
		"for_each = toset([\"k\"])\nv = each.value":                                                       `{ v = "k" }`,
		"rule { n = 1 }\ndynamic \"rule\" {\nfor_each = [2, 3]\niterator = r\ncontent { n = r.value }\n}": `{ rule = [{ n = 1 }, { n = 2 }, { n = 3 }] }`,
	} {
		if set, found := withBody(t, body); len(found) != 1 || found[0].Config.String() != want {
			t.Errorf("%s: got %v (skipped %v), want %s", body, found, set.Skipped, want)
		}
	}
}

func TestAnExampleThatCannotBeUsedIsReportedWithItsReason(t *testing.T) {
	for body, want := range map[string]string{
		`v = local.broken`:                  "local.broken refers to itself",
		`v = a_thing.a.v`:                   "a_thing.a.v refers to itself",
		`v = templatefile("self.tpl", {})`:  `"templatefile" failed: self.tpl is recursive`,
		`v = var.unset`:                     "set TF_VAR_unset",
		`v = other_thing.o.id`:              "it needs other_thing.o.id",
		`v = other_thing.o.metadata[0].uid`: "known only after an apply",
		`v = data.a.b.c`:                    "it needs data.a.b",
		`v = one([1, 2])`:                   "more than one element",
		`v = cidrhost("10.0.0.0/30", 9)`:    "does not accommodate",
		`v = nosuch(1)`:                     `no function named "nosuch"`,
		`v = file("/dev/zero")`:             "not a regular file",
		`v = tonumber(var.hidden)`:          "Invalid function argument",
		`rule {}`:                           "rule[0].n is required",
		`v = `:                              "Invalid expression",
	} {
		set, found := withBody(t, body)
		if len(found) > 0 || len(set.Skipped) != 1 || !strings.Contains(set.Skipped[0].Reason, want) || strings.Contains(set.Skipped[0].Reason, "hunter2") {
			t.Errorf("%s: skipped %v, want %q", body, set.Skipped, want)
		}
	}
}

const inJSON = `{
  "//": "comment",
  "variable": {"n": {"type": "list(number)", "default": ["2", 3]}, "text": {"default": "${kept}"}, "given": {}},
  "locals": {"name": "${upper(var.given)}-x"},
  "provider": {"a": [{"v": 1}, {"alias": "x", "v": 2}]},
  "resource": {"a_thing": {
    "one": {"//": "comment", "v": {"${local.name}": ["${var.n}", "${var.text}", "", null]}, "rule": {"n": 1}},
    "two": {"provider": "a.x", "rule": [{"n": 1}], "dynamic": {"rule": {"for_each": "${var.n}", "iterator": "r", "content": {"n": "${r.value}"}}}},
    "bad": {"rule": 7}
  }}
}`

func TestAnExampleInJSONSyntaxIsEvaluated(t *testing.T) {
	set := load(t, map[string]string{
		"main.tf.json": inJSON, "a.auto.tfvars.json": `{"given": "file"}`,
		"deep.tf.json": `{"locals": {"a": "${` + strings.Repeat("(", 600) + `"}}`,
	})
	var got []string
	for _, example := range set.Of(thing) {
		got = append(got, example.Alias+example.Config.String())
	}
	const want = `{ rule = [{ n = 1 }], v = { FILE-x = [[2, 3], "$${kept}", "", null] } } x{ rule = [{ n = 1 }, { n = 2 }, { n = 3 }] }`
	if strings.Join(got, " ") != want {
		t.Errorf("got %v", got)
	}
	if s := set.Skipped; len(s) != 2 || !strings.Contains(s[0].Reason, "Nested too deeply") || !strings.Contains(s[1].Where, "main.tf.json:9: a_thing.bad") {
		t.Errorf("skipped %v", s)
	}
	if block, err := set.Provider(thing.Object, "a"); err != nil || block.Config.String() != "{ v = 1 }" {
		t.Errorf("the provider block is %v (%v)", block, err)
	}
}

func TestABackendIsRefusedInAnySyntaxEvenInABrokenFile(t *testing.T) {
	for name, content := range map[string]string{
		"a.tf.json": `{"terraform": [{"backend": {"s3": {}}}]}`,
		"b.tf.json": `{"terraform": {"cloud": {}},}`,
		"c.tf":      "x = (\nterraform {\nbackend \"s3\" {}\n}",
	} {
		file := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(file); err == nil || !strings.Contains(err.Error(), "configures a backend") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOneFileIsRefusedForABackendBesideIt(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ beside, want string }{
		{`resource "a_thing" "b" {}`, "1 example"},
		{"terraform {\nbackend \"s3\" {}\n}", "beside.tf configures a backend"},
	} {
		err := errors.Join(os.WriteFile("main.tf", []byte(`resource "a_thing" "a" {}`), 0o600), os.WriteFile("beside.tf", []byte(c.beside), 0o600))
		if err != nil {
			t.Fatal(err)
		}
		set, err := Load("main.tf")
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(len(set.Of(thing)), " example")
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestLocalValuesThatDoubleAreRefusedEarly(t *testing.T) {
	for _, doubling := range []string{`"${%[1]s}${%[1]s}"`, `[%[1]s, %[1]s]`} {
		content := "resource \"a_thing\" \"a\" { v = local.l8 }\nlocals {\nl0 = format(\"%99999d\", 1)\n"
		for i := range 8 {
			content += fmt.Sprintf("l%d = %s\n", i+1, fmt.Sprintf(doubling, fmt.Sprint("local.l", i)))
		}
		set := load(t, map[string]string{"main.tf": content + "}"})
		if found := set.Of(thing); len(found) > 0 || !regexp.MustCompile(`main.tf:10,.*larger than the limit of 8 MiB`).MatchString(set.Skipped[0].Reason) {
			t.Errorf("%s: skipped %v", doubling, set.Skipped)
		}
	}
}

func TestTheProviderBlockIsNeverAGuess(t *testing.T) {
	const aliased = "provider \"a\" {\nalias = \"x\"\nv = 2\n}\n"
	for content, want := range map[string]string{
		aliased + `provider "a" { v = 1 }`:                                                            "{ v = 1 }",
		aliased + `provider "b" { v = 1 }`:                                                            "{ v = 2 }",
		aliased + strings.ReplaceAll(aliased, "2", "3"):                                               "differ",
		`provider "a" { v = module.cluster.host }`:                                                    "cannot be used",
		"terraform {\nrequired_providers {\nb = { source = \"x/a\" }\n}\n}\nprovider \"b\" { v = 4 }": "{ v = 4 }",
	} {
		block, err := load(t, map[string]string{"main.tf": content}).Provider(thing.Object, "a")
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && (block == nil || block.Config.String() != want) {
			t.Errorf("%s: got %v, %v, want %s", content, block, err, want)
		}
	}
}
