package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/text/printable"
)

// helpGroups orders the help by who needs a command: an operator first, a provider's maintainer last.
var helpGroups = []struct {
	title    string
	commands []string
}{
	{"For a plan that is never empty, or an apply that fails:", []string{"why", "fix", "run", "env", "explain"}},
	{"For asplanned's own resources:", []string{"adopt"}},
	{"For checking a provider:", []string{"check", "replay", "report", "accept", "sweep"}},
}

// addInGroups adds the commands to the root in the order of the help.
func addInGroups(root *cobra.Command, commands ...*cobra.Command) {
	cobra.EnableCommandSorting = false
	for _, group := range helpGroups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, name := range group.commands {
			if i := slices.IndexFunc(commands, func(c *cobra.Command) bool { return c.Name() == name }); i >= 0 {
				commands[i].GroupID = group.title
				root.AddCommand(commands[i])
			}
		}
	}
	root.AddCommand(slices.DeleteFunc(commands, (*cobra.Command).HasParent)...)
	root.AddCommand(newVersionCommand())
	for _, name := range cliWords {
		root.AddCommand(&cobra.Command{Use: name, Hidden: true, DisableFlagParsing: true, RunE: pointToTheRightCommand})
	}
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  withUsage(cobra.NoArgs),
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), "asplanned version", release.Version)
		},
	}
}

// cliWords are what people type after `asplanned` if they take it for the CLI, or leave out `run --`.
var (
	cliPrograms = []string{"terraform", "tofu", "terragrunt"}
	cliWords    = append([]string{"init", "plan", "apply", "destroy"}, cliPrograms...)
)

// pointToTheRightCommand starts nothing, since a guess at the CLI could apply with the wrong one.
func pointToTheRightCommand(cmd *cobra.Command, args []string) error {
	words := append([]string{cmd.Name()}, args...)
	if !slices.Contains(cliPrograms, cmd.Name()) {
		words = append([]string{"terraform"}, words...)
	}
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, printable.ShellWord(word))
	}
	line, problem := strings.Join(quoted, " "), fmt.Sprintf("there is no command %q.", cmd.Name())
	switch {
	case slices.Contains(words, "init"):
		return fmt.Errorf("%s init needs no asplanned:\n\n  %s", problem, line)
	case slices.Contains(words, "plan"):
		return fmt.Errorf("%s To see why a plan is not empty, or to plan with your mends and routes, run one of:\n\n"+
			"  asplanned why -- %s\n  asplanned run -- %s", problem, line, line)
	default:
		return fmt.Errorf("%s To run it under asplanned:\n\n  asplanned run -- %s", problem, line)
	}
}
