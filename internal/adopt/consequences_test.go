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

// stateOf returns a state that holds resources in JSON.
func stateOf(resources ...string) string {
	return `{"version": 4, "resources": [` + strings.Join(resources, ",") + `]}`
}

func stored(module, address string, instances ...string) string {
	resourceType, name, _ := strings.Cut(address, ".")
	return fmt.Sprintf(`{"module": %q, "mode": "managed", "type": %q, "name": %q, "instances": [%s]}`, module, resourceType, name, strings.Join(instances, ","))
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

func TestADanglingLinkIsNamed(t *testing.T) {
	dir := files{"main.tf": static}.write(t)
	must(t, os.Symlink("gone", filepath.Join(dir, "x.tf")))
	if _, err := adopt.Adopt(dir, nil); err == nil || !strings.Contains(err.Error(), "x.tf") {
		t.Errorf("got %v", err)
	}
}
