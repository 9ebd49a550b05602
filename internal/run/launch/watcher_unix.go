//go:build unix

package launch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"terraform.local/asplanned/internal/run/shim"
)

// A watcher is a second process in our process group, with two jobs.
//
// It passes signals on, exactly once: a CLI that gets two stops at once, and loses
// what it was creating. The terminal's Ctrl-C reaches the whole group, the command
// included, while `kill PID` reaches only us, and Go does not tell who sent a
// signal. So the watcher passes on those that it has not received itself. A command
// that has left our group, as `timeout` does, is passed all of them.
//
// And if we are killed, it asks the command to stop, and removes the run's folder.
type watcher struct {
	dir     string
	process *exec.Cmd
	// input takes a line for each command that starts, and one for each signal that we get.
	input    io.WriteCloser
	received chan os.Signal
	// command is the one that runs, or ran last.
	command     atomic.Pointer[os.Process]
	interrupted atomic.Bool
	// starting keeps a signal from being passed on between a command's start and its line.
	starting sync.Mutex
}

// The first words of the watcher's lines. A process id or the number of a signal follows.
const (
	commandWord = "command"
	signalWord  = "signal"
)

const watcherName = "run-watcher"

var relayedSignals = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}

func startWatcher(self, dir string) (*watcher, error) {
	name := filepath.Join(dir, watcherName)
	if err := shim.Link(self, name); err != nil {
		return nil, err
	}
	w := &watcher{dir: dir, process: exec.Command(name), received: make(chan os.Signal, len(relayedSignals))}
	var err error
	if w.input, err = w.process.StdinPipe(); err != nil {
		return nil, err
	}
	if err := w.process.Start(); err != nil {
		return nil, err
	}
	for _, sig := range relayedSignals {
		// Under nohup the command must inherit that SIGHUP is ignored.
		if sig != syscall.SIGHUP || !signal.Ignored(sig) {
			signal.Notify(w.received, sig)
		}
	}
	// A reader that has gone away, such as `head`, must not cost the report.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go w.passSignalsOn()
	return w, nil
}

func (w *watcher) passSignalsOn() {
	for sig := range w.received {
		w.starting.Lock()
		w.interrupted.Store(true)
		w.starting.Unlock()
		// If the watcher was killed, SIGINT is taken to come from the terminal.
		_, err := fmt.Fprintln(w.input, signalWord, int(sig.(syscall.Signal)))
		if command := w.command.Load(); err != nil && command != nil && sig != syscall.SIGINT {
			_ = command.Signal(sig)
		}
	}
}

func (w *watcher) stop() {
	signal.Stop(w.received)
	close(w.received)
	_ = w.process.Process.Kill()
	_ = w.process.Wait() // it can only report that kill
}

func (w *watcher) start(cmd *exec.Cmd) error {
	w.starting.Lock()
	defer w.starting.Unlock()
	if w.interrupted.Load() {
		return ErrInterrupted
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	w.command.Store(cmd.Process)
	fmt.Fprintln(w.input, commandWord, cmd.Process.Pid)
	return nil
}

// run runs a command, and waits for any link or CLI that it leaves running, which needs the session's folder.
func (w *watcher) run(cmd *exec.Cmd) (exitCode int, err error) {
	if err := w.start(cmd); err != nil {
		return 0, err
	}
	if err := cmd.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return 0, err
	}
	started := job{dir: w.dir, command: cmd.Process.Pid}
	waitUntil(func() bool { return len(started.targets()) == 0 })
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), nil // as a shell reports it
	}
	return cmd.ProcessState.ExitCode(), nil
}

// isWatcher also looks at the folder's name, because a watcher removes its folder.
func isWatcher() bool {
	dir, name := filepath.Split(os.Args[0])
	return name == watcherName && filepath.IsAbs(dir) && strings.HasPrefix(filepath.Base(dir), runDirPrefix)
}

// watch is the watcher's own program. It is killed at the regular end of a run.
func watch() {
	watched := job{dir: filepath.Dir(os.Args[0])}
	seen := map[syscall.Signal]chan os.Signal{}
	for _, sig := range relayedSignals {
		channel := make(chan os.Signal, 16)
		signal.Notify(channel, sig)
		seen[sig.(syscall.Signal)] = channel
	}
	watched = watched.relaySignals(seen)
	waitUntil(func() bool { return len(watched.targets()) == 0 })
	os.RemoveAll(watched.dir)
}

// relaySignals returns when the run has been killed, and the targets have been asked to stop.
// The job then has the last command.
func (j job) relaySignals(seen map[syscall.Signal]chan os.Signal) job {
	const patience = 200 * time.Millisecond
	isStopping := false
	for {
		var word string
		var number int
		if _, err := fmt.Scanln(&word, &number); err != nil {
			break
		}
		if word == commandWord {
			j.command = number
			continue
		}
		sig := syscall.Signal(number)
		isStopping = true
		select {
		case <-seen[sig]:
			send(sig, slices.DeleteFunc(j.targets(), func(pid int) bool { return isInGroup(pid, syscall.Getpgrp()) }))
		case <-time.After(patience):
			j.stop(sig)
		}
	}
	if !isStopping {
		j.stop(syscall.SIGTERM)
	}
	return j
}

func send(sig syscall.Signal, pids []int) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, sig) // it fails if the process has just ended
	}
}

// stop signals the targets. A wrapper is spared while its CLI runs: it might pass the signal
// on as a second one, or die and close the CLI's output. It gets it if it then goes on.
func (j job) stop(sig syscall.Signal) {
	targets := j.targets()
	send(sig, targets)
	if !j.isRunning(j.command) || slices.Contains(targets, j.command) {
		return
	}
	go func() {
		waitUntil(func() bool { return !slices.ContainsFunc(targets, j.isRunning) })
		time.Sleep(time.Second)
		j.stop(sig)
	}()
}

// A job is the processes of a run.
type job struct {
	// dir is the session's folder.
	dir string
	// command is the process id of the command that runs or ran last, or 0.
	command int
}

// targets returns the CLIs that have started a shim, or else the command, or else the links that it has left running.
func (j job) targets() []int {
	if clis := j.running(cliPIDPrefix); len(clis) > 0 {
		return clis
	}
	if j.isRunning(j.command) {
		return []int{j.command}
	}
	return j.running(linkPIDPrefix)
}

func (j job) running(prefix string) []int {
	return slices.DeleteFunc(livePIDs(j.dir, prefix), func(pid int) bool { return !j.isRunning(pid) })
}

// isRunning looks only within our process group and the command's own, since an id may have been reused.
func (j job) isRunning(pid int) bool {
	return pid != 0 && (isInGroup(pid, syscall.Getpgrp()) || isInGroup(pid, j.command)) && isAlive(pid)
}

func isAlive(pid int) bool {
	// In a container without an init, an orphan stays a zombie for ever.
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return syscall.Kill(pid, 0) == nil && !bytes.Contains(status, []byte("\nState:\tZ"))
}

func isInGroup(pid, group int) bool {
	actual, err := syscall.Getpgid(pid)
	return err == nil && actual == group
}

func waitUntil(done func() bool) {
	for !done() {
		time.Sleep(50 * time.Millisecond)
	}
}

// become replaces this process with a program.
func become(program string, args []string) (exitCode int, err error) {
	return 0, syscall.Exec(program, slices.Concat([]string{program}, args), os.Environ())
}
