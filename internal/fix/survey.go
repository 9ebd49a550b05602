package fix

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"terraform.local/asplanned/internal/files/planjson"
	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/run/lastapply"
	"terraform.local/asplanned/internal/run/launch"
	"terraform.local/asplanned/internal/run/observe"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/tracer"
	"terraform.local/asplanned/internal/why"
)

// A survey is one run of the command, diagnosed.
type survey struct {
	why.Planning
	roots []*root
	// stopped is the plan with the user's own settings, if that has failed and this one stands in for it.
	stopped *survey
	// round counts the rounds that have led to it.
	round int
}

// A root is one root module in a survey.
type root struct {
	*report.Module
	command launch.Command
	// home is the user's own folder for it. That is not where the CLI runs, if isCopy is set.
	home   string
	isCopy bool
	// objects holds those of the plan, by address, and instances by the header of their block.
	objects   map[string]*timeline.Object
	instances map[hcl.Range][]*timeline.Object
	findings  lastapply.Findings
	// unread says why there are no findings, or is nil.
	unread error
}

// plan runs the command. A plan that fails is no error, since its failure may be what is to be cured.
func (s *session) plan(ctx context.Context, moreSettings ...string) (*survey, error) {
	if ctx.Err() != nil {
		return nil, errInterrupted
	}
	planning, err := why.Plan(s.Command, slices.Concat(s.SettingsFiles, moreSettings), s.Stderr)
	if ctx.Err() != nil {
		return nil, errInterrupted
	}
	if err != nil {
		return nil, err
	}
	planning.Units = slices.DeleteFunc(planning.Units, func(u observe.Unit) bool {
		return u.Command.Invocation.Subcommand != "plan"
	})
	var found report.Report
	if planning.Failure != nil {
		found = planning.Report()
	} else if found, err = why.ReportOf(planning.Result); err != nil {
		return nil, err
	}
	v := &survey{Planning: planning}
	for i, u := range planning.Units {
		v.roots = append(v.roots, newRoot(&found.Modules[i], u.Command))
	}
	return v, nil
}

func newRoot(module *report.Module, command launch.Command) *root {
	r := &root{Module: module, command: command, objects: map[string]*timeline.Object{}}
	r.home, r.isCopy = cmp.Or(command.UnitDir, command.RootModule), command.UnitDir != command.RootModule
	r.findings, r.unread = lastapply.Read(command.DataDir)
	if r.Config == nil && r.Input.Config != nil {
		r.Config = r.Input.Config() // now, while the files are as they were planned
	}
	for _, o := range slices.Concat(r.Input.Planned, r.Input.Deferred, r.Input.Outputs) {
		if !o.Listing.Deposed {
			r.objects[o.Address()] = o
		}
	}
	return r
}

// same finds a root of another survey, or returns nil.
func (v *survey) same(other *root) *root {
	for _, r := range v.roots {
		if r.command.RootModule == other.command.RootModule {
			return r
		}
	}
	return nil
}

func (v *survey) showErrors(stderr io.Writer) {
	_ = report.Show(stderr, v.Errors) // the failure says the main thing
}

// checkFlags refuses a plan that could not prove a cure.
func (r *root) checkFlags() error {
	in := r.command.Invocation
	switch {
	case in.IsOn("destroy"), in.IsOn("refresh-only"), in.Value("replace") != "":
		return errors.New("leave out -destroy, -refresh-only and -replace: only a normal plan can prove a cure")
	case in.Value("refresh") != "" && !in.IsOn("refresh"):
		return errors.New("leave out -refresh=false: a plan that has not looked at the objects cannot prove a cure")
	}
	return nil
}

func (r *root) hasAddress(approved string) bool {
	return slices.ContainsFunc(r.Input.Planned, func(o *timeline.Object) bool {
		return approves(approved, o.Address()) || approved == o.Type
	})
}

// approves reports whether an argument of --approve names an instance, or its whole resource.
func approves(approved, address string) bool {
	keys := planjson.InstanceKeys(address)
	lastKey := keys[len(planjson.WithoutLastKey(keys)):]
	return approved == address || approved+lastKey == address || approved == planjson.BlockAddress(address)
}

// instancesOf lists the objects that one text declares. A module that is called twice has each of its blocks twice.
func (r *root) instancesOf(block *tracer.Block) []*timeline.Object {
	if r.instances == nil {
		r.instances = map[hcl.Range][]*timeline.Object{}
		for _, o := range r.Input.Planned {
			if own := r.Config.Block(o.Address()); own != nil {
				r.instances[own.Range()] = append(r.instances[own.Range()], o)
			}
		}
	}
	return r.instances[block.Range()]
}

// in names the root's folder, where there may be several.
func (r *root) in() string {
	if r.Dir == "" || r.Dir == "." {
		return ""
	}
	return " in " + filepath.ToSlash(r.Dir)
}

func (r *root) cli() string { return cmp.Or(r.CLI, "terraform") }
