package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/install"
	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

const rotation = `
resource "time_rotating" "r" {
  provider      = asplanned
  rotation_days = 30
}
`

// newUser returns a module in a home with no CLI configuration and no mirror.
func newUser(t *testing.T) *clitest.Module {
	t.Helper()
	t.Parallel()
	m := clitest.NewModule(t)
	m.Env = cli.Environment(m.Home)
	must(t, os.RemoveAll(filepath.Join(m.Home, ".terraform.d")))
	m.Write("main.tf", rotation)
	m.Write("versions.tf", cli.Requiring(release.Name))
	return m
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ourBinary(t *testing.T) string { return clitest.Build(t, cli.ProviderPackage) }

// byHand runs a provider binary as a person would, and requires an exit code.
func byHand(t *testing.T, m *clitest.Module, exitCode int, binary string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Dir, cmd.Env = m.Dir, m.Env
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != exitCode {
		t.Fatalf("%v: %v, want exit code %d\n%s", args, err, exitCode, output)
	}
	return string(output)
}

// printed returns the indented snippet of output that starts with a word.
func printed(t *testing.T, output, start string) string {
	t.Helper()
	snippet := regexp.MustCompile(`(?m)^  ` + start + `.*(\n  .*)*`).FindString(output)
	if snippet == "" {
		t.Fatalf("nothing in the output starts with %q:\n%s", start, output)
	}
	return snippet + "\n"
}

func TestInstallThenAPlainInitWorks(t *testing.T) {
	m := newUser(t)
	output := byHand(t, m, 0, ourBinary(t), "install")
	if strings.Contains(output, "provider_installation") || strings.Contains(output, "checksum") {
		t.Errorf("a first install into a fresh home needs no advice:\n%s", output)
	}
	m.Write("versions.tf", printed(t, output, "terraform {"))
	m.Run("init")
	m.Apply()
	m.ExpectEmptyPlan()

	// The installed copy may install itself.
	installed := install.Path(filepath.Join(m.Home, ".terraform.d", "plugins"), install.ThisPlatform)
	if output := byHand(t, m, 0, installed, "install"); !strings.HasPrefix(output, "Already installed") || strings.Contains(output, "checksum") {
		t.Errorf("installing the same build again:\n%s", output)
	}
	m.ExpectEmptyPlan()
}

func TestTheAdviceOnAChangedChecksumWorks(t *testing.T) {
	m := newUser(t)
	byHand(t, m, 0, ourBinary(t), "install")
	m.Run("init")

	rebuilt := filepath.Join(t.TempDir(), "rebuilt")
	must(t, exec.CommandContext(t.Context(), "sh", "-c", `cp "$0" "$1" && echo >> "$1"`, ourBinary(t), rebuilt).Run())
	output := byHand(t, m, 0, rebuilt, "install")
	clitest.ExpectText(t, m.Fail("plan"), "checksums")
	m.Run(strings.Fields(strings.ReplaceAll(printed(t, output, "terraform providers"), `"`, ""))[1:]...)
	m.Apply()
}

func TestTheAdviceOnAHiddenMirrorWorks(t *testing.T) {
	m := newUser(t)
	settings := filepath.Join(m.Home, ".terraformrc")
	other := "filesystem_mirror {\npath = \"" + t.TempDir() + "\"\n}\n"
	must(t, os.WriteFile(settings, []byte("provider_installation {\n"+other+"direct {}\n}\n"), 0o644))
	output := byHand(t, m, 0, ourBinary(t), "install")
	if !strings.Contains(output, settings) {
		t.Errorf("the advice does not name %s:\n%s", settings, output)
	}

	must(t, os.WriteFile(settings, []byte("provider_installation {\n"+other+printed(t, output, "filesystem_mirror")+
		"direct {\n"+printed(t, output, "exclude")+"}\n}\n"), 0o644))
	m.Run("init")
	if output := byHand(t, m, 0, ourBinary(t), "install"); strings.Contains(output, settings) {
		t.Errorf("advice that was followed is given again:\n%s", output)
	}
}

func TestTheAdviceOnAMirrorOfOnesOwnWorks(t *testing.T) {
	m := newUser(t)
	output := byHand(t, m, 0, ourBinary(t), "install", "--dir", "../my mirror")
	must(t, os.WriteFile(filepath.Join(m.Home, ".terraformrc"), []byte(printed(t, output, "provider_installation")), 0o644))
	m.Run("init")
}

func TestAConfigurationsOwnMirrorNeedsNoSettings(t *testing.T) {
	m := newUser(t)
	if output := byHand(t, m, 0, ourBinary(t), "install", "--dir=terraform.d/plugins"); !strings.Contains(output, "when it runs in "+m.Dir) {
		t.Errorf("the advice should name the configuration:\n%s", output)
	}
	m.Run("init")
}

func TestInstallNamesOtherVersionsAndDisplacedSettings(t *testing.T) {
	m := newUser(t)
	credentials := filepath.Join(m.Home, "xdg", "opentofu", "credentials.tfrc.json")
	must(t, os.MkdirAll(filepath.Dir(credentials), 0o755))
	must(t, os.WriteFile(credentials, []byte("{}"), 0o600))
	m.Env = append(m.Env, "XDG_CONFIG_HOME="+filepath.Join(m.Home, "xdg"))
	if output := byHand(t, m, 0, ourBinary(t), "install"); !strings.Contains(output, credentials) {
		t.Errorf("OpenTofu no longer reads %s, and install does not say so:\n%s", credentials, output)
	}

	must(t, os.MkdirAll(filepath.Join(m.Dir, "mirror", release.Address, "0.0.9"), 0o755))
	if output := byHand(t, m, 0, ourBinary(t), "install", "--dir", "mirror"); !strings.Contains(output, "0.0.9") || !strings.Contains(output, "init -upgrade") {
		t.Errorf("no word on the older version:\n%s", output)
	}
}

func TestRunByHand(t *testing.T) {
	m := newUser(t)
	for _, test := range []struct {
		args     []string
		exitCode int
		says     string
	}{
		{nil, 0, "install [--dir MIRROR]"},
		{[]string{"install", "--help"}, 0, "install [--dir MIRROR]"},
		{[]string{"version"}, 0, "terraform-provider-asplanned " + release.Version},
		{[]string{"instal"}, 2, `there is no command "instal"`},
		{[]string{"install", "here"}, 2, "--dir here"},
		{[]string{"install", "--dir="}, 2, "name a folder"},
		{[]string{"install", "--dir", "main.tf"}, 1, "name another with --dir"},
	} {
		if output := byHand(t, m, test.exitCode, ourBinary(t), test.args...); !strings.Contains(output, test.says) {
			t.Errorf("%v should say %q:\n%s", test.args, test.says, output)
		}
	}
	if entries, _ := os.ReadDir(m.Home); len(entries) > 0 {
		t.Errorf("commands that install nothing wrote %v", entries)
	}
}

func TestTheCLIAttachesToDebugMode(t *testing.T) {
	m := newUser(t)
	cmd := exec.CommandContext(t.Context(), ourBinary(t), "-debug")
	cmd.Env = m.Env
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if line := strings.TrimSpace(lines.Text()); strings.HasPrefix(line, "TF_REATTACH_PROVIDERS=") {
			m.Env = append(m.Env, strings.ReplaceAll(line, "'", ""))
			break
		}
	}
	m.ExpectPlan(map[string]string{"time_rotating.r": "create"})
}

func TestALogThatWasAskedForIsWritten(t *testing.T) {
	m := newUser(t)
	byHand(t, m, 0, ourBinary(t), "install")
	m.Run("init")
	m.Env = append(m.Env, "TF_LOG=trace")
	if log := m.Run("plan").Stderr; !strings.Contains(log, "tf_rpc=PlanResourceChange") {
		t.Error("the log lacks the provider's trace")
	}
}

func TestTheBinaryLinksNoTestCode(t *testing.T) {
	output, err := cli.Go(t.Context(), "list", "-deps", ".")
	must(t, err)
	packages := strings.Fields(output)
	if !slices.Contains(packages, "terraform.local/asplanned/internal/provider/times") {
		t.Fatalf("go list gave %v", packages)
	}
	for _, pkg := range packages {
		if strings.Contains(pkg, "internal/testbed") || strings.Contains(pkg, "internal/checker") {
			t.Errorf("the provider links %s", pkg)
		}
	}
}
