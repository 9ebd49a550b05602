package tracer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/files/tfconfig"
)

const stack = `
-- main.tf --
locals {
  built = timestamp()
  tags  = merge({ team = "a" }, { at = local.built })
}
variable "ttl" { default = "1h" }
provider "x" {
  alias  = "west"
  region = x_zone.z["a"].region
}
module "app" {
  source     = "git::example"
  tags       = local.tags
  ttl        = var.ttl
  providers  = { x = x.west }
  depends_on = [x_zone.z]
}
resource "x_zone" "z" {
  for_each = { a = { size = 1, seed = uuid() } }
  size     = each.value.size
}
resource "x_rule" "r" {
  target = module.app.id
  names  = [for z in x_zone.z : z.name]
  dynamic "port" {
    for_each = values(x_zone.z)[*].port
    content { number = port.value }
  }
  lifecycle { replace_triggered_by = [x_zone.z["a"].size] }
}
-- override.tf --
resource "x_zone" "z" { note = file("n") }
-- terraform.tfvars --
ttl = "24h"
-- more.tf.json --
{"resource": {"x_note": {"n": {"meta": {"text": "at ${local.built}"}}}}}
-- .terraform/modules/modules.json --
{"Modules": [{"Key": "app", "Dir": ".terraform/modules/app"}]}
-- .terraform/modules/app/main.tf --
variable "tags" {}
variable "ttl" {}
resource "x_app" "a" {
  ttl = var.ttl
  meta { labels = var.tags }
}
output "id" { value = x_app.a.id }
`

func load(t *testing.T, archive string) *Config {
	dir := t.TempDir()
	for _, f := range txtar.Parse([]byte(archive)).Files {
		path := filepath.Join(dir, f.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, f.Data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(dir, filepath.Join(dir, ".terraform"), false)
}

func describe(origins []Origin) string {
	var parts []string
	for _, o := range origins {
		text := o.Name + keyText(o.Value)
		if o.Kind == Reference {
			text = o.Block.Address + selector(o.Keys).String()
		}
		parts = append(parts, text+"@"+Place(o.Range))
	}
	return strings.Join(slices.Compact(parts), " ")
}

func TestAValueIsTracedToWhereItStarts(t *testing.T) {
	c := load(t, stack)
	labels := cty.GetAttrPath("meta").IndexInt(0).GetAttr("labels")
	app, rule := c.Block(`module.app.x_app.a`), c.Block("x_rule.r")
	for want, origins := range map[string][]Origin{
		`timestamp@main.tf:2`: app.Origins(labels.IndexString("at")),
		`a@main.tf:3`:         app.Origins(labels.IndexString("team")),
		`var.ttl@main.tf:13 24h@terraform.tfvars:1`: app.Origins(cty.GetAttrPath("ttl")),
		`1@main.tf:18`:                       c.Block(`x_zone.z["a"]`).Origins(cty.GetAttrPath("size")),
		`file@override.tf:1 n@override.tf:1`: c.Block(`x_zone.z`).Origins(cty.GetAttrPath("note")),
		`module.app.x_app.a"id"@.terraform/modules/app/main.tf:7`: rule.Origins(cty.GetAttrPath("target")),
		`x_zone.z"name"@main.tf:23`:                               rule.Origins(cty.GetAttrPath("names")),
		`x_zone.z"port"@main.tf:25`:                               rule.Origins(cty.GetAttrPath("port").IndexInt(3).GetAttr("number")),
		`x_zone.z"size"@main.tf:28`:                               rule.ReplaceTriggers(),
		`x_zone.z"region"@main.tf:8`:                              app.Provider().Origins(cty.GetAttrPath("region")),
		`at @more.tf.json:1 timestamp@main.tf:2`:                  c.Block("x_note.n").Origins(cty.GetAttrPath("meta").IndexInt(0).GetAttr("text")),
	} {
		if got := describe(origins); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	literal, ok := app.LiteralAt(cty.GetAttrPath("ttl"), cty.StringVal("24h"))
	if !ok || literal.Module.Downloaded || !app.Module.Downloaded ||
		string(literal.Range.SliceBytes(c.Source("terraform.tfvars"))) != `"24h"` {
		t.Errorf("the literal is the user's own, though the resource is not: %+v", literal)
	}
	if uses := c.UsesAt(literal.Range); len(uses) != 1 || uses[0].Block != app {
		t.Errorf("the literal reaches only the app: %+v", uses)
	}
	if uses := c.UsesOf("module.app.x_app.a", cty.GetAttrPath("id")); len(uses) != 1 || uses[0].Argument != "target" {
		t.Errorf("only the rule's target uses the id: %+v", uses)
	}
	if d := app.DependsOn(); len(d) != 1 || d[0].Holder != "module.app" || !d[0].Covers("x_zone.z") ||
		Place(d[0].Range) != "main.tf:15" {
		t.Errorf("the module's depends_on holds for the app: %+v", d)
	}
}

func TestLocalsThatDoubleOrLoopEndQuickly(t *testing.T) {
	text := "-- main.tf --\nresource \"x_y\" \"z\" {\na = local.l0\nb = local.loop\n}\nlocals {\nl60 = uuid()\nloop " +
		"= try(local.loop.a, local.loop.b)\n"
	for i := range 60 {
		text += fmt.Sprintf("l%d = \"${local.l%d}${local.l%[2]d}\"\n", i, i+1)
	}
	b := load(t, text+"}\n").Block("x_y.z")
	if got := describe(b.Origins(cty.GetAttrPath("a"))); got != "uuid@main.tf:6" {
		t.Error(got)
	}
	if got := describe(b.Origins(cty.GetAttrPath("b"))); !strings.Contains(got, "beyond the limit") {
		t.Error(got)
	}
}

func FuzzTrace(f *testing.F) {
	for _, file := range txtar.Parse([]byte(stack)).Files {
		f.Add(file.Data, strings.HasSuffix(file.Name, ".json"))
	}
	f.Fuzz(func(t *testing.T, source []byte, isJSON bool) {
		name := map[bool]string{false: "main.tf", true: "main.tf.json"}[isJSON]
		files := tfconfig.Parse(".", map[string][]byte{name: source})
		c := Read(func(key string) tfconfig.Files {
			if strings.Count(key, ".") > 1 {
				return nil
			}
			return files
		})
		for _, b := range c.ordered {
			b.DependsOn()
			c.UsesOf(b.Address, nil)
			for _, path := range b.Arguments() {
				if b.Setting(path).Range().Filename != name {
					t.Errorf("%#v is set in no file", path)
				}
				b.DynamicBlocks(path[0].(cty.GetAttrStep).Name)
				b.LiteralAt(path.IndexInt(0).GetAttr("a"), cty.True)
			}
		}
	})
}
