package adopt_test

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/rogpeppe/go-internal/txtar"

	"terraform.local/asplanned/internal/adopt"
	"terraform.local/asplanned/internal/testbed/clitest"
)

var update = flag.Bool("update", false, "rewrite the expected results")

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

// files maps a path to its content.
type files map[string]string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (tree files) writeTo(t testing.TB, dir string) string {
	t.Helper()
	for name, content := range tree {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

func (tree files) write(t testing.TB) string { return tree.writeTo(t, t.TempDir()) }

func (tree files) each(change func(string) string) files {
	changed := files{}
	for name, content := range tree {
		changed[name] = content
		if !strings.HasSuffix(name, ".json") {
			changed[name] = change(content)
		}
	}
	return changed
}

func read(t testing.TB, dir string) files {
	t.Helper()
	tree := files{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			tree[name] = clitest.ReadFile(t, filepath.Join(dir, name))
		}
		return err
	}))
	return tree
}

func expectFiles(t testing.TB, dir string, want files) {
	t.Helper()
	if diff := cmp.Diff(want, read(t, dir)); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

// run adopts or undoes, and writes the result.
func run(t testing.TB, command func(string, []string) (adopt.Result, error), dir string, only ...string) adopt.Result {
	t.Helper()
	result, err := command(dir, only)
	must(t, err)
	must(t, result.Write(t.Context()))
	if err := adopt.CheckCopies(dir); err != nil && len(result.Diverged) == 0 {
		t.Errorf("the provider would refuse what was written: %v", err)
	}
	return result
}

func listed(findings []adopt.Finding, dir string) string {
	var lines strings.Builder
	for _, finding := range findings {
		lines.WriteString(strings.ReplaceAll(strings.ReplaceAll(finding.String(), dir+"/", ""), dir, ".") + "\n")
	}
	return lines.String()
}

// A sample is a tree in testdata. Its files under after/ are those that adopt
// changes, and "left" is what it lists.
type sample struct {
	path          string
	archive       *txtar.Archive
	before, after files
	left          string
}

func loadSample(t testing.TB, path string) sample {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	must(t, err)
	s := sample{path: path, archive: archive, before: files{}, after: files{}}
	for _, f := range archive.Files {
		if name, isAfter := strings.CutPrefix(f.Name, "after/"); isAfter {
			s.after[name] = string(f.Data)
		} else if f.Name == "left" {
			s.left = string(f.Data)
		} else {
			s.before[f.Name], s.after[f.Name] = string(f.Data), string(f.Data)
		}
	}
	return s
}

func samples(t testing.TB) []sample {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no samples")
	}
	var all []sample
	for _, path := range paths {
		all = append(all, loadSample(t, path))
	}
	return all
}

func (s sample) save(t *testing.T, after files, left string) {
	s.archive.Files = slices.DeleteFunc(s.archive.Files, func(f txtar.File) bool { return s.before[f.Name] == "" })
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if after[name] != s.before[name] {
			s.archive.Files = append(s.archive.Files, txtar.File{Name: "after/" + name, Data: []byte(after[name])})
		}
	}
	s.archive.Files = append(s.archive.Files, txtar.File{Name: "left", Data: []byte(left)})
	must(t, os.WriteFile(s.path, txtar.Format(s.archive), 0o644))
}

func TestSamplesAreRewrittenAsExpected(t *testing.T) {
	for _, s := range samples(t) {
		t.Run(filepath.Base(s.path), func(t *testing.T) {
			dir := s.before.write(t)
			left := listed(run(t, adopt.Adopt, dir).Left, dir)
			if *update {
				s.save(t, read(t, dir), left)
				return
			}
			expectFiles(t, dir, s.after)
			if left != s.left {
				t.Errorf("left alone:\n%swant:\n%s", left, s.left)
			}
		})
	}
}

func format(content string) string { return string(hclwrite.Format([]byte(content))) }

