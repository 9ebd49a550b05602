package run

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"terraform.local/asplanned/internal/run/launch"
	"terraform.local/asplanned/internal/run/observe"
)

// Env returns a line for a POSIX shell, after which each terraform and tofu command runs as under Run.
func Env(options Options) (string, error) {
	absolute, err := launch.NewOptions(options.SettingsFiles...)
	if err != nil {
		return "", err
	}
	options.SettingsFiles = absolute.SettingsFiles
	task, _ := json.Marshal(options) // strings and flags cannot fail
	path, err := launch.PathWithStandingLinks(task)
	if err != nil {
		return "", err
	}
	return "export PATH='" + strings.ReplaceAll(path, "'", `'\''`) + "'", nil
}

// Helper runs this process as a link, a shim or a watcher, if it was started as one.
func Helper() (exitCode int, isHelper bool) {
	if exitCode, isHelper := launch.Helper(); isHelper {
		return exitCode, true
	}
	link, isLink := launch.FindOwnLink()
	if !isLink {
		return 0, false
	}
	runLink := observe.RunLink
	if link.IsStanding() {
		runLink = runStandingLink
	}
	exitCode, err := runLink(link, os.Args[1:])
	if err != nil {
		say(os.Stderr, err.Error())
		return ExitFailed, true
	}
	return exitCode, true
}

func runStandingLink(link launch.Link, args []string) (exitCode int, err error) {
	cli, inRun, err := link.Next()
	if err != nil {
		return 0, err
	}
	invocation := launch.ReadInvocation(args, os.Getenv)
	if inRun || invocation.Subcommand == "" {
		return launch.Become(cli, args)
	}
	var options Options
	if err := json.Unmarshal(link.Task, &options); err != nil {
		return 0, fmt.Errorf("the link of `asplanned env` is damaged: %w", err)
	}
	options.Command = append([]string{cli.Program}, args...)
	options.Verify = options.Verify && invocation.Applies()
	return Run(options)
}
