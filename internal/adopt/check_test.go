package adopt_test

import (
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/adopt"
	"terraform.local/asplanned/internal/testbed/clitest"
)

// edit replaces the first occurrence of a text in a file.
func edit(t *testing.T, dir, name, old, replacement string) {
	t.Helper()
	content := clitest.ReadFile(t, filepath.Join(dir, name))
	if !strings.Contains(content, old) {
		t.Fatalf("%q is not in:\n%s", old, content)
	}
	files{name: strings.Replace(content, old, replacement, 1)}.writeTo(t, dir)
}

const (
	twoClusters = `provider "kubernetes" {
  host  = "https://127.0.0.1:6443"
  token = var.token
  exec {
    command = "login"
  }
}

provider "kubernetes" {
  alias = "edge"
  host  = "https://127.0.0.1:8443"
}

module "m" {
  source    = "./m"
  providers = { kubernetes = kubernetes }
}
`
	override = "provider \"kubernetes\" {\n  host = \"https://127.0.0.1:7443\"\n}\n"
	// ourOptions goes in the place of ourNestedBlock.
	ourNestedBlock = "  kubernetes {\n"
	ourOptions     = ourNestedBlock + "    object_fields = [\"spec\"]\n    strict_drift  = true\n"
)

func TestTheCheckFailsWhenACopyNoLongerFollowsItsOriginal(t *testing.T) {
	type change struct{ file, old, new string }
	byHand := change{"m/main.tf", " /* added by asplanned adopt; was {} */", ""}
	otherHost := change{"main.tf", "6443", "7443"}
	dropToken := change{"main.tf", "  token = var.token\n", ""}
	tokenFirst := change{"main.tf", "  host ", "  token=var.token # why\n  host "}
	unmarkCopy := change{"main.tf", "{ /* added by asplanned adopt */\n  alias", "{\n  alias"}
	passEdge := change{"main.tf", "kubernetes = kubernetes }", "kubernetes = kubernetes.edge }"}
	original, _, _ := strings.Cut(twoClusters, "\n\n")
	for name, test := range map[string]struct {
		changes  []change
		added    files
		upToDate bool
		diverged string
	}{
		"nothing":               {upToDate: true},
		"both changed alike":    {changes: []change{otherHost, otherHost}, upToDate: true},
		"our own options":       {changes: []change{{"main.tf", ourNestedBlock, ourOptions}}, upToDate: true},
		"an ignored setting":    {changes: []change{{"main.tf", "  exec {", "  ignore_labels = []\n  exec {"}}, upToDate: true},
		"order and comments":    {changes: []change{dropToken, tokenFirst}, upToDate: true},
		"a module to leave":     {added: files{"a.tf": `module "far" { source = "someone/far/aws" }`}, upToDate: true},
		"the copy taken over":   {changes: []change{{"main.tf", original, ""}, unmarkCopy}, upToDate: true},
		"an unrelated generate": {added: files{"terragrunt.hcl": strings.Replace(generate, "kubernetes", "google", 1)}, upToDate: true},

		"a new resource":   {added: files{"a.tf": static}},
		"an override file": {added: files{"override.tf": override}},

		"the original":            {changes: []change{otherHost}, diverged: "asplanned.kubernetes at main.tf:9 differs"},
		"a nested setting":        {changes: []change{{"main.tf", "login", "other"}}, diverged: "differs"},
		"the copy":                {changes: []change{{"main.tf", ourNestedBlock, ourOptions + "insecure = true\n"}}, diverged: "differs"},
		"used only by hand":       {changes: []change{byHand, otherHost}, diverged: "differs"},
		"the original removed":    {changes: []change{{"main.tf", original, ""}}, diverged: "has no provider block any more"},
		"an unsupported setting":  {changes: []change{{"main.tf", "  exec {", "  load_config_file = true\n  exec {"}}, diverged: "load_config_file"},
		"another cluster passed":  {changes: []change{byHand, passEdge}, diverged: "passes something other"},
		"an override in JSON":     {added: files{"override.tf.json": `{"provider": {"kubernetes": {"host": "x"}}}`}, diverged: "override.tf.json:1"},
		"a generated override":    {added: files{"terragrunt.hcl": generate}, diverged: "is generated (terragrunt.hcl:2)"},
		"a mock for the official": {added: files{"a.tftest.hcl": `mock_provider "kubernetes" {}`}, diverged: "a.tftest.hcl:1"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := files{"main.tf": twoClusters, "m/main.tf": manifest}.write(t)
			run(t, adopt.Adopt, dir)
			for _, c := range test.changes {
				edit(t, dir, c.file, c.old, c.new)
			}
			test.added.writeTo(t, dir)
			result := preview(t, dir)
			diverged := listed(result.Diverged, dir)
			expectText(t, diverged, test.diverged)
			if result.UpToDate() != test.upToDate || len(result.Diverged) != min(1, len(test.diverged)) {
				t.Errorf("up to date: %v, with %d changes and:\n%s", result.UpToDate(), len(result.Changes), diverged)
			}
			if narrowed := preview(t, dir, "aws_*"); len(narrowed.Diverged) != len(result.Diverged) {
				t.Errorf("--only hid:\n%s", diverged)
			}
		})
	}
}

