package fix

import (
	"bytes"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/diagnose"
)

func TestAnEditKeepsTheRestOfTheFile(t *testing.T) {
	list := cty.ListVal([]cty.Value{cty.StringVal("a"), cty.StringVal("b")})
	rewrite := func(v cty.Value) diagnose.Edit { return diagnose.Edit{Action: diagnose.Rewrite, Value: v} }
	add := diagnose.Edit{Action: diagnose.AddArgument, Path: cty.GetAttrPath("size"), Value: cty.NumberIntVal(3)}
	ignore := diagnose.Edit{Action: diagnose.IgnoreChanges, Path: cty.GetAttrPath("spec").IndexInt(0).GetAttr("rule")}
	trigger := diagnose.Edit{Action: diagnose.ReplaceTriggeredBy, Reference: "a.b.id"}
	type edits = []diagnose.Edit
	// Each text follows `resource "t" "n" `. A want that starts with ! is an error.
	for name, c := range map[string]struct {
		text  string
		edits edits
		want  string
	}{
		"a string": {
			"{\n  x   = \"é\" # why\n}", edits{rewrite(cty.StringVal("${b}"))}, "{\n  x   = \"$${b}\" # why\n}",
		},
		"a heredoc": {
			"{\n  x = <<-E\n    a\n  E\n  y = 1\n}", edits{rewrite(cty.StringVal("a"))}, "{\n  x = \"a\"\n  y = 1\n}",
		},
		"a long heredoc": {"{\n  x = <<E\na\nb\nE\n}", edits{rewrite(cty.StringVal("a b"))}, "!layout"},
		"a list in lines": {
			"{\n  x = [\n    \"b\",\n  ]\n}", edits{rewrite(list)}, "{\n  x = [\n    \"a\",\n    \"b\",\n  ]\n}",
		},
		"a list with a comment": {"{\n  x = [\n    \"b\", # why\n  ]\n}", edits{rewrite(list)}, "!comment"},
		"an empty block":        {"{}", edits{add}, "{\n  size = 3\n}"},
		"an open block":         {"{\n}", edits{add}, "{\n  size = 3\n}"},
		"a block on one line":   {"{ x = 1 } # why", edits{add}, "{\n  x = 1\n\n  size = 3\n} # why"},
		"a last comment":        {"{\n\tx = 1 # why \n\n}", edits{add}, "{\n\tx = 1 # why \n\n\tsize = 3\n\n}"},
		"a last heredoc":        {"{\n  x = <<E\na\nE\n}", edits{add}, "{\n  x = <<E\na\nE\n\n  size = 3\n}"},
		"one lifecycle for two": {
			"{\n  x = 1\n}", edits{ignore, rewrite(cty.Zero), trigger},
			"{\n  x = 0\n\n  lifecycle {\n    ignore_changes = [spec[0].rule]\n\n" +
				"    replace_triggered_by = [a.b.id]\n  }\n}",
		},
		"a list on one line": {
			"{\n  lifecycle { ignore_changes = [y] }\n}", edits{ignore},
			"{\n  lifecycle { ignore_changes = [spec[0].rule, y] }\n}",
		},
		"a list with comments": {
			"{\n  lifecycle {\n    ignore_changes = [ # why\n      y # because\n    ]\n  }\n}", edits{ignore},
			"{\n  lifecycle {\n    ignore_changes = [ # why\n      spec[0].rule,\n      y # because\n    ]\n  }\n}",
		},
		"all": {"{\n  lifecycle { ignore_changes = all }\n}", edits{ignore}, "!not a list"},
	} {
		for form, save := range map[string]func(string) string{
			"LF":           func(text string) string { return text + "\n" },
			"CRLF and BOM": func(text string) string { return "\ufeff" + strings.ReplaceAll(text+"\n", "\n", "\r\n") },
			"no last LF":   func(text string) string { return text },
		} {
			t.Run(name+", "+form, func(t *testing.T) {
				const header = `resource "t" "n" `
				source := []byte(save(header + c.text))
				file, diags := hclsyntax.ParseConfig(source, "main.tf", hcl.InitialPos)
				if diags.HasErrors() {
					t.Fatal(diags)
				}
				block := file.Body.(*hclsyntax.Body).Blocks[0]
				for i := range c.edits {
					if c.edits[i].Range = block.DefRange(); c.edits[i].Action == diagnose.Rewrite {
						c.edits[i].Range = block.Body.Attributes["x"].Expr.Range()
					}
				}
				got, err := withEdits(source, c.edits)
				if phrase, fails := strings.CutPrefix(c.want, "!"); fails {
					if err == nil || !strings.Contains(err.Error(), phrase) {
						t.Errorf("want an error with %q, got %v", phrase, err)
					}
				} else if want := save(header + c.want); err != nil || string(got) != want {
					t.Errorf("got %q, %v\nwant %q", got, err, want)
				}
			})
		}
	}
}

func TestAValueThatIsWrittenAnewTakesInAnEditOfItsPart(t *testing.T) {
	const source = `x = ["AAA"] # why`
	rewrite := func(start, end int, v cty.Value) diagnose.Edit {
		return diagnose.Edit{Range: hcl.Range{Start: hcl.Pos{Byte: start}, End: hcl.Pos{Byte: end}}, Value: v}
	}
	a := cty.StringVal("a")
	part, whole := rewrite(5, 10, a), rewrite(4, 11, cty.TupleVal([]cty.Value{a, a}))
	got, err := withEdits([]byte(source), []diagnose.Edit{part, whole})
	if want := `x = ["a", "a"] # why`; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAParagraphFollowsOneBlankLine(t *testing.T) {
	for source, want := range map[string]string{
		"": "b\n", "\ufeff": "\ufeffb\n", "# a": "# a\n\nb\n", "a\n\n": "a\n\nb\n", "a\r\n": "a\r\n\r\nb\r\n",
	} {
		if got := withParagraph([]byte(source), "b\n"); !bytes.Equal(got, []byte(want)) {
			t.Errorf("%q gives %q, want %q", source, got, want)
		}
	}
}