func TestASecondRunChangesNothingAndUndoRestoresEveryByte(t *testing.T) {
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	for form, respell := range map[string]func(string) string{
		"as written":      func(s string) string { return s },
		"CRLF":            crlf,
		"byte-order mark": func(s string) string { return "\ufeff" + s },
		"no last newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"all three":       func(s string) string { return "\ufeff" + crlf(strings.TrimSuffix(s, "\n")) },
		"mixed endings":   func(s string) string { return strings.Replace(s, "\n", "\r\n", 2) },
		"tabs":            func(s string) string { return strings.ReplaceAll(s, "  ", "\t") },
		"blank lines":     func(s string) string { return strings.ReplaceAll(s, "{\n", "{ \n\n") },
		"comments":        func(s string) string { return strings.ReplaceAll(s, "}\n", "} /* } \n */ # {\n") },
	} {
		for _, s := range samples(t) {
			t.Run(form+"/"+filepath.Base(s.path), func(t *testing.T) {
				before := s.before.each(respell)
				dir := before.write(t)
				if first := run(t, adopt.Adopt, dir); len(first.Left) != strings.Count(s.left, "\n") {
					t.Errorf("left alone:\n%s", listed(first.Left, dir))
				}
				if form == "CRLF" {
					expectFiles(t, dir, s.after.each(crlf))
				}
				if second := run(t, adopt.Adopt, dir); len(second.Changes) > 0 {
					t.Fatalf("a second run changes:\n%s", second.Changes[0].Diff())
				}
				run(t, adopt.Undo, dir)
				expectFiles(t, dir, before)
			})
		}
	}
}

func TestAFormattedTreeStaysFormatted(t *testing.T) {
	for _, s := range samples(t) {
		if filepath.Base(s.path) == "tall.txtar" {
			continue // its inner lines keep their indentation
		}
		dir := s.before.each(format).write(t)
		run(t, adopt.Adopt, dir)
		expectFiles(t, dir, read(t, dir).each(format))
	}
}

func TestAdoptingInStepsAndUndoingInStepsMeetTheSameEnds(t *testing.T) {
	s := loadSample(t, "testdata/modules.txtar")
	dir := s.before.write(t)
	for _, only := range []string{"module.west.module.inner.kube*", "time_*", "aws_autoscaling_schedule.replica", "*"} {
		if moved := run(t, adopt.Adopt, dir, only).Moved; len(moved) == 0 {
			t.Errorf("%s moved nothing", only)
		}
	}
	if again := run(t, adopt.Adopt, dir); len(again.Changes)+len(again.Left) > 0 {
		t.Fatalf("the steps left something: %+v", again)
	}
	run(t, adopt.Undo, dir, "aws_*")
	for name, content := range read(t, dir) {
		if strings.Contains(content, "asplanned.aws") || strings.Contains(content, `alias = "aws`) {
			t.Errorf("%s still has an AWS configuration of ours:\n%s", name, content)
		}
	}
	if again, err := adopt.Adopt(dir, []string{"kubernetes_*", "time_*"}); err != nil || len(again.Changes) > 0 {
		t.Fatalf("the other families lost what they need: %v %+v", err, again.Moved)
	}
	run(t, adopt.Undo, dir)
	expectFiles(t, dir, s.before)
}

const schedule = `
provider "aws" {
  region = "eu-west-1"
}

resource "aws_autoscaling_schedule" "x" { min_size = 1 }
`

func TestUndoAfterLaterEditsRemovesJustOurLines(t *testing.T) {
	for name, test := range map[string]struct {
		before, old, new string
		want, says       string
	}{
		"an argument in a block that was one line": {
			before: `resource "time_static" "x" { rfc3339 = local.t }` + "\n",
			old:    "local.t\n", new: "local.t\n  triggers = {}\n",
			want: "resource \"time_static\" \"x\" {\n  rfc3339 = local.t\n  triggers = {}\n}\n",
		},
		"an argument above ours": {
			before: "resource \"time_static\" \"x\" {\n}\n",
			old:    "  provider", new: "  count    = 2\n  provider",
			want: "resource \"time_static\" \"x\" {\n  count    = 2\n}\n",
		},
		"another provider in our terraform block": {
			before: "resource \"time_static\" \"x\" {}\n",
			old:    "    asplanned =", new: "    random = {}\n    asplanned =",
			want: "resource \"time_static\" \"x\" {}\n\nterraform {\n  required_providers {\n    random = {}\n  }\n}\n",
		},
		"a comment in our terraform block": {
			before: "resource \"time_static\" \"x\" {}\n",
			old:    "  required_providers", new: "  # why\n  required_providers",
			want: "resource \"time_static\" \"x\" {}\n\nterraform {\n  # why\n  required_providers {\n  }\n}\n",
		},
		"a resource adopted by hand": {
			before: "resource \"time_static\" \"x\" {}\n",
			old:    "terraform {", new: "resource \"time_static\" \"y\" { provider = asplanned }\n\nterraform {",
			want: "resource \"time_static\" \"x\" {}\n\nresource \"time_static\" \"y\" { provider = asplanned }\n\n" +
				"terraform { /* added by asplanned adopt */\n  required_providers {\n" +
				"    asplanned = { source = \"terraform.local/asplanned/asplanned\" } /* added by asplanned adopt */\n  }\n}\n",
			says: "time_static.y: its provider line is not one that adopt wrote",
		},
		"a changed provider block": {
			before: schedule, old: "eu-west-1", new: "us-east-1",
			want: strings.Replace(schedule, "eu-west-1", "us-east-1", 1), says: "check that both reach the same place",
		},
		"a removed provider block": {
			before: schedule, old: "provider \"aws\" {\n  region = \"eu-west-1\"\n}\n", new: "",
			says: "differs from the configuration of aws",
		},
		"a resource moved to another configuration": {
			before: schedule, old: "= asplanned.aws", new: "= asplanned.aws_west",
			says: "it has been moved from asplanned.aws to asplanned.aws_west",
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := files{"main.tf": test.before}.write(t)
			run(t, adopt.Adopt, dir)
			adopted := read(t, dir)["main.tf"]
			if !strings.Contains(adopted, test.old) {
				t.Fatalf("nothing to edit in:\n%s", adopted)
			}
			files{"main.tf": strings.Replace(adopted, test.old, test.new, 1)}.writeTo(t, dir)
			result := run(t, adopt.Undo, dir)
			if said := listed(append(result.Left, result.Warnings...), dir); !strings.Contains(said, test.says) || (said == "") != (test.says == "") {
				t.Errorf("said %q, want %q", said, test.says)
			}
			if test.want != "" {
				expectFiles(t, dir, files{"main.tf": test.want})
			} else if len(result.Moved) > 0 {
				t.Errorf("moved %v", result.Moved)
			}
		})
	}
}

