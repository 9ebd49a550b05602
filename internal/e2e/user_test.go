package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// A user has our programs and a CLI on PATH, that CLI's name in $CLI, and hashicorp/time in a mirror.
type user struct {
	*clitest.Module
	t *testing.T
}

func newUser(t *testing.T, programs string) user {
	t.Helper()
	u := user{clitest.NewUntunedModule(t), t}
	// With no CLI configuration, `init` must find the provider by itself.
	u.Env = append(cli.Environment(u.Home), "PATH="+programs+":"+u.CLI.BinDir()+":/usr/bin:/bin", "CLI="+u.CLI.Program)
	u.MirrorOfficial(tools.TimeProvider)
	return u
}

func (u user) shell(script string, args ...string) string {
	u.t.Helper()
	return shell(u.t, u.Dir, u.Env, script, args...)
}

// says runs a script that must succeed and print each phrase.
func (u user) says(script string, phrases ...string) {
	u.t.Helper()
	printed := u.shell(script)
	for _, phrase := range phrases {
		if !strings.Contains(printed, phrase) {
			u.t.Errorf("%s does not print %q:\n%s", script, phrase, printed)
		}
	}
}

func (u user) converges() {
	u.t.Helper()
	u.Run("init")
	u.Apply()
	u.ExpectEmptyPlan()
}

func (u user) hasLeft() {
	u.t.Helper()
	if state := clitest.ReadFile(u.t, filepath.Join(u.Dir, cli.StateFile)); strings.Contains(state, release.Address) {
		u.t.Errorf("the state still names our provider:\n%s", state)
	}
}
