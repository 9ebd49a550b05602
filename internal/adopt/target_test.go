package adopt_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/adopt"
)

const (
	manifest    = "resource \"kubernetes_manifest\" \"x\" {}\n"
	backendStub = "terraform {\n  backend \"s3\" {}\n}\n"
	configured  = "provider \"kubernetes\" {\n  host = \"https://127.0.0.1:6443\"\n}\n"
	generate    = `
generate "provider" {
  path      = "provider_override.tf"
  if_exists = "overwrite_terragrunt"
  contents  = "provider \"kubernetes\" {\n  config_context = \"prod\"\n}\n"
}
`
)

// with returns the tree with further files.
func (tree files) with(more files) files {
	both := maps.Clone(tree)
	maps.Copy(both, more)
	return both
}

// preview works out an adoption without writing it.
func preview(t *testing.T, dir string, only ...string) adopt.Result {
	t.Helper()
	result, err := adopt.Adopt(dir, only)
	must(t, err)
	return result
}

func expectText(t *testing.T, got string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(got, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, got)
		}
	}
}

func TestAnImpliedConfigurationNeedsEvidenceOfARootAndIsNamed(t *testing.T) {
	backend := func(settings string) string { return "terraform {\n  backend \"s3\" { " + settings + " }\n}\n" }
	initialised := func(config string) string {
		return `{"version": 3, "backend": {"type": "s3", "config": ` + config + `}}`
	}
	for name, test := range map[string]struct {
		tree   files
		isRoot bool
	}{
		"nothing":                      {files{}, false},
		"a backend stub":               {files{"b.tf": backendStub}, false},
		"a stub with shared settings":  {files{"b.tf": backend("encrypt = true")}, false},
		"a stub with an empty key":     {files{"b.tf": backend(`key = ""`)}, false},
		"only an aliased provider":     {files{"b.tf": "provider \"aws\" {\n  alias = \"acm\"\n  region = \"us-east-1\"\n}\n"}, false},
		"a key from a variable":        {files{"b.tf": backend("key = var.key")}, true},
		"a stub in JSON":               {files{"b.tf.json": `{"terraform": {"backend": {"s3": {}}}}`}, false},
		"a stub and another provider":  {files{"b.tf": backendStub + `provider "helm" { debug = true }`}, false},
		"a stub initialised as it is":  {files{"b.tf": backendStub, ".terraform/terraform.tfstate": initialised(`{"key": null}`)}, false},
		"a stub completed at init":     {files{"b.tf": backendStub, ".terraform/terraform.tfstate": initialised(`{"key": "a"}`)}, true},
		"a backend that names a state": {files{"b.tf": backend(`key = "a"`)}, true},
		"a cloud block":                {files{"b.tf": "terraform {\n  cloud {}\n}\n"}, true},
		"a state":                      {files{"terraform.tfstate": ""}, true},
		"another provider":             {files{"b.tf": `provider "helm" { debug = true }`}, true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := test.tree.with(files{"main.tf": manifest + `resource "aws_autoscaling_schedule" "x" {}`}).write(t)
			result := run(t, adopt.Adopt, dir)
			if !test.isRoot {
				expectText(t, listed(result.Left, dir), "Terragrunt", "asplanned run", `add provider "kubernetes" {}`)
				if len(result.Changes) > 0 {
					t.Errorf("changed:\n%s", result.Changes[0].Diff())
				}
				return
			}
			for _, result := range []adopt.Result{result, preview(t, dir)} {
				expectText(t, listed(result.Warnings, dir), "kubernetes: it has no provider block", "KUBE_CONFIG_PATH", "KUBE_CTX", "AWS_PROFILE", "AWS_REGION")
			}
		})
	}
}

func TestABlockWithoutConnectionSettingsIsNamedToo(t *testing.T) {
	for _, settings := range []string{"", `ignore_labels = ["a"]`} {
		dir := files{"main.tf": `provider "kubernetes" { ` + settings + " }\n" + manifest, "terraform.tfstate": ""}.write(t)
		expectText(t, listed(preview(t, dir).Warnings, dir), "main.tf:1: kubernetes: this block has no connection settings", "KUBE_HOST")
	}
}

