package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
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

// The samples run in their order, since each builds on those before it.
func TestTheREADMEsCommandsDoWhatItShows(t *testing.T) {
	clitest.SkipIfShort(t)
	t.Parallel()
	programs := t.TempDir()
	u := newReader(t, programs)
	u.MirrorOfficial(tools.RandomProvider)
	u.Write("main.tf", clitest.ReadFile(t, filepath.Join(repository, "examples", "never-empty", "main.tf")))
	var commands []string
	for _, s := range readmeSamples(t) {
		switch commands = append(commands, s.command); strings.Fields(s.command)[0] {
		case "go":
			buildScript(t, repository, `export GOBIN="$1"; `+s.command, programs)
		case "make":
			namesATarget(t, s)
		case "cd":
			_, rest, _ := strings.Cut(s.command, "cd examples/never-empty && ")
			u.shell(rest)
			u.says("terraform plan", "2 to add")
		default:
			expectShown(t, u.shell(s.command), s.shown)
		}
	}
	for _, name := range []string{"go install", "asplanned why", "asplanned fix", "make test"} {
		if !strings.Contains(strings.Join(commands, "\n"), name) {
			t.Errorf("the README does not show %q", name)
		}
	}
	u.shell("asplanned run -- terraform plan -detailed-exitcode")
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

// expectShown requires whole lines, in one piece but for a line of "...".
func expectShown(t *testing.T, printed, shown string) {
	t.Helper()
	rest := "\n" + printed
	for piece := range strings.SplitSeq("\n"+shown, "\n...\n") {
		_, after, found := strings.Cut(rest, "\n"+strings.Trim(piece, "\n")+"\n")
		if !found && piece != "" {
			t.Fatalf("the README shows:\n%s\nbut the command prints:\n%s", piece, printed)
		}
		if found {
			rest = "\n" + after
		}
	}
}
