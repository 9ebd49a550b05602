package fix

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/asplanned/internal/run/lastapply"
	"terraform.local/asplanned/internal/text/printable"
	"terraform.local/asplanned/internal/timeline"
)

const objectIsSound = "the object is sound, although it is not as it was planned."

// taintedBy lists the objects that only a fault has tainted, and that may be kept.
func (r *root) taintedBy(fault lastapply.Fault) []*timeline.Object {
	return slices.DeleteFunc(slices.Clone(r.Input.Planned), func(o *timeline.Object) bool {
		return !r.findings.HasTainted(fault, o) || r.mayHaveProvisioners(o)
	})
}

// mayHaveProvisioners matters because the CLI has not run them after the failed create, and never would.
func (r *root) mayHaveProvisioners(o *timeline.Object) bool {
	block := r.Config.Block(o.Address())
	if block == nil || len(r.Config.Unread) > 0 {
		return true
	}
	return runsAfterCreate(block.Syntax.Body)
}

// runsAfterCreate finds a provisioner, or an action, which may be one for the event after_create.
func runsAfterCreate(body *hclsyntax.Body) bool {
	return slices.ContainsFunc(body.Blocks, func(inner *hclsyntax.Block) bool {
		return inner.Type == "provisioner" || inner.Type == "action_trigger" ||
			inner.Type == "lifecycle" && runsAfterCreate(inner.Body)
	}) || body.Attributes["provisioner"] != nil || body.Attributes["action_trigger"] != nil
}

// untaint comes before the cures, since the plan of a tainted object shows nothing of what is wrong
// with it. It reports whether it has changed the state, and has then planned again.
func (s *session) untaint(ctx context.Context) (changed bool, err error) {
	for _, c := range s.taints() {
		done, err := s.offerUntaint(ctx, c)
		if err != nil {
			return false, err
		}
		changed = changed || done
	}
	if !changed {
		return false, nil
	}
	next, err := s.plan(ctx)
	if err != nil {
		return false, err
	}
	next.round, s.latest = s.latest.round+1, next
	return true, nil
}

// taints has a cause for each object that may be untainted.
func (s *session) taints() (all []*cause) {
	for _, r := range s.latest.roots {
		for _, fault := range r.findings.Faults {
			judgement := objectIsSound
			hasSureRoute := fault.Route && judgementOnRoute(fault.Type, fault.Kind, fault.Certain) == ""
			if fault.Mends != "" && !mayLackValue(fault.Kind) || hasSureRoute {
				judgement = ""
			}
			for _, o := range r.taintedBy(fault) {
				c := &cause{root: r, addresses: []string{o.Address()}, title: "Tainted by a fault of its create"}
				c.seen = c.name() + " exists, but the next apply would replace it.\n" + printable.Line(fault.Title) + "."
				c.add(&cure{untaints: o.Address(), judgement: judgement})
				all = append(all, c)
			}
		}
	}
	return all
}

func (s *session) offerUntaint(ctx context.Context, c *cause) (bool, error) {
	r, offer := c.root, c.cures[0]
	cmd := s.untaintCommand(ctx, r, offer.untaints)
	if cmd == nil {
		s.settled[offer.key()] = "To keep it, run `untaint` with its address through your tool."
		return false, nil
	}
	if chosen, err := s.choose(ctx, c); chosen == nil {
		return false, err
	}
	s.settled[offer.key()] = "It is tainted although `untaint` has succeeded."
	if output, err := cmd.CombinedOutput(); err != nil {
		said := r.Safe(strings.TrimSpace(string(output)))
		return false, fmt.Errorf("%s could not be untainted: %w\n%s", c.name(), err, said)
	}
	s.kept = append(s.kept, offer)
	r.findings.ForgetTaint(r.objects[offer.untaints])
	return true, r.findings.Write(r.command.DataDir)
}

// untaintCommand returns nil under an outer tool other than Terragrunt, which may have chosen the state in any way.
// The command is not stopped when the context ends, since it writes the state.
func (s *session) untaintCommand(ctx context.Context, r *root, address string) *exec.Cmd {
	args := []string{"untaint", "-no-color"}
	for _, flag := range r.command.Invocation.Flags {
		// OpenTofu needs the variables to find its backend, and to decrypt the state.
		isVariable := r.Input.OpenTofu && s.latest.IsDirect && (flag.Name == "var" || flag.Name == "var-file")
		if flag.Name == "state" || flag.Name == "lock-timeout" || isVariable {
			args = append(args, flag.String())
		}
	}
	args, ctx = append(args, address), context.WithoutCancel(ctx)
	switch {
	case s.latest.IsDirect:
		if dir := r.command.Invocation.Chdir; dir != "" {
			args = slices.Insert(args, 0, "-chdir="+dir)
		}
		return exec.CommandContext(ctx, r.command.CLI.Program, args...)
	case strings.TrimSuffix(filepath.Base(s.Command[0]), ".exe") == "terragrunt":
		program, _ := filepath.Abs(s.Command[0]) // the working directory was found before
		if filepath.Base(s.Command[0]) == s.Command[0] {
			program = s.Command[0]
		}
		cmd := exec.CommandContext(ctx, program, append([]string{"run", "--"}, args...)...)
		cmd.Dir, cmd.Env = r.home, append(os.Environ(), "TG_TF_PATH="+r.command.CLI.Program)
		return cmd
	default:
		return nil
	}
}
