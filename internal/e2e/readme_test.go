package e2e_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// A sample is a command of the README, and the part of its output that is shown.
type sample struct{ command, shown string }

// readmeSamples returns each line of the sh blocks, and each block that starts with a prompt.
func readmeSamples(t *testing.T) []sample {
	t.Helper()
	var samples []sample
	for _, block := range fencedBlock.FindAllStringSubmatch(clitest.ReadFile(t, filepath.Join(repository, "README.md")), -1) {
		if session, ok := strings.CutPrefix(block[2], "$ "); ok {
			command, shown, _ := strings.Cut(session, "\n")
			samples = append(samples, sample{command, shown})
		} else if block[1] == "sh" {
			for line := range strings.Lines(block[2]) {
				command, _, _ := strings.Cut(line, "#")
				samples = append(samples, sample{command: strings.TrimSpace(command)})
			}
		}
	}
	return samples
}

func TestTheREADMEsCommandsDoWhatItShows(t *testing.T) {
	clitest.SkipIfShort(t)
	t.Parallel()
	programs := t.TempDir()
	tests := map[string]func(*testing.T, sample){
		"go install":      func(t *testing.T, s sample) { buildScript(t, repository, `export GOBIN="$1"; `+s.command, programs) },
		"make":            namesATarget,
		"asplanned run":   func(t *testing.T, s sample) { runPasteRun(t, programs, s) },
		"asplanned check": func(t *testing.T, s sample) { findsWhatIsShown(t, programs, s) },
	}
	untested := slices.Collect(maps.Keys(tests))
	// In the README's order, since the later commands need the install.
	for _, s := range readmeSamples(t) {
		start := regexp.MustCompile(`^(make|\S+ \S+)`).FindString(s.command)
		if tests[start] == nil {
			t.Fatalf("there is no test for %q", s.command)
		}
		t.Run(start, func(t *testing.T) { tests[start](t, s) })
		untested = slices.DeleteFunc(untested, func(name string) bool { return name == start })
	}
	if len(untested) > 0 {
		t.Errorf("the README shows none of %q", untested)
	}
}

// namesATarget does not run it, since this test is part of `make test`.
func namesATarget(t *testing.T, s sample) {
	help := shell(t, repository, os.Environ(), "make help")
	for _, target := range strings.Fields(s.command)[1:] {
		if !strings.Contains("\n"+help, "\n"+target+" ") {
			t.Errorf("%s is not among:\n%s", target, help)
		}
	}
}

// newReader has the pinned Terraform, which the README's samples name.
func newReader(t *testing.T, programs string) user {
	t.Helper()
	u := newUser(t, programs+":"+filepath.Dir(clitest.Tool(t, tools.Terraform)))
	u.Env = append(u.Env, "TF_CLI_ARGS=-no-color", "TF_CLI_ARGS_apply=-auto-approve")
	return u
}

// runPasteRun has the fault in a module from Git, which its user cannot edit.
func runPasteRun(t *testing.T, programs string, s sample) {
	u, module := newReader(t, programs), t.TempDir()
	must(t, os.WriteFile(filepath.Join(module, "main.tf"), []byte(`
		resource "vault_mount" "pki" {
		  path = "pki"
		  type = "pki"
		}
		resource "vault_pki_secret_backend_role" "web" {
		  backend = vault_mount.pki.path
		  name    = "web"
		  max_ttl = "24h"
		}`), 0o644))
	shell(t, module, u.Env, "git init -q; git add -A; git -c user.name=test -c user.email=test@example.test commit -qm module")
	u.withVault()
	u.Write("main.tf", `module "pki" { source = "git::file://`+module+`" }`)
	u.shell("terraform init")

	expectShown(t, u.shell(s.command), s.shown)
	u.says("terraform plan", "1 to change")
	u.Write("asplanned.hcl", regexp.MustCompile(`(?ms)^  mend .*^  }\n`).FindString(s.shown))
	u.says(s.command, "No changes.")
	u.shell("asplanned run -- terraform plan -detailed-exitcode")
}

func findsWhatIsShown(t *testing.T, programs string, s sample) {
	printed := newReader(t, programs).shell(s.command + ` || test "$?" = 1`)
	expectShown(t, printed, s.shown)
}

// fromTheClock matches a time, and the attributes that an offset of a year changes only on 29 February.
var fromTheClock = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ|day, month, `)

// expectShown requires whole lines, in one piece but for a line of "...".
func expectShown(t *testing.T, printed, shown string) {
	t.Helper()
	rest := "\n" + fromTheClock.ReplaceAllString(printed, "")
	for piece := range strings.SplitSeq("\n"+fromTheClock.ReplaceAllString(shown, ""), "\n...\n") {
		_, after, found := strings.Cut(rest, "\n"+strings.Trim(piece, "\n")+"\n")
		if !found && piece != "" {
			t.Fatalf("the README shows:\n%s\nbut the command prints:\n%s", piece, printed)
		}
		if found {
			rest = "\n" + after
		}
	}
}
