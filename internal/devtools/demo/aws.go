package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/tools"
)

// An awsCase is a configuration that is applied with step = 1, then step = 2.
type awsCase struct {
	file, title string
	steps       []string
	// describe says what the model holds.
	describe func(*awsmodel.Model) string
	// fault is the official provider's second outcome, and correct is ours.
	fault, correct string
}

var awsCases = []awsCase{
	{
		file:     "schedule/testdata/recurrence-change.tf",
		title:    "An aws_autoscaling_schedule whose recurrence changes (on a model of AWS)",
		steps:    []string{`apply "0 10 * * SAT"`, `apply "0 8 * * SAT"`},
		describe: nextScaling,
		fault:    "next run Saturday 10:00", correct: "next run Saturday 08:00",
	},
	{
		file:     "bucketlifecycle/testdata/rule-insertion.tf",
		title:    "A lifecycle rule inserted in the middle of the list (on a model of AWS)",
		steps:    []string{"apply four rules", "insert one, append one"},
		describe: ruleCount,
		fault:    "error: MalformedXML", correct: "6 rules, logs/ kept",
	},
}

func nextScaling(model *awsmodel.Model) string {
	action, ok := model.Action("group", "action")
	if !ok {
		return "no action"
	}
	return action.StartTime.Format("next run Monday 15:04")
}

func ruleCount(model *awsmodel.Model) string {
	rules, fate := model.Rules("bucket"), "lost"
	if slices.ContainsFunc(rules, func(rule string) bool { return strings.HasPrefix(rule, "<ID>logs</ID><Filter><Prefix>logs/</Prefix>") }) {
		fate = "kept"
	}
	return fmt.Sprintf("%d rules, logs/ %s", len(rules), fate)
}

func awsScene(ctx context.Context, s *stage) error {
	for _, c := range awsCases {
		config, err := os.ReadFile("internal/provider/" + c.file)
		if err != nil {
			return err
		}
		// The official provider spends most of its time asleep, so ours runs at the same time.
		var official, ours []string
		var officialErr, ourErr error
		var both sync.WaitGroup
		both.Go(func() {
			official, officialErr = c.play(ctx, func(arguments string) (*cli.Workspace, error) {
				return s.official(ctx, tools.OldAWSProvider, `provider "aws" {`+arguments+"}\n"+string(config))
			})
		})
		both.Go(func() {
			ours, ourErr = c.play(ctx, func(arguments string) (*cli.Workspace, error) {
				return s.ours(ctx, cli.Requiring("aws")+"provider \"aws\" {\naws {"+arguments+"}\n}\n"+string(config))
			})
		})
		both.Wait()
		if err := errors.Join(officialErr, ourErr); err != nil {
			return err
		}
		if err := printSideBySide(c.title, tools.OldAWSProvider, c.steps, official, ours); err != nil {
			return err
		}
		if official[1] != c.fault || ours[1] != c.correct {
			return fmt.Errorf("%s: expected %q from the official provider and %q from ours", c.file, c.fault, c.correct)
		}
	}
	return nil
}

var apiErrorCode = regexp.MustCompile(`\): (\w+): .* status code: 400`)

// play applies each step on a model of its own, and says what came of it.
func (c awsCase) play(ctx context.Context, module func(connection string) (*cli.Workspace, error)) ([]string, error) {
	model := awsmodel.Start(awsmodel.Options{AnyName: true})
	defer model.Close()
	w, err := module(model.Arguments(awsmodel.Region))
	if err != nil {
		return nil, err
	}
	var outcomes []string
	for i := range c.steps {
		result, err := w.Apply(ctx, fmt.Sprintf("-var=step=%d", i+1))
		if err == nil {
			outcomes = append(outcomes, c.describe(model))
		} else if refusal := apiErrorCode.FindStringSubmatch(result.Text()); refusal != nil {
			outcomes = append(outcomes, "error: "+refusal[1])
		} else {
			return nil, err
		}
	}
	return outcomes, nil
}
