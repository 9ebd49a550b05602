// Package install puts the provider where `terraform init` and `tofu init` find
// it without a registry, and says what else stands in their way.
package install

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/files/disk"
	"terraform.local/asplanned/internal/release"
)

// Run copies the provider binary at source into mirror, or into the user's
// implied mirror if that is empty, and prints the next steps.
func Run(out io.Writer, source, mirror string) error {
	u, err := currentUser()
	if mirror == "" {
		if err != nil {
			return fmt.Errorf("%w: set it, or name a mirror with --dir", err)
		}
		mirror = u.impliedMirror()
	}
	if mirror, err = filepath.Abs(mirror); err != nil {
		return err
	}
	binary, err := os.ReadFile(source)
	if err != nil {
		return fmt.Errorf("cannot read the provider: %w", err)
	}
	displaced := u.displacedFiles()
	outcome, err := Place(binary, mirror, ThisPlatform)
	if err != nil {
		return fmt.Errorf("cannot install into %s: %w\nMake that a folder you can write to, or name another with --dir", mirror, err)
	}

	paragraphs := []string{installedText(outcome, mirror), nextStepsText}
	paragraphs = append(paragraphs, discoveryAdvice(u, mirror)...)
	if outcome == Replaced {
		paragraphs = append(paragraphs, checksumText(mirror))
	}
	if others := otherVersions(mirror); len(others) > 0 && outcome == Added {
		paragraphs = append(paragraphs, otherVersionsText(others))
	}
	if len(displaced) > 0 && disk.Has(u.configDir) {
		paragraphs = append(paragraphs, displacedText(u, displaced))
	}
	_, err = fmt.Fprintln(out, strings.Join(paragraphs, "\n\n"))
	return err
}

// discoveryAdvice says what must change before init looks in mirror.
func discoveryAdvice(u user, mirror string) []string {
	var advice []string
	anyExplicit := false
	for _, file := range cliconfig.AllFiles() {
		config, err := cliconfig.Load(file)
		if err != nil {
			advice = append(advice, unreadableText(err, mirror))
		} else if config.Installation != nil {
			anyExplicit = true
			advice = append(advice, methodAdvice(file, config.Installation.Methods, mirror)...)
		}
	}
	if !anyExplicit && !sameFolder(mirror, u.impliedMirror()) {
		advice = append(advice, customMirrorText(mirror))
	}
	return advice
}

// methodAdvice checks a provider_installation block. init asks every method
// that matches, and fails if one cannot be reached, as our host never can.
func methodAdvice(file string, methods []cliconfig.Method, mirror string) []string {
	listed := false
	var remote []string
	for _, m := range methods {
		switch {
		case !offersOurProvider(m):
		case m.Kind == "filesystem_mirror":
			listed = listed || sameFolder(m.Path, mirror)
		default:
			remote = append(remote, m.Kind)
		}
	}
	var advice []string
	if !listed {
		advice = append(advice, hiddenText(file, mirror))
	}
	if len(remote) > 0 {
		advice = append(advice, excludeText(file, remote))
	}
	return advice
}

func installedText(outcome Outcome, mirror string) string {
	verb := "Installed"
	if outcome == Unchanged {
		verb = "Already installed:"
	}
	return fmt.Sprintf("%s asplanned %s at\n%s", verb, release.Version, Path(mirror, ThisPlatform))
}
