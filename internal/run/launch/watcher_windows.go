package launch

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
)

// A watcher needs no process here: Ctrl-C always reaches every process of the
// console, and there is no signal with which to ask a command to stop.
type watcher struct{}

func startWatcher(session) (*watcher, error) { return &watcher{}, nil }

func (*watcher) stop() {}

func (*watcher) run(cmd *exec.Cmd) (exitCode int, err error) {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}

func isWatcher() bool { return false }

func watch() {}

// become runs a program to its end, since Windows cannot replace a process.
func become(program string, args, env []string) (exitCode int, err error) {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, os.Stdin, os.Stdout, os.Stderr
	return new(watcher).run(cmd)
}
