package tfconfig_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/files/tfconfig"
)

func load(t *testing.T, contents map[string]string) tfconfig.Files {
	t.Helper()
	dir := t.TempDir()
	for name, content := range contents {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	files, err := tfconfig.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestEachCLIGetsItsFilesWithOverridesLast(t *testing.T) {
	contents := map[string]string{}
	for name := range strings.FieldsSeq(`variables.tf override.tf a_override.tf.json a_override.tofu.json myoverride.tf main.tf main.tofu main.tf.json
		only.tofu .hidden.tf .#main.tf main.tf~ #main.tf# MAIN.TF a.tfvars folder.tf/inner.tf variables.tofu/inner.tf`) {
		contents[name] = ""
	}
	files := load(t, contents)
	for cli, want := range map[tfconfig.CLIs]string{
		tfconfig.Terraform: "main.tf main.tf.json myoverride.tf variables.tf override:a_override.tf.json override:override.tf",
		tfconfig.OpenTofu:  "main.tf.json main.tofu myoverride.tf only.tofu variables.tf override:a_override.tofu.json override:override.tf",
	} {
		var got []string
		for _, f := range files.ReadBy(cli) {
			name := filepath.Base(f.Path)
			if f.Override {
				name = "override:" + name
			}
			got = append(got, name)
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("CLI %d reads %v, want %s", cli, got, want)
		}
	}
}

func TestRangesReferToTheSourceHoweverAFileIsSaved(t *testing.T) {
	files := load(t, map[string]string{
		"bom.tf": "\ufeffa = 42\n", "crlf.tf": "# note\r\na = 42\r\n", "bom.tf.json": "\ufeff{\"a\": 42}", "plain.tofu.json": `{"a": 42}`,
	})
	if err := files.Err(); err != nil || len(files) != 4 {
		t.Fatalf("%d files, %v", len(files), err)
	}
	for _, f := range files {
		attributes, _ := f.Body.JustAttributes()
		if got := string(attributes["a"].Expr.Range().SliceBytes(f.Source)); got != "42" {
			t.Errorf("%s: a is %q", f.Path, got)
		}
	}
}

func TestABrokenFileDoesNotHideTheOthers(t *testing.T) {
	files := load(t, map[string]string{"a.tf": "kept = 1\nb {\n", "b.tf": "a = 1\n", "c.tf": "\xff\xfea", "d.tf.json": "{"})
	for i, broken := range []bool{true, false, true, true} {
		if f := files[i]; (f.Err != nil) != broken || f.Body == nil || strings.Contains(files.Err().Error(), f.Path) != broken {
			t.Errorf("%s: error %v, body %v", f.Path, f.Err, f.Body)
		}
	}
	if attributes, _ := files[0].Body.JustAttributes(); attributes["kept"] == nil {
		t.Error("what precedes the mistake was dropped")
	}
	if _, err := tfconfig.Load(filepath.Join(t.TempDir(), "absent")); err == nil {
		t.Error("a missing folder was read")
	}
}
