package adopt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/adopt"
)

func TestEachReferenceToASecretsValuesIsListed(t *testing.T) {
	// Each line that must be listed says so.
	tree := files{
		"main.tf": configured + `
resource "kubernetes_manifest" "s" {
  manifest = { apiVersion = "v1", kind = "Secret" }
  lifecycle {
    postcondition { condition = self.object.data.a != "" } # listed
  }
}
resource "kubernetes_manifest" "file" { manifest = yamldecode(file("a.yaml")) }
resource "kubernetes_manifest" "map" { manifest = { "kind" = "ConfigMap" } }
locals {
  direct   = kubernetes_manifest.s.object.data.token # listed
  indexed  = kubernetes_manifest.s[var.key]["object"]["data"] # listed
  splat    = kubernetes_manifest.s[*].object.stringData # listed
  legacy   = kubernetes_manifest.s.*.object.data # listed
  text     = "a ${base64decode(kubernetes_manifest.s[0].object.data.a)}" # listed
  hidden   = lookup(kubernetes_manifest.s.object, "data", {}) # listed
  loop     = { for k, v in kubernetes_manifest.s : k => try(v.object.data, null) } # listed
  later    = one(local.object).data # listed
  object   = [kubernetes_manifest.s.object]
  unknown  = kubernetes_manifest.file.object.data # listed
  output   = module.child.secret.data # listed
  instance = module.child["a"].secret.data # listed
  sibling  = module.child.other.data
  manifest = kubernetes_manifest.s.manifest.data
  label    = kubernetes_manifest.s.object.metadata.labels.data
  other    = kubernetes_manifest.map.object.data
  source   = data.kubernetes_manifest.s.object.data
  shadowed = [for kubernetes_manifest in var.list : kubernetes_manifest.s.object.data]
}
resource "terraform_data" "each" {
  for_each = kubernetes_manifest.s
  input    = each.value.object.data # listed
  dynamic "b" {
    for_each = local.object
    content { a = b.value.data } # listed
  }
}
module "child" {
  source = "./child"
  given  = kubernetes_manifest.s.object
}
`,
		"child/main.tf": `
resource "kubernetes_manifest" "own" { manifest = { kind = "Secret" } }
output "secret" { value = kubernetes_manifest.own.object }
output "given" { value = var.given.data } # listed
output "other" { value = var.other.data }
`,
		"a.tf.json": `{"output": {"a": {"value": "${kubernetes_manifest.s.object.data.a}", "description": "# listed"}}}`,
	}
	dir := tree.write(t)
	breaks := listed(preview(t, dir).Breaks, dir)
	for name, content := range tree {
		for i, line := range strings.Split(content, "\n") {
			if strings.Contains("\n"+breaks, fmt.Sprintf("\n%s:%d: kubernetes_manifest", name, i+1)) != strings.Contains(line, "# listed") {
				t.Errorf("wrong about %s:%d: %s", name, i+1, line)
			}
		}
	}
	expectText(t, breaks, "main.tf:14: kubernetes_manifest.s.object.data: this stops working", "kubernetes_manifest.file.object.data: if that is a Secret")
}

// stateOf returns a state that holds resources in JSON.
func stateOf(resources ...string) string {
	return `{"version": 4, "resources": [` + strings.Join(resources, ",") + `]}`
}

func stored(module, address string, instances ...string) string {
	resourceType, name, _ := strings.Cut(address, ".")
	return fmt.Sprintf(`{"module": %q, "mode": "managed", "type": %q, "name": %q, "instances": [%s]}`, module, resourceType, name, strings.Join(instances, ","))
}

func TestTheStateTellsWhetherAComputedManifestIsASecret(t *testing.T) {
	for kind, want := range map[string]int{"Secret": 1, "ConfigMap": 0} {
		dir := files{
			"main.tf":           configured + manifest + `output "a" { value = kubernetes_manifest.x.object.data }`,
			"terraform.tfstate": stateOf(stored("", "kubernetes_manifest.x", `{"attributes": {"manifest": {"value": {"kind": "`+kind+`"}}}}`)),
		}.write(t)
		if breaks := listed(preview(t, dir).Breaks, dir); strings.Count(breaks, "data: this stops working") != want || strings.Count(breaks, "\n") != want {
			t.Errorf("%s: %q", kind, breaks)
		}
	}
}

func TestAModuleThatNewlyDependsOnItsCallerIsListedOnce(t *testing.T) {
	dir := files{
		"main.tf":         configured + "module \"a\" { source = \"./a\" }\nmodule \"time\" { source = \"./time\" }\nmodule \"already\" { source = \"./already\" }\n",
		"a/main.tf":       "\nmodule \"b\" { source = \"../b\" }\n",
		"b/main.tf":       manifest,
		"time/main.tf":    static,
		"already/main.tf": "terraform {\n  required_providers {\n    aws = { configuration_aliases = [aws.west] }\n  }\n}\n" + manifest,
	}.write(t)
	breaks := listed(run(t, adopt.Adopt, dir).Breaks, dir)
	expectText(t, breaks, "a/main.tf:2: module in a: `terraform validate`", "b/main.tf:1: module in b: `terraform validate`")
	if strings.Count(breaks, "\n") != 2 || len(preview(t, dir).Breaks) > 0 {
		t.Errorf("listed:\n%s", breaks)
	}
}

