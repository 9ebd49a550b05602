// Package repro writes a scenario as a Terraform configuration, and runs it on a
// real CLI.
package repro

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/trace"
	"terraform.local/asplanned/internal/wire/plugin/locate"
	"terraform.local/asplanned/internal/wire/schema"
)

const (
	resourceName = "example"
	stepFile     = "step.txt"
	planFile     = "saved.tfplan"
	// mirror is where both CLIs look for providers without being told.
	mirror    = "terraform.d/plugins"
	oldMirror = "terraform.d/old"
)

// A Repro is a scenario for one provider.
type Repro struct {
	Resource *schema.Resource
	Scenario scenario.Scenario
	Provider locate.Provider
	// Old is the version that an upgrade starts from.
	Old locate.Provider
	// CopyBinary and CopyOld are set if a binary will not stay where it is.
	CopyBinary, CopyOld bool
	// ImportBy is for a scenario with an import.
	ImportBy trace.ImportKey
	// NeedsIdentities is set if only a CLI that knows resource identities shows the fault.
	NeedsIdentities bool
	// Dependent, unless it is empty, is an attribute that a second resource refers to.
	Dependent string
	// StepInFile makes the configuration read the step's number from a file.
	StepInFile bool
	// Prerequisites is empty if there are none, or if they exist already.
	Prerequisites []*Prerequisite
}

// Address returns the resource's address in the configuration.
func (r Repro) Address() string { return r.Resource.Name + "." + resourceName }

// Write puts main.tf into a folder, with a mirror from which `init` installs the
// very binary that was checked, offline, and for an upgrade one for the old binary.
func (r Repro) Write(dir string) error {
	if err := errors.Join(os.RemoveAll(filepath.Join(dir, mirror)), os.RemoveAll(filepath.Join(dir, oldMirror))); err != nil {
		return err
	}
	version := cmp.Or(r.Provider.Version, "0.0.1")
	if r.Scenario.Upgrade {
		// A CLI refuses a second binary of the same version, as a checksum mismatch.
		oldVersion := cmp.Or(r.Old.Version, "0.0.1")
		if oldVersion == version {
			oldVersion, version = "0.0.1", "0.0.2"
		}
		if err := r.install(filepath.Join(dir, oldMirror), oldVersion, r.Old.Binary, r.CopyOld); err != nil {
			return err
		}
	}
	if err := r.install(filepath.Join(dir, mirror), version, r.Provider.Binary, r.CopyBinary); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "main.tf"), []byte(r.MainTF()), 0o644)
}

func (r Repro) install(mirrorDir, version, binary string, asCopy bool) error {
	place := filepath.Join(mirrorDir, r.Provider.Source(), version, locate.Platform)
	if err := os.MkdirAll(place, 0o755); err != nil {
		return err
	}
	if target := filepath.Join(place, r.Provider.FileName()); asCopy || os.Symlink(binary, target) != nil {
		return copyProgram(binary, target)
	}
	return nil
}

func copyProgram(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

const dependentAddress = "terraform_data.dependent"

func (r Repro) lifecycleBlock() string {
	if !r.Scenario.HasLifecycle() {
		return ""
	}
	var arguments string
	if r.Scenario.CreateBeforeDestroy {
		arguments = "create_before_destroy = true\n"
	}
	if ignored := r.Scenario.IgnoreChanges; len(ignored) > 0 {
		arguments += "ignore_changes = [" + strings.Join(ignored, ", ") + "]\n"
	}
	return "lifecycle {\n" + arguments + "}\n"
}

func (r Repro) dependentResource() string {
	if r.Dependent == "" {
		return ""
	}
	return fmt.Sprintf("\n# It lags by one apply.\nresource \"terraform_data\" \"dependent\" {\ninput = %s.%s\n}\n", r.Address(), r.Dependent)
}
