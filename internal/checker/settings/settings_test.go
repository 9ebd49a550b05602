package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/wire/schema"
)

type catalog map[string]*schema.Object

func (c catalog) Resources() []string { return slices.Sorted(maps.Keys(c)) }

func (c catalog) Resource(name string) (*schema.Resource, error) {
	if c[name] == nil {
		return nil, fmt.Errorf("the provider has no resource type %q", name)
	}
	return &schema.Resource{Name: name, Object: c[name]}, nil
}

func optional(name string, t cty.Type) *schema.Field {
	return &schema.Field{Name: name, Type: t, Optional: true}
}

var shop = catalog{
	"shop_bucket": schema.NewObject(optional("name", cty.String), &schema.Field{Name: "id", Type: cty.String, Computed: true}),
	"shop_rules": schema.NewObject(
		optional("bucket", cty.String), optional("zones", cty.List(cty.String)), optional("tags", cty.Map(cty.String)), optional("body", cty.DynamicPseudoType),
		&schema.Field{Name: "id", Type: cty.String, Computed: true},
		&schema.Field{Name: "token", Type: cty.String, Optional: true, Sensitive: true},
		&schema.Field{Name: "rule", Block: true, Nesting: schema.List, Nested: schema.NewObject(optional("status", cty.String), optional("days", cty.Number))}),
}

func lookupEnv(name string) (string, bool) { return "7", name == "TF_VAR_job" }

// use does with a file all that a run does, with "b-1" as every computed id.
func use(content string) (file *File, rules Resource, err error) {
	if file, err = Parse([]byte(content), FileName, lookupEnv); err == nil {
		err = file.Check(shop)
	}
	if err != nil {
		return nil, rules, err
	}
	for _, p := range file.Prerequisites {
		resource, _ := shop.Resource(p.Type)
		config, err := file.Config(p, resource)
		if err != nil {
			return nil, rules, err
		}
		planned, _ := scenario.Decode(config, resource.Object)
		state := planned.AsValueMap()
		state["id"] = cty.StringVal("b-1")
		file.Objects.Add(p.Address(), cty.ObjectVal(state), resource.Object, config, true)
	}
	if resource, _ := shop.Resource("shop_rules"); file.Describes(resource.Name) {
		rules, _, err = file.Resource(resource)
	}
	return file, rules, err
}

const everything = `version = 1
variable "job" { default = "0" }
locals { name = "test-${var.job}" }
prerequisite "shop_bucket" "inner" { name = "${shop_bucket.outer.name}-inner" }
prerequisite "shop_bucket" "outer" { name = local.name }
prerequisite "shop_bucket" "other" {}
resource "shop_rules" {
  fixed = { bucket = "${shop_bucket.inner.id}/${shop_bucket.inner.name}", token = "hunter2" }
  hints = {
    rule.status = ["On", "Off"]
    "rule.days" = [30]
    zones       = ["a", ["b", "c"]]
  }
  import_id = "${self.bucket},${self.id}"
}
accept "shop_*" "converge" {
  path   = "rule[0].days"
  reason = "The API rounds."
}
`

func TestSettingsAreEvaluated(t *testing.T) {
	for name, content := range map[string]string{"plain": everything, "from Windows": "\ufeff" + strings.ReplaceAll(everything, "\n", "\r\n")} {
		file, rules, err := use(content)
		if err != nil {
			t.Fatal(name, err)
		}
		const want = `map[bucket:"b-1/test-7-inner" token:(sensitive)] map[rule.days:[30] rule.status:["On" "Off"] zones:["a" ["b", "c"]]]`
		if got := fmt.Sprint(rules.Fixed, rules.Hints); got != want {
			t.Errorf("%s: got %s", name, got)
		}
		if id, err := rules.ImportID(cty.ObjectVal(map[string]cty.Value{"bucket": cty.StringVal("a"), "id": cty.StringVal("b")})); id != "a,b" {
			t.Errorf("%s: the import ID is %q (%v)", name, id, err)
		}
		if needed := file.Needed(file.References("shop_rules")); len(needed) != 2 || needed[0].Name != "outer" || needed[1].Name != "inner" {
			t.Errorf("%s: want outer and then inner, got %v", name, needed)
		}
	}
}

var mistakes = map[string]string{
	`resorce "shop_rules" {}`:                                         `Did you mean "resource"`,
	`resource "shop_rule" {}`:                                         `Did you mean "shop_rules"`,
	`resource "shop_rules" { hint = {} }`:                             `Did you mean "hints"`,
	`resource "shop_rules" { hints = { rule.statsu = [] } }`:          `Did you mean "status"`,
	`resource "shop_rules" { hints = { bucket = "a" } }`:              "a list of values",
	`resource "shop_rules" { hints = { rule.days = ["many"] } }`:      "a number is required",
	`resource "shop_rules" { hints = { tags = [], tags = [] } }`:      "Duplicate key",
	`resource "shop_rules" { fixed = { id = "a" } }`:                  "Read-only",
	`resource "shop_rules" { fixed = { rule.days = 1 } }`:             "Only a whole argument",
	`resource "shop_rules" { fixed = { bucket = shop_bucket.a.id } }`: "Unknown reference",
	`resource "shop_rules" { fixed = { bucket = jsonencod(1) } }`:     `Did you mean "jsonencode"`,
	`resource "shop_rules" { import_id = self.buckt }`:                `Did you mean "bucket"`,
	`resource "shop_rules" { import_id = bucket }`:                    "Did you mean self.bucket",
	`prerequisite "shop_bucket" "a" { nme = "a" }`:                    `Did you mean "name"`,
	`prerequisite "shop_bucket" "a" { name = shop_bucket.a.id }`:      "lead in a circle",
	`accept "shop_rules" "converge" {}`:                               `"reason" is required`,
	`accept "shop_rules" "converge" { reason = " " }`:                 "needs a reason",
	`accept "shop_rules" "converges" { reason = "r" }`:                `Did you mean "converge"`,
	`accept "shop_[" "converge" { reason = "r" }`:                     "Unknown resource type",
	`version = 2`: "Upgrade asplanned",
	`locals { a = ` + strings.Repeat("[", 600): "Nested too deeply",
}

func TestAMistakeNamesItsLineAndTheFix(t *testing.T) {
	for content, want := range mistakes {
		_, _, err := use("# comment\n" + content + "\n")
		if got := strings.Join(strings.Fields(fmt.Sprint(err)), " "); !strings.Contains(got, want) || !strings.Contains(got, "asplanned.hcl:2:") {
			t.Errorf("%.80s: want %q on line 2, got %v", content, want, err)
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add(everything)
	for content := range mistakes {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if _, _, err := use(content); err != nil && (!strings.Contains(err.Error(), FileName) || strings.Contains(err.Error(), "\x1b")) {
			t.Errorf("want an error that names the file, in plain text: %q", err)
		}
	})
}
