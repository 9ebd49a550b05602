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
	session session
	process *exec.Cmd
	// input takes the command's process id, and then the number of each signal that we get.
	input io.WriteCloser
}

const watcherName = "run-watcher"

var relayedSignals = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}

func startWatcher(s session) (*watcher, error) {
	name := filepath.Join(s.Dir, watcherName)
	if err := shim.Link(s.Self, name); err != nil {
		return nil, err
	}
	process := exec.Command(name)
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &watcher{session: s, process: process, input: input}, process.Start()
}

func (w *watcher) stop() {
	_ = w.process.Process.Kill()
	_ = w.process.Wait() // it can only report that kill
}

// run runs a command, and waits for any CLI that it leaves running, whose shims need the run's folder.
func (w *watcher) run(cmd *exec.Cmd) (exitCode int, err error) {
	received := make(chan os.Signal, len(relayedSignals))
	for _, sig := range relayedSignals {
		// Under nohup the command must inherit that SIGHUP is ignored.
		if sig != syscall.SIGHUP || !signal.Ignored(sig) {
			signal.Notify(received, sig)
		}
	}
	// A reader that has gone away, such as `head`, must not cost the report.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	fmt.Fprintln(w.input, cmd.Process.Pid)
	go func() {
		for sig := range received {
			// If the watcher was killed, SIGINT is taken to come from the terminal.
			if _, err := fmt.Fprintln(w.input, int(sig.(syscall.Signal))); err != nil && sig != syscall.SIGINT {
				_ = cmd.Process.Signal(sig)
			}
		}
	}()
	if err := cmd.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return 0, err
	}
	started := job{session: w.session, run: os.Getpid(), command: cmd.Process.Pid}
	waitUntil(func() bool { return len(started.runningCLIs()) == 0 })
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
	watched := job{session: session{Dir: filepath.Dir(os.Args[0])}, run: os.Getppid()}
	seen := map[syscall.Signal]chan os.Signal{}
	for _, sig := range relayedSignals {
		channel := make(chan os.Signal, 16)
		signal.Notify(channel, sig)
		seen[sig.(syscall.Signal)] = channel
	}
	if _, err := fmt.Scanln(&watched.command); err == nil {
		relaySignals(seen, watched.targets)
		waitUntil(func() bool { return len(watched.targets()) == 0 })
	}
	os.RemoveAll(watched.session.Dir)
}

// relaySignals returns when the run has been killed, and the targets have been asked to stop.
func relaySignals(seen map[syscall.Signal]chan os.Signal, targets func() []int) {
	const patience = 200 * time.Millisecond
	send := func(sig syscall.Signal, pids []int) {
		for _, pid := range pids {
			_ = syscall.Kill(pid, sig) // it fails if the process has just ended
		}
	}
	isStopping := false
	for {
		var sig syscall.Signal
		if _, err := fmt.Scanln(&sig); err != nil {
			break
		}
		isStopping = true
		select {
		case <-seen[sig]:
			send(sig, slices.DeleteFunc(targets(), func(pid int) bool { return isInGroup(pid, syscall.Getpgrp()) }))
		case <-time.After(patience):
			send(sig, targets())
		}
	}
	if !isStopping {
		send(syscall.SIGTERM, targets())
	}
}

// A job is the processes of a run.
type job struct {
	session session
	// run is the process id of `asplanned run`, and command that of its child.
	run, command int
}

// targets returns the command, or the CLIs that it has left running.
func (j job) targets() []int {
	if j.isRunning(j.command) {
		return []int{j.command}
	}
	return j.runningCLIs()
}

// runningCLIs lists the CLIs that links have become.
func (j job) runningCLIs() []int {
	commands, _ := j.session.commands() // one that is being written is seen next time
	var pids []int
	for _, c := range commands {
		if c.PID != j.run && j.isRunning(c.PID) {
			pids = append(pids, c.PID)
		}
	}
	return pids
}

// isRunning looks only within our process group and the command's own, since an id may have been reused.
func (j job) isRunning(pid int) bool {
	if !isInGroup(pid, syscall.Getpgrp()) && !isInGroup(pid, j.command) {
		return false
	}
	// In a container without an init, an orphan stays a zombie for ever.
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return !bytes.Contains(status, []byte("\nState:\tZ"))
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

// become replaces this process with a program, which so gets an outer tool's signals itself.
func become(program string, args, env []string) (exitCode int, err error) {
	return 0, syscall.Exec(program, slices.Concat([]string{program}, args), env)
}
