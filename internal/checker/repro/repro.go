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

	"terraform.local/asplanned/internal/checker/contract"
	"terraform.local/asplanned/internal/checker/engine"
	"terraform.local/asplanned/internal/checker/locate"
	"terraform.local/asplanned/internal/checker/scenario"
	"terraform.local/asplanned/internal/checker/schema"
)

const (
	resourceName = "example"
	stepFile     = "step.txt"
	planFile     = "saved.tfplan"
	// mirror is where both CLIs look for providers without being told.
	mirror = "terraform.d/plugins"
)

// A Repro is a scenario for one provider.
type Repro struct {
	Resource *schema.Resource
	Scenario scenario.Scenario
	Provider locate.Provider
	// CopyBinary is set if the provider's binary will not stay where it is.
	CopyBinary bool
	// StepInFile makes the configuration read the step's number from a file.
	StepInFile bool
	// Prerequisites is empty if there are none, or if they exist already.
	Prerequisites []*Prerequisite
}

// Address returns the resource's address in the configuration.
func (r Repro) Address() string { return r.Resource.Name + "." + resourceName }

// Write puts main.tf into a folder, with a mirror from which `init` installs the
// very binary that was checked, offline.
func (r Repro) Write(dir string) error {
	if err := os.RemoveAll(filepath.Join(dir, mirror)); err != nil {
		return err
	}
	place := filepath.Join(dir, mirror, r.Provider.Source(), cmp.Or(r.Provider.Version, "0.0.1"), locate.Platform)
	if err := os.MkdirAll(place, 0o755); err != nil {
		return err
	}
	binary := filepath.Join(place, r.Provider.FileName())
	if r.CopyBinary || os.Symlink(r.Provider.Binary, binary) != nil {
		if err := copyProgram(r.Provider.Binary, binary); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, "main.tf"), []byte(r.MainTF()), 0o644)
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

var initArguments = []string{"init", "-plugin-dir=" + mirror}

// invocations returns the arguments of the CLI runs that make up an event. If
// there are two, a pause belongs between them.
func (r Repro) invocations(event engine.Event) [][]string {
	var step []string
	if len(r.Scenario.Steps) > 1 && !r.StepInFile {
		step = []string{fmt.Sprintf("-var=step=%d", event.Step+1)}
	}
	switch {
	case event.Command == engine.Plan:
		return [][]string{append([]string{"plan", "-detailed-exitcode"}, step...)}
	case event.Command == engine.Apply && r.Scenario.Unhurried:
		return [][]string{append([]string{"plan", "-out=" + planFile}, step...), {"apply", planFile}}
	default:
		return [][]string{append([]string{string(event.Command), "-auto-approve"}, step...)}
	}
}

// Needed returns the events that lead up to a violation, without the plans that
// only found all to be well.
func Needed(events []engine.Event, violation engine.Violation) []engine.Event {
	var needed []engine.Event
	for i, event := range events[:violation.Event+1] {
		if i == violation.Event || event.Command != engine.Plan || event.Action != contract.NoOp {
			needed = append(needed, event)
		}
	}
	return needed
}

// Commands returns the shell lines that play the events.
func (r Repro) Commands(events []engine.Event) []string {
	lines := append([]string{"terraform " + strings.Join(initArguments, " ")}, r.prerequisiteCommands()...)
	for i, event := range events {
		if r.StepInFile && (i == 0 || event.Step != events[i-1].Step) {
			lines = append(lines, fmt.Sprintf("echo %d > %s", event.Step+1, stepFile))
		}
		for i, arguments := range r.invocations(event) {
			if i > 0 {
				lines = append(lines, "sleep 1")
			}
			lines = append(lines, "terraform "+strings.Join(arguments, " "))
		}
	}
	return lines
}
