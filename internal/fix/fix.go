// Package fix is `asplanned fix`. It works in rounds, since one cure may uncover the next fault:
//
//	plan → causes, each with its cures → consent → write → plan again → keep, or take back
//
// It never applies. It changes the state only to untaint.
package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"terraform.local/asplanned/internal/run/lastapply"
	"terraform.local/asplanned/internal/why"
)

// Options are the arguments of `asplanned fix`.
type Options struct {
	// Command is a plan with the user's own flags, or a tool that makes one. Without it the current folder is planned.
	Command []string
	// SettingsFiles are read beside each asplanned.hcl. The last, which wins, receives the mends and routes.
	SettingsFiles []string
	// Yes takes the cures that need no judgement, and Approve any cure for the addresses that it lists.
	Yes     bool
	Approve []string

	// Answers is nil unless a person can be asked.
	Answers        io.Reader
	Stdout, Stderr io.Writer
}

// A session is one run of the command.
type session struct {
	Options
	// isDefault is set if the user gave no command.
	isDefault bool
	answers   func() <-chan string
	// latest is a plan of the files as they are, with every cure that was kept.
	latest *survey

	// settled says for each cure, by its key, why it is not to be offered again.
	settled map[string]string
	// noEdit holds a person's word on whether a change is no pending edit, and wantsGuard on the guard of a folder.
	noEdit, wantsGuard map[string]bool
	kept               []*cure
	// shown counts the causes that were printed, of which lastShown is the last.
	shown     int
	lastShown *cause
}

var errInterrupted = errors.New("interrupted. Every cure that was not yet proved has been taken back")

// Run cures what it may, and says what is left. It ends early when the context does.
func Run(ctx context.Context, options Options) (err error) {
	s := &session{
		Options: options, isDefault: len(options.Command) == 0, answers: lineReader(options.Answers),
		settled: map[string]string{}, noEdit: map[string]bool{}, wantsGuard: map[string]bool{},
	}
	if s.isDefault {
		if s.Command, err = why.DefaultCommand(); err != nil {
			return err
		}
	}
	if err := s.start(ctx); err != nil {
		return err
	}
	for goesOn := true; goesOn && err == nil; {
		goesOn, err = s.round(ctx)
	}
	s.summarise(err != nil || s.latest.Failure != nil)
	if last := cmp.Or(s.latest.stopped, s.latest); err == nil && last.Failure != nil {
		last.showErrors(s.Stderr)
		return last.Failure
	}
	return err
}

func (s *session) start(ctx context.Context) (err error) {
	if slices.ContainsFunc(s.Command, regexp.MustCompile(`^--?out(=|$)`).MatchString) {
		return errors.New("leave out -out: fix plans several times, also with cures that it then takes back")
	}
	if s.latest, err = s.plan(ctx); err != nil {
		return err
	}
	if err := s.planPastStop(ctx); err != nil {
		return err
	}
	for _, r := range s.latest.roots {
		if err := r.checkFlags(); err != nil {
			return err
		}
		if r.unread != nil {
			s.warn(r.unread.Error())
		}
	}
	for _, warning := range s.latest.Warnings {
		s.warn(warning)
	}
	for _, address := range s.Approve {
		isNamed := func(r *root) bool { return r.hasAddress(address) }
		if s.latest.Failure == nil && !slices.ContainsFunc(s.latest.roots, isNamed) {
			return fmt.Errorf("--approve %s names no resource of the plan. Give it as the plan prints it", address)
		}
	}
	return nil
}

// round offers the next cure of each cause, and proves those that are taken. It reports whether any was.
func (s *session) round(ctx context.Context) (bool, error) {
	// A server whose answer is new in every plan would otherwise be given one exact cure after another.
	const mostRounds = 12
	if s.latest.round >= mostRounds {
		return false, nil
	}
	if untainted, err := s.untaint(ctx); untainted || err != nil {
		return untainted, err
	}
	var taken []*cure
	for _, c := range s.causes() {
		chosen, err := s.choose(ctx, c)
		if err != nil {
			return false, err
		}
		if chosen != nil {
			taken = append(taken, chosen)
		}
	}
	if len(taken) == 0 {
		return false, nil
	}
	return true, s.prove(ctx, taken)
}

// causes lists all that the latest plan and the last apply have shown.
func (s *session) causes() (all []*cause) {
	for _, r := range s.latest.roots {
		switch ofPlan := lastapply.OfPlan(r.Diagnoses); {
		case s.latest.Failure == nil:
			all = append(all, s.withFaults(r, slices.Concat(r.findings.Faults, ofPlan), s.causesInPlan(r))...)
		case r.command.Failed():
			// While the plan fails, no cure can be proved but one for that failure.
			all = append(all, s.withFaults(r, ofPlan, nil)...)
		}
	}
	return all
}
