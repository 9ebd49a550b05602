package launch

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"sync/atomic"
)

// A watcher needs no process here: Ctrl-C always reaches every process of the
// console, and there is no signal with which to ask a command to stop.
type watcher struct{ interrupted atomic.Bool }

func startWatcher(_, _ string) (*watcher, error) {
	w, received := new(watcher), make(chan os.Signal, 1)
	signal.Notify(received, os.Interrupt)
	go func() {
		<-received
		w.interrupted.Store(true)
	}()
	return w, nil
}

func (*watcher) stop() {}

func (w *watcher) run(cmd *exec.Cmd) (exitCode int, err error) {
	if w.interrupted.Load() {
		return 0, ErrInterrupted
	}
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}

func isAlive(pid int) bool {
	process, err := os.FindProcess(pid)
	return err == nil && process.Release() == nil
}

func isWatcher() bool { return false }

func watch() {}

// become runs a program to its end, since Windows cannot replace a process.
func become(program string, args []string) (exitCode int, err error) {
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	w, _ := startWatcher("", "") // it cannot fail
	return w.run(cmd)
}
