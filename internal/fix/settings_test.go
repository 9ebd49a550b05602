package fix

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/run/launch"
	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/testbed/runtest"
)

func TestANewSkipReplacesTheOneThatWouldHideAnEditBack(t *testing.T) {
	const before = `# Checked by ops.
mend "a_b" "key" {
  where = { name = "web" }
  skip  = { from = "", to = "a long old value" }
}
mend "a_b" "key" {
  where = { name = "db" }
  skip  = { from = "", to = "a long old value" }
}
`
	const newer = `mend "a_b" "key" {
  where = { name = "web" }
  skip  = { from = "", to = "new" }
}`
	dir := runtest.Must(filepath.EvalSymlinks(t.TempDir()))
	name := filepath.Join(dir, settings.FileName)
	if err := os.WriteFile(name, []byte(before), 0o600); err != nil {
		t.Fatal(err)
	}
	r := &root{Module: new(report.Module), home: dir, command: launch.Command{UnitDir: dir}}
	r.command.Settings = runtest.Must(settings.Parse([]byte(before), name))
	c := &cure{cause: &cause{root: r}, mends: runtest.Must(settings.Parse([]byte(newer), name)).Mends}
	got := runtest.Must(new(session).rewritten([]*cure{c}, files{}))[name].after
	want := strings.Replace(before, `{ from = "", to = "a long old value" }`,
		"{\n    from = \"\"\n    to   = \"new\"\n  }", 1)
	if string(got) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