func TestAModuleWithAGeneratedProviderBlockIsLeftAlone(t *testing.T) {
	source := func(expression string) string { return "terraform {\n  source = " + expression + "\n}\n" }
	contents := func(path, expression string) string {
		return fmt.Sprintf("generate \"x\" {\n  path = %q\n  contents = %s\n}\n", path, expression)
	}
	hook := func(file string) string {
		return "terraform {\n  after_hook \"copy\" {\n    execute = [\"cp\", \"${get_parent_terragrunt_dir()}/" + file + "\", \".\"]\n  }\n}\n"
	}
	const app, jsonSource = `"../../modules/app"`, `{"terraform": {"source": "${get_repo_root()}/modules/app"}}`
	const include = `include "app" { path = "${get_repo_root()}/common/app.hcl" }` + "\n"
	const here, unit = "modules/app/terragrunt.hcl", "live/prod/terragrunt.hcl"
	for name, test := range map[string]struct {
		tree files
		at   string // where the generator is, if there is one
	}{
		"beside the module":         {files{here: generate}, here + ":2"},
		"saved on Windows":          {files{here: "\ufeff" + strings.ReplaceAll(generate, "\n", "\r\n")}, here + ":2"},
		"in JSON":                   {files{here + ".json": `{"generate": {"x": {"path": "p.tf", "contents": "provider \"aws\" {}"}}}`}, here + ".json:1"},
		"in an included file":       {files{here: "", "root.hcl": generate}, "root.hcl:2"},
		"in a parent unit":          {files{here: "", "terragrunt.hcl": generate}, "terragrunt.hcl:2"},
		"below the module":          {files{"modules/app/live/terragrunt.hcl": source(`".."`) + generate}, "modules/app/live/terragrunt.hcl:5"},
		"by a relative source":      {files{unit: source(`"../../modules//app"`), "live/root.hcl": generate}, "live/root.hcl:2"},
		"by a computed start":       {files{unit: source(`"${get_repo_root()}/modules/app"`) + generate}, unit + ":5"},
		"by a Git URL":              {files{unit: source(`"git::https://example.test/infra.git//modules/app?ref=${local.v}"`) + generate}, unit + ":5"},
		"by a shared file's source": {files{"common/app.hcl": source(`"../../modules/app"`), "root.hcl": generate}, "root.hcl:2"},
		"by an unknown source":      {files{unit: source("local.source") + generate}, unit + ":5"},
		"by a computed half name":   {files{unit: source(`"../../modules/${local.letter}pp"`) + generate}, unit + ":5"},
		"by an empty subfolder":     {files{"common/app.hcl": source(`"../../modules/app//."`), "root.hcl": generate}, "root.hcl:2"},
		"by a template in JSON":     {files{unit + ".json": jsonSource, "root.hcl": generate}, "root.hcl:2"},
		"in a hidden folder":        {files{".deploy/prod/terragrunt.hcl": source(app) + generate}, ".deploy/prod/terragrunt.hcl:5"},
		"copied from the unit":      {files{unit: source(app), "live/prod/override.tf": configured}, "live/prod/override.tf:1"},
		"copied by a hook":          {files{unit: source(app), "root.hcl": hook("providers.tf")}, "root.hcl:2"},
		"by an included source":     {files{"common/app.hcl": source(app), unit: include + generate}, unit + ":3"},
		"by a parent's source":      {files{"live/terragrunt.hcl": source("local.source"), unit: generate}, unit + ":2"},
		"from a template":           {files{here: contents("p.tf", `templatefile("p.tpl", {})`)}, here + ":1"},
		"from a heredoc":            {files{here: contents("p.tf", "<<-EOF\n  provider \"aws\" {\n    region = \"${local.region}\"\n  }\n  EOF")}, here + ":1"},
		"from an included heredoc":  {files{here: contents("p.tf", "<<-EOF\n    # providers\n      ${local.providers}\n  EOF")}, here + ":1"},
		"as an attribute":           {files{here: "generate = local.common.generate\n"}, here + ":1"},
		"in a broken file":          {files{here: "generate {"}, here + ", which cannot be read"},
		"in a broken unit":          {files{unit: "generate {"}, unit + ", which cannot be read"},
		"already by Terragrunt":     {files{"modules/app/p.tf": "# Generated by Terragrunt. Sig: nIlQXj57tbuaRZEa\nprovider \"aws\" {}\n"}, "modules/app/p.tf:2"},
		"already by Terramate":      {files{"modules/app/p.tf": "// TERRAMATE: GENERATED AUTOMATICALLY DO NOT EDIT\n\nprovider \"aws\" {}\n"}, "modules/app/p.tf:3"},

		"not for another module":   {files{unit: source(`"../../modules//other"`) + generate, "modules/other/main.tf": ""}, ""},
		"not by another hook":      {files{here: hook(".tflint.hcl")}, ""},
		"not by a unit's resource": {files{unit: source(app), "live/prod/extra.tf": static}, ""},
		"not by another include":   {files{"common/other.hcl": source(app), unit: include + generate}, ""},
		"not in another unit":      {files{here: "", unit: generate}, ""},
		"not for a registry's":     {files{unit: source(`"tfr:///someone/vpc/aws?version=1.0.0"`) + generate}, ""},
		"not with its own state":   {files{unit: source("local.source") + generate, "modules/app/terraform.tfstate": ""}, ""},
		"not for a backend":        {files{here: contents("b.tf", `"terraform {\n backend \"s3\" { key = \"${local.key}\" }\n}"`)}, ""},
		"not for other files":      {files{here: contents("notes.txt", "local.notes")}, ""},
		"not by import's drafts":   {files{"modules/app/p.tf": "# __generated__ by Terraform\n# Please review these resources.\nprovider \"aws\" {}\n"}, ""},
		"not by a later comment":   {files{"modules/app/p.tf": "provider \"aws\" {}\n# generated: do not edit\n"}, ""},
		"not by a cached version":  {files{"modules/app/.terragrunt-cache/x/terragrunt.hcl": source(`"../.."`) + generate}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			dir := test.tree.with(files{
				".git/HEAD": "", "modules/app/main.tf": configured + static + `module "child" { source = "./child" }`, "modules/app/child/main.tf": manifest,
			}).write(t)
			result := preview(t, filepath.Join(dir, "modules/app"))
			if test.at == "" {
				if len(result.Moved) != 2 {
					t.Errorf("left alone:\n%s", listed(result.Left, dir))
				}
				return
			}
			if len(result.Changes) > 0 {
				t.Errorf("changed:\n%s", result.Changes[0].Diff())
			}
			expectText(t, listed(result.Left, dir), "is generated ("+test.at+")", `route "kubernetes_manifest" {}`, `route "time_static" {}`, "asplanned run -- terra")
		})
	}
}

