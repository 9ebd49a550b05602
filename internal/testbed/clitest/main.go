// Package clitest runs tests under a real Terraform or OpenTofu.
//
// A package that uses it calls Main from its TestMain. ASPLANNED_TEST_CLI picks
// the CLI: terraform (the default), tofu or oldest.
//
// A test gets each outside program from this package, which fetches it on first
// use, and skips the test under -short.
package clitest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/tools"
)

const cliVariable = "ASPLANNED_TEST_CLI"

var (
	selected tools.Tool
	scratch  string
)

// CLI returns the command line that this run of the tests uses.
func CLI() tools.Tool { return selected }

// Main runs a package's tests in a home of their own, with fake credentials,
// and with PATH and terraform-plugin-testing pointed at the selected CLI. It
// fetches and starts nothing, and returns the exit code.
func Main(m *testing.M) int {
	var err error
	if scratch, err = os.MkdirTemp("", "asplanned-test-"); err == nil {
		defer os.RemoveAll(scratch)
		err = errors.Join(isolate(), fixSeed())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer stopSharedCluster()
	return m.Run()
}

// fixSeed makes property tests repeatable. -rapid.seed=0 draws a new seed.
func fixSeed() error {
	if seed := flag.Lookup("rapid.seed"); seed != nil && seed.Value.String() == "0" {
		return seed.Value.Set("1")
	}
	return nil
}

func isolate() error {
	switch name := os.Getenv(cliVariable); name {
	case "", "terraform":
		selected = tools.Terraform
	case "tofu":
		selected = tools.OpenTofu
	case "oldest":
		selected = tools.OldestTerraform
	default:
		return fmt.Errorf("%s is %q: use terraform, tofu or oldest", cliVariable, name)
	}
	offline, err := cli.OfflineEnvironment(scratch)
	if err != nil {
		return err
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		for _, prefix := range []string{"AWS_", "KUBE", "TF_", "XDG_"} {
			if strings.HasPrefix(name, prefix) {
				os.Unsetenv(name)
			}
		}
	}
	for _, entry := range append(offline,
		tools.CacheVariable+"="+tools.CacheDir(),
		"PATH="+selected.BinDir()+string(os.PathListSeparator)+os.Getenv("PATH"),
		"TF_ACC_TERRAFORM_PATH="+filepath.Join(selected.BinDir(), selected.Program),
		"TF_ACC_PROVIDER_HOST="+release.Host,
		"TF_ACC_PROVIDER_NAMESPACE="+release.Namespace,
		"TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "TF_LOG_SDK_FRAMEWORK=off",
	) {
		name, value, _ := strings.Cut(entry, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}
