package observe

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/files/cliconfig"
	"terraform.local/asplanned/internal/files/planfile"
	"terraform.local/asplanned/internal/files/planjson"
	"terraform.local/asplanned/internal/files/tfconfig"
	"terraform.local/asplanned/internal/release/family"
	"terraform.local/asplanned/internal/run/lastapply"
	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/run/route"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/tracer"
	"terraform.local/asplanned/internal/wire/schema"
)

// Evidence is a unit, decoded.
type Evidence struct {
	diagnose.Input
	// Plan is the unit's Plan, and SavedPlan its SavedPlan. Each is nil if there is none, or if it could not be read.
	Plan, SavedPlan *planjson.Plan
	// Lost says what should have been seen and was not, in whole sentences without values.
	Lost []string
}

// Evidence ties all that was gathered into the timelines of objects.
func (u Unit) Evidence() Evidence {
	e := Evidence{Input: diagnose.Input{OpenTofu: u.Command.CLI.Name == cliconfig.OpenTofu, PreferRoute: u.preferRoute()}}
	e.Now, e.AfterApply = time.Now(), u.Applies()
	e.addWatched(u)
	if u.Plan != nil && u.Plan.Problem == "" {
		e.addPlanned(u.Plan)
	}
	if u.Plan != nil && !u.Applies() {
		findings, _ := lastapply.Read(u.Command.DataDir) // without them, more changes may be edits
		e.Outlived = findings.Outlived
	}
	saved := cmp.Or(e.SavedPlan, e.Plan)
	e.Config = sync.OnceValue(func() *tracer.Config { return u.readConfiguration(saved) })
	return e
}

// readConfiguration prefers the copy in a saved plan, since the folder may have been edited since.
func (u Unit) readConfiguration(plan *planjson.Plan) *tracer.Config {
	command := u.Command
	saved := cmp.Or(u.PlanFile, command.Invocation.SavedPlan(command.RootModule))
	if saved != "" && (u.Plan == nil || u.PlanFile != "") {
		if copied := planfile.ReadConfiguration(saved); copied != nil {
			return tracer.Read(func(key string) tfconfig.Files { return copied[key] })
		}
	}
	dataDir := cmp.Or(command.DataDir, filepath.Join(command.RootModule, ".terraform"))
	text := tracer.Load(command.RootModule, dataDir, command.CLI.Name == cliconfig.OpenTofu)
	if u.PlanFile != "" && plan != nil {
		return tracer.Best(plan, text)
	}
	return text
}

func (e *Evidence) addWatched(u Unit) {
	phases, selection := record.PlanOnly, record.Everything
	switch {
	case u.Applies() && u.Command.Invocation.Operand != "":
		phases = record.ApplyOnly
	case u.Applies():
		phases = record.PlanAndApply
	}
	if u.Applies() && !u.Command.Failed() && (u.Plan == nil || u.Plan.IsEmpty) {
		selection = record.LegacyApplies
	}
	seen := e.objectsOf(u.Recording, phases, selection)
	planned := seen.Planning
	if saved := u.SavedPlan; saved != nil {
		if e.SavedPlan, planned = e.read(saved); saved.Problem != "" {
			e.Lost = append(e.Lost, "The final plans were not compared with the saved plan, because `show -json` failed on it.")
		}
	}
	if e.SavedPlan != nil {
		e.WatchedReads = e.SavedPlan.Deferred()
	}
	e.Watched = slices.Concat(timeline.Continue(planned, seen.Applying), seen.Crashes)
}

func (e *Evidence) addPlanned(plan *ShownPlan) {
	if plan.IsEmpty {
		e.Planned = []*timeline.Object{}
		return
	}
	var objects []*timeline.Object
	if e.Plan, objects = e.read(plan); e.Plan == nil {
		return
	}
	e.SetPlan(e.Plan, objects)
	timeline.Name(e.Planned, e.objectsOf(plan.Made, record.PlanOnly, record.Everything).Planning)
	timeline.Follow(e.Planned, e.Watched)
}

func (e *Evidence) objectsOf(recording record.Recording, phases record.Phases, selection record.Selection) record.Objects {
	objects := recording.Objects(phases, selection)
	e.Lost = append(e.Lost, objects.Unread...)
	if !recording.IsComplete() {
		e.Lost = append(e.Lost, "Some records of a provider's calls were lost, as when its process is killed.")
	}
	return objects
}

// read decodes a plan's JSON with the providers' own schemas.
func (e *Evidence) read(plan *ShownPlan) (*planjson.Plan, []*timeline.Object) {
	if plan.Problem != "" {
		return nil, nil
	}
	decoded, err := planjson.Read(bytes.NewReader(plan.JSON))
	if err != nil {
		e.Lost = append(e.Lost, fmt.Sprintf("The plan's JSON could not be read: %v.", err))
		return nil, nil
	}
	catalogs := plan.Shown.Catalogs()
	objects := decoded.Objects(func(address, resourceType string) *schema.Object {
		resource, err := catalogs.Resource(address, resourceType)
		if err != nil {
			return nil // a built-in provider has no shim
		}
		return resource.Object
	})
	versions := plan.Shown.Versions()
	for _, o := range objects {
		o.Provider.Version = versions[o.Provider.Address]
	}
	return decoded, objects
}

// preferRoute offers a route where one would work. A mend that was tested on the failing call comes
// before our AWS resources, which have never met their real server.
func (u Unit) preferRoute() func(*timeline.Object, bool) bool {
	catalogs := []*record.Catalogs{u.Recording.Catalogs()}
	if u.Plan != nil {
		catalogs = append(catalogs, u.Plan.Shown.Catalogs())
	}
	return func(o *timeline.Object, hasMend bool) bool {
		if family.Of(o.Type) == "" || hasMend && family.Of(o.Type) == family.AWS || route.Routed(u.Command.Settings.Routes, o.Provider.Address, o.Type) {
			return false
		}
		return slices.ContainsFunc(catalogs, func(c *record.Catalogs) bool {
			resource, err := c.Resource(o.Provider.Address, o.Type)
			return err == nil && route.Available(o.Provider.Address, resource)
		})
	}
}
