package launch

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/files/disk"
)

// A standing link is a Link of no session. It stays first on a shell's PATH, and starts a run for each command.

const (
	// standingMarker is an empty file in each folder of standing links.
	standingMarker = ".asplanned-env"
	// passedVariable lists the programs to which standing links have passed this command. A version
	// manager's shim may restore PATH and come back to the link, which then takes the next.
	passedVariable = "ASPLANNED_PASSED_TO"
)

// IsStanding reports whether the link was made by PathWithStandingLinks.
func (l Link) IsStanding() bool { return l.SessionDir == "" }

// PathWithStandingLinks returns a value for PATH that leads to links with a task, and to no earlier ones.
func PathWithStandingLinks(task json.RawMessage) (string, error) {
	if runtime.GOOS == "windows" {
		return "", errors.New("`asplanned env` does not work on Windows. Put `asplanned run --` before each command")
	}
	removeStandingLinks()
	self, err := ownProgram()
	if err != nil {
		return "", err
	}
	names := clisOnPath()
	if len(names) == 0 { // one may be installed later
		names = []string{string(cliconfig.Terraform), string(cliconfig.OpenTofu)}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for the links: %w", err)
	}
	hash := sha256.Sum256(fmt.Appendf(nil, "%q %q %s", self, names, task))
	dir := filepath.Join(cache, "asplanned", "links", fmt.Sprintf("%x", hash[:8]))
	if !disk.HasEntry(dir) {
		if err := makeStandingLinks(dir, self, names, task); err != nil {
			return "", fmt.Errorf("cannot make the links: %w", err)
		}
	}
	return dir + string(os.PathListSeparator) + os.Getenv("PATH"), nil
}

// makeStandingLinks fills the folder under another name, so that no shell ever finds half of it.
func makeStandingLinks(dir, self string, names []string, task json.RawMessage) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), "draft")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	problems := []error{os.WriteFile(filepath.Join(draft, standingMarker), nil, 0o600)}
	for _, name := range names {
		_, err := Link{Task: task, Target: name}.write(draft, self)
		problems = append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	if err := os.Rename(draft, dir); err != nil && !disk.HasEntry(dir) { // another shell may have been faster
		return err
	}
	return nil
}

func removeStandingLinks() {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if disk.HasEntry(filepath.Join(dir, standingMarker)) {
			removeFromPath(dir)
		}
	}
}

// Next returns the program for which a standing link stands. With inRun, some run
// has this command in hand already, and the program must be run with Become.
func (l Link) Next() (cli CLI, inRun bool, err error) {
	removeStandingLinks()
	enclosing, inRun := findEnclosingCLI()
	if inRun && !enclosing.isStarting() {
		enclosing.leave()
	}
	passed := filepath.SplitList(os.Getenv(passedVariable))
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		candidate, _ := filepath.Abs(filepath.Join(dir, l.Target)) // without a working folder, it is not found
		program, err := findProgram(candidate)
		if err != nil || slices.Contains(passed, program) {
			continue
		}
		os.Setenv(passedVariable, strings.Join(append(passed, program), string(os.PathListSeparator)))
		return CLI{Program: program}, inRun || disk.HasEntry(program+linkSuffix), nil
	}
	return CLI{}, false, fmt.Errorf("there is no %s on PATH but the link of `asplanned env`", l.Target)
}
