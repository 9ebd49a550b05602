package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/tools"
)

// A timeCase is a configuration that is applied again and again, unchanged.
type timeCase struct {
	file, title string
	// fault is in what the official provider does on each later apply, and correct
	// is in what ours does.
	fault, correct string
}

var timeCases = []timeCase{
	{"past-anchor", "A time_rotating whose start lies in the past", "new again", "no change"},
	{"unknown-period", "A time_rotating whose period is not known until apply", "inconsistent final plan", "id kept"},
}

var timeSteps = []string{"first apply", "second apply", "third apply"}

func timeScene(ctx context.Context, s *stage) error {
	for _, c := range timeCases {
		file := "internal/provider/times/testdata/cases/" + c.file + ".tf"
		theirOutcomes, ourOutcomes, err := s.playOnBoth(ctx, tools.TimeProvider, "time", file, applyRepeatedly)
		if err != nil {
			return err
		}
		if err := printSideBySide(c.title, tools.TimeProvider, timeSteps, theirOutcomes, ourOutcomes); err != nil {
			return err
		}
		// One later apply is enough: on the real clock, a true boundary may pass
		// before the other.
		says := func(outcomes []string, phrase string) bool {
			return slices.ContainsFunc(outcomes[1:], func(outcome string) bool { return strings.Contains(outcome, phrase) })
		}
		if !says(theirOutcomes, c.fault) || !says(ourOutcomes, c.correct) || says(ourOutcomes, "error") {
			return fmt.Errorf("%s: expected %q from the official provider and %q from ours", c.file, c.fault, c.correct)
		}
	}
	return nil
}

// applyRepeatedly says what each apply did to time_rotating.r.
func applyRepeatedly(ctx context.Context, w *cli.Workspace) ([]string, error) {
	const address = "time_rotating.r"
	var outcomes []string
	var before cli.Instance
	for range timeSteps {
		result, err := w.Apply(ctx)
		if err != nil {
			outcome, err := failedApply(result, err)
			if err != nil {
				return nil, err
			}
			outcomes = append(outcomes, outcome)
			continue
		}
		state, err := w.State()
		if err != nil {
			return nil, err
		}
		after := state[address]
		deadline := fmt.Sprint(after.Attributes["rotation_rfc3339"])
		switch {
		case before.Attributes == nil:
			outcomes = append(outcomes, "created, due "+deadline)
		case strings.Contains(result.Stdout, address+": Creating"):
			outcomes = append(outcomes, "new again, due "+deadline)
		case strings.Contains(result.Stdout, "No changes."):
			outcomes = append(outcomes, "no change")
		case after.Attributes["id"] == before.Attributes["id"]:
			outcomes = append(outcomes, "applied, id kept")
		default:
			outcomes = append(outcomes, "applied, id changed")
		}
		before = after
	}
	return outcomes, nil
}