func TestTaintedResourcesAreFoundWhereverTheLocalStateIs(t *testing.T) {
	const tainted = `{"status": "tainted"}`
	one := stateOf(stored("", "time_static.x", tainted))
	backend := func(text string) string { return "terraform {\n  backend " + text + "\n}\n" }
	for name, test := range map[string]struct {
		tree       files
		want       []string
		unreadable bool
	}{
		"only what is adopted": {tree: files{"terraform.tfstate": "\ufeff" + stateOf(
			stored("", "time_static.x", `{"index_key": 0}`, `{"index_key": 1, "status": "tainted"}`, `{"index_key": 1, "status": "tainted", "deposed": "a"}`),
			stored(`module.m["a].\"b"]`, "time_static.x", `{"index_key": "it's", "status": "tainted"}`),
			stored("module.remote", "time_static.x", tainted), stored("", "time_static.removed", tainted),
			stored("", "helm_release.x", `{"status": "tainted", "attributes": {"manifest": "text"}}`),
		)}, want: []string{`terraform untaint 'time_static.x[1]'`, `terraform untaint 'module.m["a].\"b"].time_static.x["it'\''s"]'`}},
		"a path":     {tree: files{"b.tf": backend(`"local" { path = "s/a" }`), "s/a": one}, want: []string{"terraform untaint time_static.x"}},
		"workspaces": {tree: files{"terraform.tfstate.d/prod/terraform.tfstate": one}, want: []string{"TF_WORKSPACE=prod terraform untaint time_static.x"}},
		"a path given to init": {
			tree: files{"b.tf": backend(`"local" {}`), ".terraform/terraform.tfstate": `{"backend": {"config": {"path": "a"}}}`, "a": one},
			want: []string{"terraform untaint time_static.x"},
		},
		"left from before a backend": {tree: files{"b.tf": backend(`"s3" {}`), "terraform.tfstate": one}},
		"cut short":                  {tree: files{"terraform.tfstate": one[:30]}, unreadable: true},
		"encrypted":                  {tree: files{"terraform.tfstate": `{"encrypted_data": "AAAA", "encryption_version": "v0"}`}, unreadable: true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := test.tree.with(files{"main.tf": static + `module "m" { source = "./m" }`, "m/main.tf": static}).write(t)
			result := run(t, adopt.Adopt, dir)
			if !slices.Equal(result.Untaint, test.want) || result.StateRead != (test.want != nil) || (len(result.Warnings) > 0) != test.unreadable {
				t.Errorf("got %q, state read: %v, warnings: %v", result.Untaint, result.StateRead, result.Warnings)
			}
			for name, content := range test.tree {
				if filepath.Ext(name) != ".tf" && read(t, dir)[name] != content {
					t.Errorf("%s was changed", name)
				}
			}
		})
	}
}

func TestARemoteModuleIsMentionedOnlyIfItMayHoldOurTypes(t *testing.T) {
	const (
		registry  = "source = \"someone/bucket/aws\"\nversion = \"~> 4.0\""
		lifecycle = `resource "aws_s3_bucket_lifecycle_configuration" "x" {}`
		holds     = "cannot edit; instead, put `route \"aws_s3_bucket_lifecycle_configuration\" {}` in asplanned.hcl and use `asplanned run -- terraform apply`"
		missing   = "is not installed"
	)
	for name, test := range map[string]struct{ call, source, version, content, want string }{
		"holding one":            {registry, "registry.example.test/someone/bucket/aws", "4.1.0", lifecycle, holds},
		"holding one further in": {registry, "registry.example.test/someone/bucket/aws", "4.1.0", `module "inner" { source = "./inner" }`, holds},
		"holding none":           {registry, "registry.example.test/someone/bucket/aws", "4.1.0", `resource "aws_vpc" "x" {}`, ""},
		"from Git":               {`source = "git@example.test:a/b.git?ref=v1"`, "git::ssh://git@example.test/a/b.git?ref=v1", "", "", ""},
		"never installed":        {registry, "", "", "", missing},
		"installed in part":      {registry, "registry.example.test/someone/bucket/aws", "4.1.0", `module "absent" { source = "a/b/c" }`, missing},
		"at another version":     {registry, "registry.example.test/someone/bucket/aws", "3.0.0", "", missing},
		"from another source":    {`source = "git@example.test:a/b.git?ref=v2"`, "git::ssh://git@example.test/a/b.git?ref=v1", "", "", missing},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("TF_DATA_DIR", "data")
			tree := files{"main.tf": `module "module" { source = "./m" }`, "m/main.tf": "module \"far\" {\n" + test.call + "\n}\n"}
			if test.source != "" {
				tree["data/modules/modules.json"] = fmt.Sprintf(`{"Modules": [{"Key": "module.far", "Source": %q, "Version": %q, "Dir": "data/modules/far"},
					{"Key": "module.far.inner", "Source": "./inner", "Dir": "data/modules/far/inner"}]}`, test.source, test.version)
				tree["data/modules/far/main.tf"], tree["data/modules/far/inner/main.tf"] = test.content, lifecycle
			}
			dir := tree.write(t)
			left := listed(run(t, adopt.Adopt, dir).Left, dir)
			if !strings.Contains(left, test.want) || strings.Contains(left, "asplanned run") != (test.want != "") {
				t.Errorf("left alone: %q, want %q", left, test.want)
			}
			expectFiles(t, dir, tree)
		})
	}
}

func TestADanglingLinkIsNamed(t *testing.T) {
	dir := files{"main.tf": static}.write(t)
	must(t, os.Symlink("gone", filepath.Join(dir, "x.tf")))
	if _, err := adopt.Adopt(dir, nil); err == nil || !strings.Contains(err.Error(), "x.tf") {
		t.Errorf("got %v", err)
	}
}
