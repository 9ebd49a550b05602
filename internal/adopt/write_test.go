package adopt_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/adopt"
	"terraform.local/asplanned/internal/files/hclfile"
)

const static = "resource \"time_static\" \"x\" {}\n"

func TestATreeThatCannotBeReadIsRefusedByName(t *testing.T) {
	call := `module "m" { source = "./m" }`
	for want, tree := range map[string]files{
		"m/b.tf:2,":                {"a.tf": static + call, "m/b.tf": "\nresource {"},
		"b.tf.json:1,":             {"a.tf": static, "b.tf.json": `{"resource": }`},
		"a.tf:1: cannot read":      {"a.tf": call},
		"calls itself":             {"a.tf": call, "m/b.tf": `module "up" { source = "../" }`},
		"holds no .tf or .tofu":    {"README.md": "", ".hidden.tf": static},
		"bare carriage return":     {"a.tf": "# hidden\r" + strings.ReplaceAll(static, "\n", "\r")},
		"UTF-16":                   {"a.tf": "\xff\xfea\x00"},
		"limit of 8 MiB":           {"a.tf": strings.Repeat(" ", hclfile.MaxBytes+1)},
		"a.tf:1,1-1: Nested too":   {"a.tf": "locals { x = " + strings.Repeat("[", 100_000)},
		"b.tf:1,1-1: Nested too":   {"b.tf": "locals { x = " + strings.Repeat("!", 100_000) + "y }"},
		"c.tf:1,1-1: Nested too":   {"c.tf": "locals { x = " + strings.Repeat("a ? b : ", 10_000) + "y }"},
		"d.tf.json:1,1-1: Nested ": {"d.tf.json": strings.Repeat("[", 100_000)},
	} {
		if _, err := adopt.Adopt(tree.write(t), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestALongFlatFileIsWithinTheLimits(t *testing.T) {
	var config strings.Builder
	for i := range 2 * hclfile.MaxNesting {
		fmt.Fprintf(&config, "locals { x%d = !a ? [-1, f(\"${b}\")] : {} }\n", i)
	}
	if moved := run(t, adopt.Adopt, files{"a.tf": config.String() + static}.write(t)).Moved; len(moved) != 1 {
		t.Errorf("moved %v", moved)
	}
}

func TestModesAndLinksSurvive(t *testing.T) {
	dir := files{"a.tf": static, "elsewhere/b.hcl": strings.Replace(static, "x", "y", 1)}.write(t)
	must(t, os.Chmod(filepath.Join(dir, "a.tf"), 0o440))
	must(t, os.Symlink("elsewhere/b.hcl", filepath.Join(dir, "b.tf")))
	run(t, adopt.Adopt, dir)
	if info, err := os.Stat(filepath.Join(dir, "a.tf")); err != nil || info.Mode() != 0o440 {
		t.Errorf("a.tf: %v, %v", info.Mode(), err)
	}
	if _, err := os.Readlink(filepath.Join(dir, "b.tf")); err != nil || !strings.Contains(read(t, dir)["elsewhere/b.hcl"], "asplanned") {
		t.Errorf("the link was not followed: %v", err)
	}
}

func TestSourcesAreResolvedFromWhereAModuleReallyIs(t *testing.T) {
	dir := files{
		"real/env/main.tf": `module "a" { source = "../../linked" }`,
		"lib/a/main.tf":    `module "b" { source = "../b" }`,
		"lib/b/main.tf":    static,
	}.write(t)
	must(t, os.Symlink("lib/a", filepath.Join(dir, "linked")))
	must(t, os.Symlink("real/env", filepath.Join(dir, "shortcut")))
	t.Chdir(filepath.Join(dir, "shortcut"))
	if moved := run(t, adopt.Adopt, ".").Moved; len(moved) != 1 || moved[0].File != "../../lib/b/main.tf" {
		t.Errorf("moved %v", moved)
	}
}

func TestAFileThatTwoModulesShareIsLeftAlone(t *testing.T) {
	dir := files{"a.tf": `module "m" { source = "./m" }`, "common.tf": static, "m/b.tf": "locals {}"}.write(t)
	must(t, os.Symlink("../common.tf", filepath.Join(dir, "m/common.tf")))
	if result := run(t, adopt.Adopt, dir); len(result.Changes) > 0 || strings.Count(listed(result.Left, dir), "is the same file as") != 2 {
		t.Errorf("%+v", result)
	}
}

func TestAWriteThatCannotFinishChangesNothing(t *testing.T) {
	tree := files{"a.tf": static, "b.tf": strings.Replace(static, "x", "y", 1)}
	dir := tree.write(t)
	result, err := adopt.Adopt(dir, nil)
	must(t, err)

	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if err := result.Write(interrupted); err == nil || !strings.Contains(err.Error(), "no file was changed") {
		t.Errorf("an interrupted write gave %v", err)
	}
	expectFiles(t, dir, tree)

	tree["b.tf"] += "# saved by an editor\n"
	tree.writeTo(t, dir)
	if err := result.Write(t.Context()); err == nil || !strings.Contains(err.Error(), "b.tf was edited in the meantime") {
		t.Errorf("a write over a newer file gave %v", err)
	}
	expectFiles(t, dir, tree)
}

func TestTheSameCommandFinishesARunThatWasKilledBetweenFiles(t *testing.T) {
	for _, sample := range []string{"modules", "functions"} {
		finishFromEachFile(t, loadSample(t, "testdata/"+sample+".txtar"))
	}
}

func finishFromEachFile(t *testing.T, s sample) {
	for name := range s.before {
		dir := s.before.write(t)
		files{name: s.after[name]}.writeTo(t, dir)
		run(t, adopt.Adopt, dir)
		expectFiles(t, dir, s.after)

		files{name: s.before[name]}.writeTo(t, dir)
		run(t, adopt.Undo, dir)
		expectFiles(t, dir, s.before)
	}
}

// BenchmarkAdoptATree adopts and writes trees of 1,000 and 10,000 files: a root
// that calls modules of ten files, each file with a resource to adopt.
func BenchmarkAdoptATree(b *testing.B) {
	kinds := []string{"time_rotating", "kubernetes_manifest", "aws_autoscaling_schedule"}
	seconds := func(count int) float64 {
		tree := files{}
		root := "provider \"aws\" {\n  region = \"eu-west-1\"\n}\nprovider \"kubernetes\" {\n  config_path = \"config\"\n}\n"
		for i := range count {
			if i%10 == 0 {
				root += fmt.Sprintf("module \"m%d\" {\n  source = \"./m%[1]d\"\n}\n", i/10)
			}
			tree[fmt.Sprintf("m%d/f%d.tf", i/10, i)] = fmt.Sprintf("resource %q \"r%d\" {\n  name = \"x\"\n}\n", kinds[i%3], i) +
				strings.Repeat("locals {\n  tags = { a = \"${var.a}-x\", b = [1, 2, 3] }\n}\n", 10)
		}
		tree["main.tf"] = root
		dir := tree.write(b)
		start := time.Now()
		if moved := len(run(b, adopt.Adopt, dir).Moved); moved != count {
			b.Fatalf("adopted %d of %d resources", moved, count)
		}
		return time.Since(start).Seconds()
	}
	for b.Loop() {
		var smalls, larges []float64
		for range 3 { // in turns, since the disk's speed varies
			smalls, larges = append(smalls, seconds(1000)), append(larges, seconds(10_000))
		}
		small, large := slices.Sorted(slices.Values(smalls))[1], slices.Sorted(slices.Values(larges))[1]
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(small, "s/1000-files")
		b.ReportMetric(large/small, "10000/1000")
	}
}
