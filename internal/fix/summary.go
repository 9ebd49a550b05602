package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/text/printable"
)

// summarise says what is cured, what is left, and the next command. After a failure it says only the first.
func (s *session) summarise(hasFailed bool) {
	var cured, left []string
	for _, c := range s.kept {
		cured = append(cured, c.cause.name()+": "+s.describe(c))
	}
	s.section("Cured", cured)
	if hasFailed {
		return
	}
	taints := s.taints()
	causes := append(s.causes(), taints...)
	for _, c := range causes {
		left = append(left, fmt.Sprintf("%s: %s.\n     %s", c.name(), c.title, c.root.Safe(s.whyLeft(c))))
	}
	for _, r := range s.latest.roots {
		left = append(left, r.otherTainted(taints)...)
	}
	s.section("Left", left)
	s.print("\n" + s.stateOfPlan() + "\n")
	if next := s.nextCommand(causes); next != "" {
		s.print(bold.Render("Next:") + " " + next + "\n")
	}
}

func (s *session) section(heading string, lines []string) {
	if len(lines) > 0 {
		s.print("\n" + bold.Render(heading) + "\n   " + strings.Join(lines, "\n   ") + "\n")
	}
}

func (s *session) describe(c *cure) string {
	settings := printable.Line(shortName(s.settingsFile(c.cause.root)))
	var done string
	switch {
	case c.untaints != "":
		return "untainted."
	case c.isEdit():
		var names []string
		for _, edit := range c.edits {
			names = append(names, printable.Line(shortName(c.cause.root.fileOf(edit))))
		}
		slices.Sort(names)
		done = "an edit of " + printable.List(slices.Compact(names))
	case c.route != "":
		done = "a route in " + settings
	default:
		done = printable.Plural(len(c.mends), "mend") + " in " + settings
	}
	if len(c.removes) == 0 {
		return done + ". The plan accepts it, and only an apply can show that it works."
	}
	return done + ", proved by a plan."
}

func (s *session) whyLeft(c *cause) string {
	if c.mayBeEdit && !s.noEdit[c.key()] {
		return "If it is an edit, an apply ends it. If it outlives one under `asplanned run --verify`, it can be cured."
	}
	for _, one := range slices.Backward(c.cures) {
		if reason := s.settled[one.key()]; reason != "" {
			return reason
		}
	}
	return cmp.Or(strings.TrimSpace(c.remedy), "No edit or setting is known to cure this.")
}

// otherTainted tells of the tainted objects that are not among some causes.
func (r *root) otherTainted(known []*cause) (lines []string) {
	for _, d := range r.Diagnoses {
		if d.Cause != diagnose.IsTainted {
			continue
		}
		for _, o := range d.Objects {
			if slices.ContainsFunc(known, func(c *cause) bool { return c.root == r && c.addresses[0] == o.Address() }) {
				continue
			}
			advice := "No fault of the last apply under `asplanned run` is known to have tainted it."
			if r.mayHaveProvisioners(o) {
				advice = "It stays so, because only a new object gets its provisioners run, or its actions."
			}
			name := r.Safe(o.Address() + r.in())
			lines = append(lines, name+" is tainted, so the next apply replaces it.\n     "+advice)
		}
	}
	return lines
}

func (s *session) changes() (count int) {
	for _, r := range s.latest.roots {
		count += r.Changes
	}
	return count
}

func (s *session) stateOfPlan() string {
	if s.latest.stopped != nil {
		return "A mend still stops the plan."
	}
	state := "The plan is empty."
	if count := s.changes(); count > 0 {
		state = "The plan has " + printable.Plural(count, "change") + "."
	}
	for _, r := range s.latest.roots {
		if in := r.command.Invocation; in.Value("target") != "" || in.Value("exclude") != "" {
			return state + " Nothing was proved for the resources that its targets leave out."
		}
	}
	if !slices.ContainsFunc(s.kept, (*cure).isSettings) {
		return state
	}
	state += "\nMends and routes act only under `asplanned run`. Commit them, and plan and apply through it."
	if slices.ContainsFunc(s.kept, func(c *cure) bool { return c.isSettings() && s.needsGuard(c) }) {
		state += "\nThe variable in asplanned.tf stops any other plan."
	} else if !s.mayAsk() && slices.ContainsFunc(s.kept, (*cure).isFirstUnguarded) {
		state += "\nTo stop any other plan, add this to the root module:\n\n" + guardBlock
	}
	return strings.TrimSuffix(state, "\n")
}

// nextCommand repeats none of the user's own command, whose flags may hold a secret.
func (s *session) nextCommand(left []*cause) string {
	var flags []string
	for _, c := range left {
		for _, one := range c.cures {
			switch s.settled[one.key()] {
			case onlyShown:
				flags = append(flags, "--yes")
			case notApproved:
				for _, address := range c.addresses {
					flags = append(flags, "--approve "+c.root.Safe(printable.ShellWord(address)))
				}
			}
		}
	}
	if slices.Sort(flags); len(flags) > 0 {
		command := "asplanned fix " + strings.Join(slices.Compact(flags), " ")
		if !s.isDefault {
			command += " -- COMMAND"
		}
		return command
	}
	if s.latest.stopped != nil || s.changes() == 0 {
		return ""
	}
	program := s.latest.roots[0].cli()
	if !s.latest.IsDirect {
		program = printable.Line(s.Command[0])
	}
	command := "asplanned run --verify -- " + program + " apply"
	if !s.isDefault {
		command += ", with your flags"
	}
	return command
}