func TestTheCheckPassesInTheFolderOfAnAdoptedChildModule(t *testing.T) {
	dir := files{"main.tf": twoClusters, "m/main.tf": manifest}.write(t)
	run(t, adopt.Adopt, dir)
	if result := preview(t, filepath.Join(dir, "m")); !result.UpToDate() {
		t.Errorf("%+v", result)
	}
}

func TestTheCopyOfAnOverrideRepeatsOurOwnOptions(t *testing.T) {
	dir := files{"main.tf": configured + manifest}.write(t)
	run(t, adopt.Adopt, dir)
	edit(t, dir, "main.tf", ourNestedBlock, ourOptions)
	files{"override.tf": override, "new.tf": `resource "kubernetes_manifest" "y" {}`}.writeTo(t, dir)
	if moved := run(t, adopt.Adopt, dir).Moved; len(moved) != 1 {
		t.Errorf("moved %v", moved)
	}
	expectText(t, read(t, dir)["main.tf"], ourOptions)
	_, copied, _ := strings.Cut(read(t, dir)["override.tf"], `provider "asplanned"`)
	expectText(t, copied, "7443", `object_fields = ["spec"]`, "strict_drift  = true")
	if result := preview(t, dir); !result.UpToDate() {
		t.Errorf("%+v", result)
	}
}

func TestUndoKeepsEachCommentThatTheUserAdded(t *testing.T) {
	for _, s := range samples(t) {
		for form, newline := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(form+"/"+filepath.Base(s.path), func(t *testing.T) {
				const comment = " # see OPS-12"
				commented := s.after.each(func(content string) string {
					content = strings.ReplaceAll(content, " */\n", " */"+comment+"\n")
					return strings.ReplaceAll(strings.ReplaceAll(content, "  kubernetes {\n", "  kubernetes {"+comment+"\n"), "\n", newline)
				})
				dir := commented.write(t)
				run(t, adopt.Undo, dir)
				for name, content := range read(t, dir) {
					if strings.Count(content, comment[1:]+newline) != strings.Count(commented[name], comment) || strings.Contains(content, "asplanned adopt") {
						t.Errorf("%s was:\n%s\nand is:\n%s", name, commented[name], content)
					}
				}
			})
		}
	}
}

func TestACommentOnOurLineStaysInItsPlace(t *testing.T) {
	dir := files{"main.tf": "resource \"time_static\" \"a\" {\n  triggers = {}\n}\n"}.write(t)
	run(t, adopt.Adopt, dir)
	edit(t, dir, "main.tf", "adopt */", "adopt */ # see OPS-12")
	run(t, adopt.Undo, dir)
	expectFiles(t, dir, files{"main.tf": "resource \"time_static\" \"a\" {\n  # see OPS-12\n  triggers = {}\n}\n"})
}

func TestACopyInAChildModuleCanBeTakenOver(t *testing.T) {
	dir := files{"main.tf": `module "m" { source = "./m" }`, "m/main.tf": configured + manifest}.write(t)
	run(t, adopt.Adopt, dir)
	edit(t, dir, "m/main.tf", configured, "")
	if preview(t, dir).UpToDate() {
		t.Error("the check passed for a copy without an original")
	}
	edit(t, dir, "m/main.tf", "{ /* added by asplanned adopt */\n  alias", "{\n  alias")
	if result := preview(t, dir); !result.UpToDate() {
		t.Errorf("%+v", result)
	}
}

