package timeline

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/wire/schema"
)

var trackedSchema = schema.NewObject(
	&schema.Field{Name: "id", Type: cty.String, Computed: true},
	&schema.Field{Name: "name", Type: cty.String, Optional: true})

// tracked returns an object. An id of "" is null, and one of "?" unknown.
func tracked(id, name string) cty.Value {
	value, ok := map[string]cty.Value{"": cty.NullVal(cty.String), "?": cty.UnknownVal(cty.String)}[id]
	if !ok {
		value = cty.StringVal(id)
	}
	return cty.ObjectVal(map[string]cty.Value{"id": value, "name": cty.StringVal(name)})
}

func trackedRead(id string) contract.ReadCall {
	return contract.ReadCall{Schema: trackedSchema, Prior: tracked(id, "stored"), Result: tracked(id, "read")}
}

func trackedUpdate(id, name string) contract.PlanCall {
	return contract.PlanCall{
		Schema: trackedSchema, Prior: tracked(id, "read"), Config: tracked("", name), Planned: tracked(id, name),
	}
}

func trackedCreate(name string) contract.PlanCall {
	nothing := cty.NullVal(trackedSchema.Type)
	return contract.PlanCall{
		Schema: trackedSchema, Prior: nothing, Config: tracked("", name), Planned: tracked("?", name),
	}
}

func applyOf(plan contract.PlanCall) Applied {
	return Applied{
		ApplyCall: contract.ApplyCall{
			Schema: plan.Schema, Prior: plan.Prior, Config: plan.Config, Planned: plan.Planned,
		},
	}
}

func TestInterleavedCallsFindTheirObjects(t *testing.T) {
	var tracker Tracker
	first, second := tracker.Read("a", trackedRead("1")), tracker.Read("a", trackedRead("2"))
	otherType := tracker.Read("b", trackedRead("1"))
	replacement := trackedUpdate("2", "new")
	replacement.RequiresReplace = []cty.Path{cty.GetAttrPath("name")}
	for i, got := range [][2]*Object{
		{first, tracker.Plan("a", trackedUpdate("1", "x"), nil)},
		{second, tracker.Plan("a", replacement, nil)},
		{otherType, tracker.Plan("b", trackedUpdate("1", "x"), nil)},
		{second, tracker.Plan("a", trackedCreate("new"), nil)},
		// ignore_changes has edited this plan.
		{first, tracker.Apply("a", applyOf(trackedUpdate("1", "ignored")), nil)},
		{second, tracker.Apply("a", applyOf(trackedCreate("new")), nil)},
	} {
		if got[0] != got[1] {
			t.Errorf("call %d went to another object", i)
		}
	}
	if second.Recreate == nil || second.Plan.Action() != contract.Replace {
		t.Errorf("the replacement is %+v", second)
	}
}

func TestCreatesAreToldApartByTheirPlansAndPrivateStates(t *testing.T) {
	var tracker Tracker
	one, two := tracker.Plan("a", trackedCreate("x"), []byte("1")), tracker.Plan("a", trackedCreate("x"), []byte("2"))
	if o := tracker.Apply("a", applyOf(trackedCreate("y")), []byte("1")); o.Plan != nil {
		t.Error("a create was given the plan of another")
	}
	if tracker.Apply("a", applyOf(trackedCreate("x")), []byte("1")) != one ||
		tracker.Apply("a", applyOf(trackedCreate("x")), nil) != two {
		t.Error("the twins were mixed up")
	}
}

func TestARefreshIsTakenOnce(t *testing.T) {
	var tracker Tracker
	want := tracker.Read("a", trackedRead("1")).Read
	take := func(id string) *contract.ReadCall {
		return tracker.TakeRefresh("a", trackedSchema, tracked(id, "read"))
	}
	if take("2") != nil || take("1") != want || take("1") != nil {
		t.Error("another refresh was taken")
	}
}

func TestOnlyALostPlanCountsAsForgotten(t *testing.T) {
	tracker := Tracker{Limit: 2}
	for _, id := range []string{"1", "2", "3"} {
		tracker.Read("a", trackedRead(id))
	}
	tracker.Plan("a", trackedCreate("x"), nil)
	tracker.Plan("a", trackedCreate("y"), nil)
	if tracker.HasForgotten() {
		t.Error("only refreshes were dropped")
	}
	tracker.Plan("a", trackedCreate("z"), nil)
	if !tracker.HasForgotten() || tracker.Apply("a", applyOf(trackedCreate("x")), nil).Plan != nil {
		t.Error("the oldest plan was kept")
	}
}

func TestThePhasesOfACommandAreJoined(t *testing.T) {
	var planning, applying, next Tracker
	planned := []*Object{planning.Plan("a", trackedCreate("x"), nil), planning.Plan("a", trackedCreate("y"), nil)}
	var applied []*Object
	for _, name := range []string{"y", "x"} {
		applying.Plan("a", trackedCreate(name), nil)
		call := applyOf(trackedCreate(name))
		call.Result = tracked(name, "stored")
		applied = append(applied, applying.Apply("a", call, nil))
	}
	all := Continue(planned, applied)
	if len(all) != 2 || !planned[0].Apply.Result.RawEquals(tracked("x", "stored")) || planned[1].FinalPlan == nil {
		t.Fatalf("got %+v", all)
	}
	later := []*Object{next.Read("a", trackedRead("y")), next.Read("a", trackedRead("z"))}
	if Follow(later, all); later[0].Previous != planned[1] || later[1].Previous != nil {
		t.Errorf("the next round follows %+v", later)
	}
}