func TestACopyThatHasComeToDifferGetsNoNewResource(t *testing.T) {
	dir := files{"main.tf": schedule}.write(t)
	run(t, adopt.Adopt, dir)
	edited := files{
		"main.tf": strings.Replace(read(t, dir)["main.tf"], "eu-west-1", "us-east-1", 1),
		"new.tf":  `resource "aws_autoscaling_schedule" "y" {}`,
	}
	edited.writeTo(t, dir)
	if left := listed(run(t, adopt.Adopt, dir).Left, dir); !strings.Contains(left, "new.tf:1: aws_autoscaling_schedule.y: asplanned.aws at main.tf:6 differs") {
		t.Errorf("left alone:\n%s", left)
	}
	expectFiles(t, dir, edited)
}

func TestASecondRootOfASharedModuleGetsItsOwnCopy(t *testing.T) {
	root := "provider \"aws\" { region = %q }\nmodule \"m\" { source = \"../shared-module\" }\n"
	dir := files{
		"a/main.tf": fmt.Sprintf(root, "eu-west-1"), "b/main.tf": fmt.Sprintf(root, "us-east-1"),
		"shared-module/main.tf": `resource "aws_autoscaling_schedule" "x" {}`,
	}.write(t)
	if warnings := listed(run(t, adopt.Adopt, filepath.Join(dir, "a")).Warnings, dir); !strings.Contains(warnings, "shared-module/main.tf") {
		t.Errorf("no warning about the shared module: %q", warnings)
	}
	run(t, adopt.Adopt, filepath.Join(dir, "b"))
	if b := read(t, dir)["b/main.tf"]; strings.Count(b, "us-east-1") != 2 || !strings.Contains(b, "asplanned.aws = asplanned.aws") {
		t.Errorf("b does not pass its own region:\n%s", b)
	}
}

// Whatever file adopt accepts, it changes once, and undo restores.
func FuzzAdoptThenUndo(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.before["main.tf"])
	}
	f.Fuzz(func(t *testing.T, content string) {
		// A file that already bears our marks is not an original, and a path could
		// lead anywhere on this machine.
		if strings.Contains(content, "asplanned") || strings.Contains(content, "..") || strings.Contains(content, `\u`) {
			return
		}
		before := files{"main.tf": content, "child/main.tf": "resource \"kubernetes_manifest\" \"x\" {}\n"}
		dir := before.write(t)
		if _, err := adopt.Undo(dir, nil); err != nil {
			return // it does not load
		}
		run(t, adopt.Adopt, dir)
		if second := run(t, adopt.Adopt, dir); len(second.Changes) > 0 {
			t.Fatalf("a second run changes:\n%s", second.Changes[0].Diff())
		}
		run(t, adopt.Undo, dir)
		expectFiles(t, dir, before)
	})
}
