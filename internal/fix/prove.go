package fix

import (
	"context"
	"errors"
	"slices"

	"terraform.local/asplanned/internal/text/printable"
)

// A proof writes the cures of one round, and keeps those that a plan bears out.
type proof struct {
	*session
	written files
	proved  []*cure
}

// prove leaves the files with just the cures that it has proved, also after an error or an interrupt.
func (s *session) prove(ctx context.Context, cures []*cure) error {
	p, round := &proof{session: s, written: files{}}, s.latest.round
	s.print("\nPlanning again, with " + printable.Plural(len(cures), "cure") + ".\n")
	err := p.try(ctx, cures)
	err = errors.Join(err, p.write(p.proved))
	s.kept, s.latest.round = append(s.kept, p.proved...), round+1
	return errors.Join(err, s.forgetCured())
}

func (p *proof) write(cures []*cure) error {
	wanted, err := p.rewritten(cures, p.written)
	if err != nil {
		return err
	}
	return p.written.replace(wanted)
}

// try proves cures together, since a plan may take minutes. It splits them only if it cannot tell which one has failed.
func (p *proof) try(ctx context.Context, cures []*cure) error {
	if len(cures) == 0 {
		return nil
	}
	if err := p.write(slices.Concat(p.proved, cures)); err != nil {
		return err
	}
	next, err := p.plan(ctx)
	if err != nil {
		return err
	}
	harm := harmOf(cures, p.latest, next)
	if harm != "" && len(cures) > 1 {
		if err := p.try(ctx, cures[:len(cures)/2]); err != nil {
			return err
		}
		return p.try(ctx, cures[len(cures)/2:])
	}
	var working []*cure
	for _, c := range cures {
		switch {
		case harm != "":
			p.takeBack(c, harm)
		case !c.hasWorked(next):
			p.takeBack(c, "the change is still planned")
		default:
			working = append(working, c)
		}
	}
	if harm != "" && next.Failure != nil && p.latest.Failure == nil && p.latest.stopped == nil {
		next.showErrors(p.Stderr)
	}
	if len(working) < len(cures) {
		return p.try(ctx, working)
	}
	for _, c := range cures {
		p.settled[c.key()] = "It is back although its cure was proved."
	}
	p.proved, p.latest = append(p.proved, cures...), next
	return nil
}

func (p *proof) takeBack(c *cure, reason string) {
	reason = c.cause.root.Safe(reason)
	p.settled[c.key()] = "Its cure was taken back, because " + reason + "."
	p.print("Taking back the cure for " + c.cause.name() + ", because " + reason + ".\n")
}
