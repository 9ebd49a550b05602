package hclfile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"terraform.local/asplanned/internal/files/hclfile"
)

func TestReadStopsAtTheLimitAndAtWhatIsNotAFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.tf")
	for size, fits := range map[int]bool{hclfile.MaxBytes: true, hclfile.MaxBytes + 1: false} {
		if err := os.WriteFile(path, make([]byte, size), 0o644); err != nil {
			t.Fatal(err)
		}
		if got, err := hclfile.Read(path); (err == nil) != fits || fits && len(got) != size {
			t.Errorf("of %d bytes, read %d: %v", size, len(got), err)
		}
	}
	if _, err := hclfile.Read(dir); err == nil || !strings.Contains(err.Error(), "is not a regular file") {
		t.Errorf("reading a folder: %v", err)
	}
}

func nested(open, inner, closing string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(closing, depth)
}

func TestParseNamesWhatItRefuses(t *testing.T) {
	const limit = hclfile.MaxNesting
	for name, c := range map[string]struct{ source, want string }{
		"at the limit.tf":      {"a = " + nested("[", "1", "]", limit), ""},
		"brackets.tf":          {"\na = " + nested("[", "1", "]", limit+1), "brackets.tf:2,1-1: Nested too deeply"},
		"negations.tf":         {"a = " + nested("!", "true", "", limit+1), "Nested too deeply"},
		"conditions.tf":        {"a = " + nested("b ? c : ", "d", "", limit+1), "Nested too deeply"},
		"templates.tf":         {"a = " + nested(`"${`, "1", `}"`, limit+1), "Nested too deeply"},
		"long list.tf":         {"a = [" + strings.Repeat("-1, [], ", 2*limit) + "]", ""},
		"brackets in text.tf":  {`a = "` + strings.Repeat("[", 2*limit) + `"`, ""},
		"at the limit.tf.json": {`{"a":` + nested("[", "1", "]", limit-1) + "}", ""},
		"deep.tf.json":         {"{\n\"a\":" + nested("[", "1", "]", limit) + "}", "deep.tf.json:2,1-1: Nested too deeply"},
		"quoted.tf.json":       {`{"a": "\"` + strings.Repeat("[", 2*limit) + `"}`, ""},
		"little endian.tf":     {"\xff\xfea\x00", "UTF-16"},
		"big endian.tf":        {"\xfe\xff\x00a", "UTF-16"},
		"old mac.tf":           {"# note\ra = 1\r", "bare carriage return"},
		"pasted.tf":            {"a {\n\u00a0 b = 1\n}", "pasted.tf:2,1-2: Invalid character"},
		"no-break in text.tf":  {"a = \"\u00a0\" # \u00a0", ""},
		"windows.tf":           {"\ufeff# note\r\na = 1\r\n", ""},
	} {
		_, diags := hclfile.Parse([]byte(c.source), name)
		if diags.HasErrors() != (c.want != "") || !strings.Contains(diags.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, diags, c.want)
		}
	}
}

func TestADeepTemplateIsRefusedAtItsLineInTheFile(t *testing.T) {
	source := "text\n${" + nested("(", "1", ")", hclfile.MaxNesting) + "}"
	_, diags := hclfile.ParseTemplate([]byte(source), "a.tf.json", hcl.Pos{Line: 10, Column: 1})
	if !strings.Contains(diags.Error(), "a.tf.json:11,1-1: Nested too deeply") {
		t.Error(diags)
	}
}

func TestJSONTooDeep(t *testing.T) {
	for depth, want := range map[int]bool{hclfile.MaxNesting: false, hclfile.MaxNesting + 1: true} {
		if got := hclfile.JSONTooDeep([]byte(nested("[", "", "]", depth))); got != want {
			t.Errorf("%d levels: got %v", depth, got)
		}
	}
}

// FuzzParse checks that any bytes give a body or an error, in both syntaxes.
func FuzzParse(f *testing.F) {
	f.Add("\ufeffa \"b\" {\r\n c = [!d ? \"${e}\" : -1]\r\n}")
	f.Add(`{"a": ["\"[", {}]}`)
	f.Add("a = " + nested("(", "}", "]", hclfile.MaxNesting+1))
	f.Fuzz(func(t *testing.T, source string) {
		for _, name := range []string{"a.tf", "a.tf.json"} {
			if file, diags := hclfile.Parse([]byte(source), name); !diags.HasErrors() && (file == nil || file.Body == nil) {
				t.Errorf("%s has neither a body nor an error", name)
			}
		}
	})
}
