package examples

import (
	"strings"
	"testing"
)

func TestTheProviderBlockIsTheOneThatACLIWouldUse(t *testing.T) {
	const (
		fromVariable = "provider \"a\" { v = var.account }\nvariable \"account\" { default = \"prod\" }"
		literal      = `provider "a" { v = "prod" }`
		sandbox      = `provider "a" { v = "sandbox" }`
		want         = `{ v = "sandbox" }`
	)
	for name, files := range map[string]map[string]string{
		"a variable's default": {"variables.tf": fromVariable, "override.tf": `variable "account" { default = "sandbox" }`},
		"another argument":     {"z.tf": sandbox, "override.tf": `provider "a" {}`},
		"a local value":        {"z.tf": "provider \"a\" { v = local.a }\nlocals { a = \"prod\" }", "a_override.tf": `locals { a = "sandbox" }`},
		"an argument":          {"z.tf": literal, "override.tf": sandbox},
		"an argument in JSON":  {"z.tf": literal, "override.tf.json": `{"provider": {"a": {"v": "sandbox"}}}`},
		"the last override":    {"z.tf": literal, "a_override.tf": literal, "b_override.tf": sandbox},
		"another alias":        {"z.tf": sandbox, "override.tf": "provider \"a\" {\nalias = \"x\"\nv = \"prod\"\n}"},
		"a .tofu file":         {"main.tf": literal, "main.tofu": sandbox},
		"a .tofu override":     {"z.tf": literal, "override.tf": `provider "a" { password = "x" }`, "override.tofu": sandbox},
		"variable files":       {"z.tf": fromVariable, "terraform.tfvars": `account = "prod"`, "terraform.tfvars.json": `{"account": "sandbox"}`},
		"an automatic one":     {"z.tf": fromVariable, "terraform.tfvars": `account = "prod"`, "a.auto.tfvars": `account = "sandbox"`},
		"CRLF and a BOM":       {"z.tf": literal, "override.tf": "\ufeffprovider \"a\" {\r\n  v = \"sandbox\"\r\n}\r\n"},
	} {
		if block, err := load(t, files).Provider(thing.Object, "a"); err != nil || block == nil || block.Config.String() != want {
			t.Errorf("%s: got %v, %v", name, block, err)
		}
	}
}

func TestNoProviderBlockIsUsedBesideAnOverrideThatCannotBeRead(t *testing.T) {
	for _, name := range []string{"override.tf", "terraform.tfvars"} {
		block, err := load(t, map[string]string{"main.tf": `provider "a" { v = "prod" }`, name: "v = ("}).Provider(thing.Object, "a")
		if block != nil || err == nil || !strings.Contains(err.Error(), name+" cannot be read") {
			t.Errorf("%s: got %v, %v", name, block, err)
		}
	}
}

func TestAnOverrideReplacesAResourcesArgumentsAndAllBlocksOfAType(t *testing.T) {
	const native = "resource \"a_thing\" \"a\" {\nv = 1\nrule { n = 1 }\ndynamic \"rule\" {\nfor_each = [2]\ncontent { n = 2 }\n}\n}"
	const inJSON = `{"resource": {"a_thing": {"a": {"v": 1, "rule": {"n": 1}, "dynamic": {"rule": {"for_each": [2], "content": {"n": 2}}}}}}}`
	for _, c := range []struct{ file, content, want string }{
		{"override.tf", `resource "a_thing" "a" { v = 9 }`, `{ rule = [{ n = 1 }, { n = 2 }], v = 9 }`},
		{"override.tf", "resource \"a_thing\" \"a\" {\nrule { n = 9 }\n}", `{ rule = [{ n = 9 }], v = 1 }`},
		{"override.tf.json", `{"resource": {"a_thing": {"a": {"rule": {"n": 9}}}}}`, `{ rule = [{ n = 9 }], v = 1 }`},
	} {
		for base, content := range map[string]string{"z.tf": native, "z.tf.json": inJSON} {
			set := load(t, map[string]string{base: content, c.file: c.content})
			if found := set.Of(thing); len(found) != 1 || found[0].Config.String() != c.want {
				t.Errorf("%s over %s: got %v (skipped %v)", c.content, base, found, set.Skipped)
			}
		}
	}
}
