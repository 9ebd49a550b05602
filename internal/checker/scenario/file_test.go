package scenario

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/wire/schema"
)

// versionOne must stay readable in every later release.
const versionOne = `{
  "version": 1, "provider": "/bin/p", "rule": "crash", "applied": true, "resource": "a_b", "unhurried": true,
  "steps": [{
    "kind": "apply",
    "config": {"n": 9007199254740993, "l": [true, null, {"k": "v"}], "p": "(sensitive)"},
    "unknown": [["l", 2, "k"]],
    "secrets": [{"path": ["p"], "variable": "secret_1"}]
  }]
}`

func environment(name string) (string, bool) {
	return "hunter2", strings.HasPrefix(name, "TF_VAR_secret_")
}

func TestAVersionOneFileIsReadExactlyAndWrittenWithoutItsSecret(t *testing.T) {
	for _, content := range []string{versionOne, "\ufeff" + strings.ReplaceAll(versionOne, "\n", "\r\n")} {
		file, err := Parse([]byte(content), environment)
		if err != nil {
			t.Fatal(err)
		}
		config := file.Scenario.Steps[0].Config
		if got, want := config.String(), `{ l = [true, null, { k = "v" }], n = 9007199254740993, p = (sensitive) }`; got != want {
			t.Errorf("read %s, want %s", got, want)
		}
		if config.Fields["p"].Text != "hunter2" || config.Unknowns()[0].String() != "l[2].k" || !file.Scenario.RestartEachPhase || !file.Applied {
			t.Errorf("read %+v", file)
		}
		if written, err := file.Marshal(); err != nil || strings.Contains(string(written), "hunter2") {
			t.Errorf("wrote %s (%v)", written, err)
		}
	}
}

func TestABadFileIsRefusedWithItsReason(t *testing.T) {
	for _, c := range [][3]string{
		{`"version": 1`, `"version": 2`, "upgrade asplanned"},
		{`"version": 1,`, ``, "needs a version"},
		{`"unhurried"`, `"unhuried"`, `unknown field "unhuried"`},
		{`"apply"`, `"dance"`, `no step of the kind "dance"`},
		{`"l", 2`, `"l", -1`, "leads to nothing"},
		{`"l", 2`, `"l", 0.5`, "only names and positions"},
		{`secret_1`, `other`, "set TF_VAR_other"},
		{`9007199254740993`, `1e999999999`, "too large"},
		{`9007199254740993`, strings.Repeat("[", 9000) + strings.Repeat("]", 9000), "limit of 500 levels"},
	} {
		if _, err := Parse([]byte(strings.Replace(versionOne, c[0], c[1], 1)), environment); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: got %v, want %q", c[1], err, c[2])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(versionOne))
	f.Add([]byte(`{"version":1,"resource":"a","steps":[{"kind":"apply","config":{"b":[{"l":[1,"a"]},null],"n":-0.5e3},"unknown":[["b"],["b",0,"l"]]}]}`))
	object := schema.NewObject(
		&schema.Field{Name: "n", Type: cty.Number, Optional: true}, &schema.Field{Name: "p", Type: cty.String, Optional: true},
		&schema.Field{Name: "l", Type: cty.DynamicPseudoType, Optional: true},
		&schema.Field{Name: "b", Block: true, Nesting: schema.Set, Nested: schema.NewObject(&schema.Field{Name: "l", Type: cty.List(cty.String), Optional: true})})
	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := Parse(content, environment)
		if err != nil {
			return
		}
		written, err := file.Marshal()
		if err != nil {
			t.Fatal(err)
		}
		again, err := Parse(written, environment)
		if err != nil {
			t.Fatalf("%v\n%s", err, written)
		}
		for i, step := range file.Scenario.Steps {
			if !step.Config.Equal(again.Scenario.Steps[i].Config) {
				t.Errorf("step %d changed on its way through\n%s", i, written)
			}
			if decoded, err := Decode(step.Config, object); err == nil && len(decoded.Type().TestConformance(object.Type)) > 0 {
				t.Errorf("step %d decoded to the type %#v", i, decoded.Type())
			}
		}
	})
}