func TestAGeneratedFileIsNeitherEditedNorAddedTo(t *testing.T) {
	generated := files{"a.tf": "# Code generated by a script. DO NOT EDIT.\nterraform {}\nresource \"time_static\" \"y\" {}\n"}
	dir := generated.with(files{"main.tf": static}).write(t)
	result := run(t, adopt.Adopt, dir)
	expectText(t, listed(result.Left, dir), "a.tf:3: time_static.y: a.tf is generated")
	if len(result.Moved) != 1 || read(t, dir)["a.tf"] != generated["a.tf"] {
		t.Errorf("%+v", result)
	}
}

// 0.1.0 wrote this for a module that Terragrunt runs.
const adoptedUnderTerragrunt = `terraform {
  backend "local" {}
}

provider "asplanned" { /* added by asplanned adopt */
  alias = "kubernetes"

  kubernetes {}
}

terraform { /* added by asplanned adopt */
  required_providers {
    asplanned = { source = "terraform.local/asplanned/asplanned" } /* added by asplanned adopt */
  }
}

resource "kubernetes_manifest" "x" {
  provider = asplanned.kubernetes /* added by asplanned adopt; was {} */
}
`

func TestAnEarlierAdoptionUnderTerragruntFailsTheCheckAndIsUndone(t *testing.T) {
	terragrunt := files{"live/terragrunt.hcl": "terraform { source = \"..\" }\n" + generate}
	dir := terragrunt.with(files{"main.tf": adoptedUnderTerragrunt}).write(t)
	result := preview(t, dir)
	expectText(t, listed(result.Diverged, dir), "main.tf:5: asplanned.kubernetes: the configuration of kubernetes is generated (live/terragrunt.hcl:3)", "--undo")
	if result.UpToDate() || len(result.Diverged) != 1 {
		t.Errorf("%+v", result)
	}
	run(t, adopt.Undo, dir)
	expectFiles(t, dir, terragrunt.with(files{"main.tf": "terraform {\n  backend \"local\" {}\n}\n\n" + manifest}))
}

func TestAnEmptyCopyWithoutEvidenceOfARootGetsNoNewResource(t *testing.T) {
	dir := files{"main.tf": adoptedUnderTerragrunt + `module "m" { source = "./m" }`, "m/main.tf": manifest}.write(t)
	result := preview(t, dir)
	expectText(t, listed(result.Left, dir), "m/main.tf:1: kubernetes_manifest.x: kubernetes has no settings here")
	expectText(t, listed(result.Warnings, dir), "main.tf:5: kubernetes: it has no provider block")
	if !result.UpToDate() {
		t.Errorf("%+v", result)
	}
}