func TestTheCheckFollowsACallWhoseModuleHasSinceBeenPublished(t *testing.T) {
	dir := files{"main.tf": twoClusters, "m/main.tf": manifest}.write(t)
	run(t, adopt.Adopt, dir)
	edit(t, dir, "main.tf", `"./m"`, `"someone/m/kubernetes"`)
	if result := preview(t, dir); !result.UpToDate() {
		t.Errorf("%+v", result)
	}
	edit(t, dir, "main.tf", "kubernetes = kubernetes }", "kubernetes = kubernetes.edge }")
	expectText(t, listed(preview(t, dir).Diverged, dir), "module.m: ", "passes something other than asplanned.kubernetes_edge as asplanned.kubernetes")
}

func TestLineEndingsInAHeredocAreNotADifference(t *testing.T) {
	const heredoc = "<<-EOT\n    pem\n  EOT\n"
	dir := files{"main.tf": "provider \"kubernetes\" {\n  client_key = " + heredoc + "}\n" + manifest}.write(t)
	run(t, adopt.Adopt, dir)
	edit(t, dir, "main.tf", heredoc, strings.ReplaceAll(heredoc, "\n", "\r\n"))
	if result := preview(t, dir); !result.UpToDate() {
		t.Errorf("%+v", result)
	}
}

func TestCheckCopiesFailsOnlyWhereTheTargetMayHaveMoved(t *testing.T) {
	const generated = "# Generated by Terragrunt. Sig: x\n" + override
	explicit := files{"main.tf": twoClusters, "m/main.tf": manifest}
	implied := files{"main.tf": manifest, "terraform.tfstate": stateOf()}
	for name, test := range map[string]struct {
		tree, added    files
		old, new, want string
	}{
		"nothing has changed":     {tree: explicit},
		"a new resource":          {tree: explicit, added: files{"new.tf": strings.Replace(manifest, `"x"`, `"y"`, 1)}},
		"a test mocks it":         {tree: explicit, added: files{"a.tftest.hcl": `mock_provider "kubernetes" {}`}},
		"our own options":         {tree: explicit, old: ourNestedBlock, new: ourOptions},
		"an empty copy":           {tree: implied},
		"another host":            {tree: explicit, old: "6443", new: "7443", want: "differs"},
		"another alias is passed": {tree: explicit, old: "= kubernetes }", new: "= kubernetes.edge }", want: "passes something other"},
		"an override file":        {tree: explicit, added: files{"override.tf": override}, want: "override.tf overrides kubernetes"},
		"a generated block":       {tree: implied, added: files{"p.tf": generated}, want: "differs"},
		"a block in JSON":         {tree: implied, added: files{"p.tf.json": `{"provider": {"kubernetes": {"host": "h"}}}`}, want: "differs"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := test.tree.write(t)
			run(t, adopt.Adopt, dir)
			edit(t, dir, "main.tf", test.old, test.new)
			test.added.writeTo(t, dir)
			err := adopt.CheckCopies(dir)
			if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}

func TestWhatAnEarlierReleaseAdoptedFromKubernetesAlphaCanBeUndone(t *testing.T) {
	const original = "provider \"kubernetes-alpha\" {\n  config_context = \"old\"\n}\n"
	dir := files{"main.tf": original + `
provider "asplanned" { /* added by asplanned adopt */
  alias = "kubernetes-alpha"

  kubernetes {
    config_context = "old"
  }
}

resource "kubernetes_manifest" "x" { provider = asplanned.kubernetes-alpha /* asplanned adopt: was kubernetes-alpha */ }

terraform { /* added by asplanned adopt */
  required_providers {
    asplanned = { source = "terraform.local/asplanned/asplanned" } /* added by asplanned adopt */
  }
}
`}.write(t)
	if !preview(t, dir).UpToDate() {
		t.Error("the check fails")
	}
	run(t, adopt.Undo, dir)
	expectFiles(t, dir, files{"main.tf": original + "\nresource \"kubernetes_manifest\" \"x\" { provider = kubernetes-alpha }\n"})
}
