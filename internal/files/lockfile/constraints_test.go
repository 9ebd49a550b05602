package lockfile

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

func randomVersion(random *rand.Rand, parts int) string {
	version := fmt.Sprint(random.IntN(3))
	for range parts - 1 {
		version += fmt.Sprint(".", random.IntN(2))
	}
	if parts == 3 && random.IntN(4) == 0 {
		version += "-beta"
	}
	return version
}

// One plan judges all providers, since the CLI names each whose locked version it refuses.
func TestConstraintsAreReadAsBothCLIsReadThem(t *testing.T) {
	const providers = 400
	random := rand.New(rand.NewPCG(1, 2))
	operators := []string{"", "= ", "!= ", "> ", ">= ", "< ", "<=", "~> ", "~> ", "~>"}
	files, required := map[string]string{}, [2]string{}
	for i := range providers {
		source, version := fmt.Sprintf("example.test/acme/p%d", i), randomVersion(random, 3)
		for module := range 1 + random.IntN(2) {
			constraint := operators[random.IntN(len(operators))] + randomVersion(random, 1+random.IntN(3))
			if random.IntN(8) == 0 {
				constraint = version
			}
			required[module] += fmt.Sprintf("p%d = { source = %q, version = %q }\n", i, source, constraint)
		}
		files[Name] += fmt.Sprintf("provider %q {\nversion = %q\n}\n", source, version)
		files[fmt.Sprintf(".terraform/providers/%s/%s/%s_%s/terraform-provider-p%d", source, version, runtime.GOOS, runtime.GOARCH, i)] = ""
	}
	files["main.tf"] = "terraform {\nrequired_providers {\n" + required[0] + "}\n}\nmodule \"a\" { source = \"./a\" }"
	files["a/main.tf"] = "terraform {\nrequired_providers {\n" + required[1] + "}\n}"
	files[".terraform/modules/modules.json"] = `{"Modules": [{"Key": "", "Dir": "."}, {"Key": "a", "Source": "./a", "Dir": "a"}]}`

	for _, tool := range []tools.Tool{tools.Terraform, tools.OpenTofu} {
		clitest.Tool(t, tool)
		workspace, err := cli.NewWorkspace(t.TempDir(), tool)
		if err != nil {
			t.Fatal(err)
		}
		t.Chdir(workspace.Dir)
		write(t, files)
		result, _ := workspace.Run(t.Context(), "plan") // it must fail, as the text shows
		clitest.ExpectText(t, result, "Inconsistent dependency lock file")
		locks, err := Read(".")
		if err != nil || len(locks) != providers {
			t.Fatal(len(locks), err)
		}
		constraints, text := ReadConstraints(cliconfig.CLI(tool.Program), ".", ".terraform"), result.Text()
		for _, lock := range locks {
			refused := strings.Contains(text, "provider "+lock.Provider.String()+":")
			if err := constraints.Check(lock); (err != nil) != refused {
				t.Errorf("%s refuses %s under %q: %t. We say %v", tool.Program, lock.Version, constraints[lock.Provider], refused, err)
			}
		}
	}
}
