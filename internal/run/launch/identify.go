package launch

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"terraform.local/asplanned/internal/files/cliconfig"
)

// cliName also matches the names under which people keep several versions, as in terraform_1.5.7.
var cliName = regexp.MustCompile(`^(terraform|tofu|opentofu)(?:[-_.]?v?\d[\d.]*)?(?:\.exe|\.cmd|\.bat)?$`)

// identify tells whether a program is a CLI. A version manager's shim counts as
// the CLI whose name it has.
func identify(program string) (cliconfig.CLI, bool) {
	if cli, ok := identifyByName(program); ok {
		return cli, true
	}
	return identifyByContent(program)
}

// IsWrapper reports whether the program only starts the CLI, as a script or a version manager's shim does.
func (c CLI) IsWrapper() bool {
	_, isCLI := identifyByContent(c.Program)
	return !isCLI
}

func identifyByContent(program string) (cliconfig.CLI, bool) {
	switch mainPackage(program) {
	case "github.com/hashicorp/terraform":
		return cliconfig.Terraform, true
	case "github.com/opentofu/opentofu/cmd/tofu":
		return cliconfig.OpenTofu, true
	}
	return "", false
}

// identifyByName goes by a link's target first, since `terraform` may lead to tofu.
func identifyByName(program string) (cliconfig.CLI, bool) {
	target, _ := filepath.EvalSymlinks(program) // empty if there is no such file
	for _, name := range []string{target, program} {
		match := cliName.FindStringSubmatch(strings.ToLower(filepath.Base(name)))
		switch {
		case match == nil:
		case match[1] == "terraform":
			return cliconfig.Terraform, true
		default:
			return cliconfig.OpenTofu, true
		}
	}
	return "", false
}

// mainPackage returns the import path of a Go program's main package, or "". It
// searches for the text of the build information, because debug/buildinfo cannot
// find that in binaries that a packager has patched, such as conda-forge's.
func mainPackage(program string) string {
	const marker = "\xe6\xd6\x18\xe6path\t" // the end of Go's marker, and the first key
	file, err := os.Open(program)
	if err != nil {
		return ""
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 1<<20)
	for {
		line, err := reader.ReadSlice('\n')
		if _, path, ok := bytes.Cut(line, []byte(marker)); ok {
			return strings.TrimSpace(string(path))
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return ""
		}
	}
}
