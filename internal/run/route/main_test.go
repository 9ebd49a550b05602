package route

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
	"terraform.local/asplanned/internal/wire/plugin"
	"terraform.local/asplanned/internal/wire/protocol"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

// start runs a provider until the test ends.
func start(t *testing.T, binary string) Provider {
	t.Helper()
	process, err := plugin.Start(t.Context(), plugin.Launch{Binary: binary, Env: os.Environ(), SocketDir: os.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Close)
	return Provider{Protocol: process.Protocol, Send: func(ctx context.Context, call protocol.Call) error {
		return process.Conn.Invoke(ctx, call.Method.FullName(call.Version), call.Request.Proto(), call.Reply.Proto(), grpc.MaxCallRecvMsgSize(64<<20))
	}}
}

// newModule returns one initialised module, as the plain CLI and as `asplanned run` see it.
func newModule(t *testing.T, provider tools.Tool, routes, config string, env ...string) (plain, routed *clitest.Module) {
	t.Helper()
	plain = clitest.NewModule(t)
	return plain, setUp(t, plain, provider, routes, config, env...)
}

func setUp(t *testing.T, plain *clitest.Module, provider tools.Tool, routes, config string, env ...string) (routed *clitest.Module) {
	t.Helper()
	plain.Env = append(plain.Env, env...)
	plain.MirrorOfficial(provider)
	plain.Write("asplanned.hcl", routes)
	plain.Write("main.tf", config)
	plain.Run("init")
	return runtest.WrapWithRoutes(t, plain)
}

// providerCase returns the configuration of a case that the demo plays.
func providerCase(t *testing.T, file string) string {
	t.Helper()
	return clitest.ReadFile(t, "../../provider/"+file)
}

// gitModule commits a configuration to a new repository, and returns a module block
// that fetches it by its URL.
func gitModule(t *testing.T, name, config string, arguments ...string) string {
	t.Helper()
	clitest.SkipIfShort(t)
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(config), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.test commit -m module"} {
		if output, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, strings.Fields(command)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", command, err, output)
		}
	}
	return fmt.Sprintf("module %q {\n  source = %q\n%s\n}\n", name, "git::file://"+filepath.ToSlash(dir), strings.Join(arguments, "\n"))
}

// expectOfficialState requires a state that names no provider of ours.
func expectOfficialState(t *testing.T, m *clitest.Module) {
	t.Helper()
	if state := clitest.ReadFile(t, filepath.Join(m.Dir, cli.StateFile)); strings.Contains(state, "asplanned/asplanned") {
		t.Errorf("the state names our provider:\n%s", state)
	}
}

// expectMistake requires exit code 2, with each phrase in the output.
func expectMistake(t *testing.T, routed *clitest.Module, phrases ...string) {
	t.Helper()
	result, _ := routed.Workspace.Run(t.Context(), "plan")
	if result.ExitCode != 1 {
		t.Errorf("exit code %d, want 1\n%s", result.ExitCode, result.Output())
	}
	clitest.ExpectText(t, result, phrases...)
}
