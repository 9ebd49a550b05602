package fix

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/text/printable"
)

// Why a cure was not written.
const (
	declined    = "You have declined its cure."
	onlyShown   = "Its cure was only shown."
	notApproved = "Its cure needs your approval."
)

func (s *session) isApproved(address string) bool {
	return slices.ContainsFunc(s.Approve, func(approved string) bool { return approves(approved, address) })
}

// isAllowed reports whether the flags take a cure.
func (s *session) isAllowed(c *cure) bool {
	isUnapproved := func(address string) bool { return !s.isApproved(address) }
	return s.Yes && c.judgement == "" || !slices.ContainsFunc(c.cause.addresses, isUnapproved)
}

func (s *session) mayAsk() bool { return s.Answers != nil && !s.Yes }

// choose shows the best cure of a cause that is still open, and returns it if it is to be written.
func (s *session) choose(ctx context.Context, c *cause) (*cure, error) {
	open := s.openCures(c)
	if len(open) == 0 {
		return nil, nil
	}
	if ok, err := s.isNoEdit(ctx, c); !ok {
		return nil, err
	}
	// Where a person can be asked about a better cure, a flag does not take a lesser one.
	if i := slices.IndexFunc(open, s.isAllowed); i == 0 || i > 0 && !s.mayAsk() {
		s.showCause(c)
		s.showCure(open[i])
		return open[i], s.offerGuard(ctx, open[i])
	}
	s.showCause(c)
	if !s.mayAsk() {
		s.showCure(open[0])
		for _, one := range open {
			if s.settled[one.key()] = onlyShown; open[0].judgement != "" {
				s.settled[one.key()] = notApproved
			}
		}
		return nil, nil
	}
	for _, one := range open {
		if s.settled[one.key()] != "" {
			continue
		}
		s.showCure(one)
		question := "Write this?"
		if one.untaints != "" {
			question = "Untaint it?"
		}
		if yes, err := s.ask(ctx, question); err != nil {
			return nil, err
		} else if yes {
			return one, s.offerGuard(ctx, one)
		}
		// Whoever wants no edit may want a mend, but whoever wants no mend does not want another.
		for _, other := range open {
			if other.isEdit() == one.isEdit() {
				s.settled[other.key()] = declined
			}
		}
	}
	return nil, nil
}

// openCures lists those that have not been settled, and that can be written.
func (s *session) openCures(c *cause) []*cure {
	return slices.DeleteFunc(slices.Clone(c.cures), func(one *cure) bool {
		if s.settled[one.key()] == "" {
			if _, err := s.rewritten([]*cure{one}, files{}); err != nil {
				s.settled[one.key()] = fmt.Sprintf("Its cure cannot be written: %v.", err)
			}
		}
		return s.settled[one.key()] != ""
	})
}

// isNoEdit asks about a change that may be a pending edit. No flag answers this: a
// flag may stand in a script, and would then undo whatever is edited later.
func (s *session) isNoEdit(ctx context.Context, c *cause) (yes bool, err error) {
	yes, isAnswered := s.noEdit[c.key()]
	if !c.mayBeEdit || isAnswered || !s.mayAsk() {
		return yes || !c.mayBeEdit, nil
	}
	s.showCause(c)
	s.print("   A plan alone cannot tell this from an edit that is yet to be applied.\n")
	yes, err = s.ask(ctx, "Has this very change come back after an apply?")
	s.noEdit[c.key()] = yes
	return yes, err
}

// offerGuard asks once for each root that gets its first settings.
func (s *session) offerGuard(ctx context.Context, c *cure) (err error) {
	r := c.cause.root
	_, isAnswered := s.wantsGuard[r.home]
	if !c.isFirstUnguarded() || isAnswered || !s.mayAsk() || s.needsGuard(c) {
		return nil
	}
	s.print(fmt.Sprintf("\n   A plain `%s` would ignore this cure. This variable stops it from planning:\n", r.cli()))
	s.showDiff(r, files{r.guardFile(): {after: []byte(guard)}})
	s.wantsGuard[r.home], err = s.ask(ctx, "Write this too?")
	return err
}

// ask takes anything but a yes for a no, also the end of the input.
func (s *session) ask(ctx context.Context, question string) (bool, error) {
	fmt.Fprintf(s.Stdout, "   %s [y/N] ", question)
	select {
	case <-ctx.Done():
		fmt.Fprintln(s.Stdout)
		return false, errInterrupted
	case answer := <-s.answers():
		return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))), nil
	}
}

// lineReader reads a line only when one is wanted, and never keeps an interrupt waiting.
func lineReader(input io.Reader) func() <-chan string {
	lines := bufio.NewScanner(input)
	return func() <-chan string {
		line := make(chan string, 1)
		go func() {
			lines.Scan()
			line <- lines.Text()
		}()
		return line
	}
}

func (s *session) warn(text string) { fmt.Fprintln(s.Stderr, "asplanned:", printable.Lines(text)) }
