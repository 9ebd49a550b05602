// Package scenario holds a test case as plain data, and its file format.
//
// A scenario has no types of its own, so it can be played on another version of
// the provider than the one it was made for.
package scenario

import (
	"fmt"
	"math/bits"
	"slices"
	"time"
)

// A Scenario is the life of one resource. A destroy always follows its steps.
type Scenario struct {
	Resource string
	Steps    []Step
	// RestartEachPhase starts a new provider process for each plan and each apply, as
	// the CLI does, and lets a second pass between the two.
	RestartEachPhase bool
	// Upgrade has the old version of the provider apply the first step, and the new
	// one plan it again.
	Upgrade bool
	// Import imports the object after the first step.
	Import bool
	// History compares the result of the second step with fresh creates of its configuration.
	History bool
	Lifecycle
	// FreshNames lists the arguments that get a new suffix in each play, so that nothing
	// which an earlier play has left on a real target can affect this one.
	FreshNames []Path
}

// Lifecycle is the resource's lifecycle block, which is the same in every step.
type Lifecycle struct {
	CreateBeforeDestroy bool `json:"create_before_destroy,omitempty"`
	// IgnoreChanges holds top-level arguments.
	IgnoreChanges []string `json:"ignore_changes,omitempty"`
}

// HasLifecycle reports whether the resource needs a lifecycle block.
func (l Lifecycle) HasLifecycle() bool { return l.CreateBeforeDestroy || len(l.IgnoreChanges) > 0 }

// A Step plans a configuration, applies it, and plans it again.
type Step struct {
	Config Value
	// JumpBeforePlan and JumpBeforeApply move the provider's clock forward.
	JumpBeforePlan, JumpBeforeApply time.Duration
}

// Applying returns the scenario that applies each configuration in turn.
func Applying(resource string, configs ...Value) Scenario {
	s := Scenario{Resource: resource}
	for _, config := range configs {
		s.Steps = append(s.Steps, Step{Config: config})
	}
	return s
}

// MapConfigs returns the scenario with each step's configuration changed.
func (s Scenario) MapConfigs(change func(step int, config Value) Value) Scenario {
	s.Steps = slices.Clone(s.Steps)
	for i := range s.Steps {
		s.Steps[i].Config = change(i, s.Steps[i].Config)
	}
	return s
}

// Size orders scenarios by how much there is to read. A secret counts the most,
// because a reproduction that needs one does not run as it stands.
func (s Scenario) Size() int {
	size, initials := 0, 0
	for _, extra := range []bool{s.RestartEachPhase, s.Upgrade, s.Import, s.History, s.CreateBeforeDestroy, len(s.IgnoreChanges) > 0} {
		if extra {
			size += 100
		}
	}
	for _, step := range s.Steps {
		size += 1000 + 20*(bits.Len64(uint64(step.JumpBeforePlan/time.Second))+bits.Len64(uint64(step.JumpBeforeApply/time.Second)))
		step.Config.Walk(func(path Path, v Value) {
			size += 100 + min(len(v.Text), 50)
			if v.Text != "" {
				initials += int(v.Text[0])
			}
			if v.Unknown {
				size += 200 - min(len(path), 50)
			}
			if v.Secret {
				size += 10000
			}
		})
	}
	// Among equals, "a" comes before "b", so that one fault shrinks to one scenario.
	return size<<12 + min(initials, 1<<12-1)
}

// HasUnknowns reports whether any step has a value that is unknown in its first plan.
func (s Scenario) HasUnknowns() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool { return len(step.Config.Unknowns()) > 0 })
}

// HasJumps reports whether the provider's clock jumps in any step.
func (s Scenario) HasJumps() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool { return step.JumpBeforePlan+step.JumpBeforeApply > 0 })
}

// Secrets lists the distinct secret values in order of appearance.
func (s Scenario) Secrets() []string {
	var secrets []string
	for _, step := range s.Steps {
		step.Config.Walk(func(_ Path, v Value) {
			if v.Secret && !slices.Contains(secrets, v.Text) {
				secrets = append(secrets, v.Text)
			}
		})
	}
	return secrets
}

// SecretVariable names the Terraform variable that supplies Secrets()[i].
func SecretVariable(i int) string { return fmt.Sprintf("secret_%d", i+1) }
