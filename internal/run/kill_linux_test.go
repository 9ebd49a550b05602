package run

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/runtest"
)

// killWhen starts a command in a process group of its own, and kills all of that once a file holds a text.
func killWhen(t *testing.T, m *clitest.Module, file, text string, args ...string) {
	t.Helper()
	cmd := m.Command(t.Context(), args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	eventually(t, text, func() bool {
		content, _ := os.ReadFile(file)
		return strings.Contains(string(content), text)
	})
	must(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL))
	_ = cmd.Wait() // it can only report that kill
	eventually(t, "the end of all processes", func() bool { return len(processesIn(m.Dir)) == 0 })
}

// The state file would not show this: OpenTofu writes it only at a later change.
func TestAFinishedCreateReachesTheCLIWhileAnotherIsUnderWay(t *testing.T) {
	m := newReportedModule(t, `
		resource "mock_modal0" "fast" {
			provisioner "local-exec" { command = "echo created >marker" }
		}
		resource "mock_modal1" "slow" { sleep = 600 }`)
	killWhen(t, m.Module, filepath.Join(m.Dir, "marker"), "created", "apply", "-auto-approve")
}

func TestNothingOfTheNextPlanIsOnDiskAfterAKill(t *testing.T) {
	m := newReportedModule(t, mockWithStore+`
		variable "text" {}
		resource "mock_modal0" "a" {
			mode = "upper"
			text = var.text
		}`)
	m.plain.Run("plan", "-out=p", "-var=text=canary")
	// This CLI stops for good when it is asked to show the next plan, which has been written by then.
	script, marker := filepath.Join(m.Home, "bin", "terraform"), filepath.Join(m.Home, "marker")
	writeFile(t, script, "#!/bin/sh\nif [ $1 = show ]; then echo shown > "+marker+"; exec sleep 600; fi\nexec "+clitest.Tool(t, clitest.CLI())+` "$@"`)
	wrapped := runtest.Wrap(t, m.plain)
	// The shell drops the real CLI's path from the arguments.
	wrapped.Wrapper = []string{"sh", "-c", `shift; exec "$0" run --verify -- ` + script + ` "$@"`, wrapped.Wrapper[0]}
	killWhen(t, wrapped, marker, "shown", "apply", "p")

	expectNoCanaryIn(t, m.temporary)
}

func expectNoCanaryIn(t *testing.T, dir string) {
	t.Helper()
	files := 0
	must(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files++
			// A saved plan is a zip archive.
			if content := clitest.ReadFile(t, name); strings.Contains(strings.ToLower(content), "canary") || strings.HasPrefix(content, "PK") {
				t.Errorf("%s holds a plan, a value or a secret", name)
			}
		}
		return err
	}))
	if files == 0 {
		t.Error("the kill left no folder to search")
	}
}

// lookAround prints a process's environment and all that it can read in the temporary folder, also through links.
const lookAround = `env; find -L $TMPDIR -type f -size -2000k -exec cat {} +; echo looked`

// withCanaries gives a module a CLI configuration with each kind of credential.
func withCanaries(t *testing.T, m *clitest.Module) {
	t.Helper()
	useHomeConfiguration(t, m)
	main := filepath.Join(m.Home, ".terraformrc")
	writeFile(t, main, strings.TrimSuffix(clitest.ReadFile(t, main), "}\n")+`
		network_mirror {
			url     = "https://ci:CANARYmirror@127.0.0.1:1/"
			include = ["example.test/none/*"]
		}
	}
	credentials "example.test" { token = "CANARYblock" }
	credentials_helper "store" { args = ["--token=CANARYhelper"] }
	oci_credentials "example.test" {
		username = "ci"
		password = "CANARYoci"
	}`)
	writeFile(t, filepath.Join(m.Home, ".terraform.d", "credentials.tfrc.json"), `{"credentials": {"example.test:8443": {"token": "CANARYlogin"}}}`)
}

func TestCaseCredentialsReachNoProviderNoProvisionerAndNoFile(t *testing.T) {
	const provisioner = `
		resource "terraform_data" "a" {
			provisioner "local-exec" { command = "(` + lookAround + `) >seen; exec sleep 600" }
		}`
	m := newReportedModule(t, provisioner)
	withCanaries(t, m.plain)
	provider := filepath.Join(m.Home, "provider")
	writeFile(t, provider, "#!/bin/sh\n("+lookAround+") >>provider-seen 2>&1\nexec "+clitest.Build(t, mock.Package))
	must(t, m.Mirror("example.test/acme/mock", "1.0.0", provider))
	m.Write("mock.tf", `
		terraform {
			required_providers { mock = { source = "example.test/acme/mock" } }
		}
		resource "mock_modal0" "a" { count = 0 }`)
	m.plain.Run("init")
	expectUnseen := func(file string) {
		t.Helper()
		if seen := clitest.ReadFile(t, filepath.Join(m.Dir, file)); strings.Contains(seen, "CANARY") || !strings.Contains(seen, "looked") {
			t.Errorf("%s holds a secret, or is not whole:\n%s", file, regexp.MustCompile(`.*CANARY.*`).FindAllString(seen, -1))
		}
		must(t, os.Remove(filepath.Join(m.Dir, file)))
	}
	wrapped := runtest.Wrap(t, m.plain)
	killWhen(t, wrapped, filepath.Join(m.Dir, "seen"), "looked", "apply", "-auto-approve", "-lock=false")
	expectUnseen("seen")
	expectUnseen("provider-seen")

	// The provider is still locked, but is not started.
	must(t, errors.Join(os.Remove(filepath.Join(m.Dir, "mock.tf")), os.RemoveAll(filepath.Join(m.Dir, cli.StateFile))))
	killWhen(t, wrapped, filepath.Join(m.Dir, "seen"), "looked", "apply", "-auto-approve", "-lock=false")
	expectUnseen("seen")
	expectNoCanaryIn(t, m.temporary)
}

func TestNoCredentialIsOnDiskBeforeTheCLIHasReadIt(t *testing.T) {
	m := newReportedModule(t, `resource "mock_modal0" "a" {}`)
	withCanaries(t, m.plain)
	script := filepath.Join(m.Home, "bin", "terraform")
	writeFile(t, script, "#!/bin/sh\ngrep -c CANARY $TF_CLI_CONFIG_FILE >seen; exec sleep 600")
	wrapped := runtest.Wrap(t, m.plain)
	wrapped.Wrapper = append(wrapped.Wrapper, script)
	killWhen(t, wrapped, filepath.Join(m.Dir, "seen"), "5", "plan")
	expectNoCanaryIn(t, m.temporary)
}
