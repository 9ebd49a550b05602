package schedule_test

import (
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

const day = 24 * time.Hour

func TestAnOmittedStartFollowsTheServerAndIsNeverSent(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Converge(schedule(saturday, desired2))
	expectStart(b, "2030-01-05T10:00:00Z")

	b.Clock.Advance(7 * day)
	b.ExpectEmptyPlan()
	b.Converge(schedule(saturday, desired3))
	expectSent(t, b, parameters{"Recurrence": "0 10 * * SAT", "DesiredCapacity": "3"})
	expectStart(b, "2030-01-12T10:00:00Z")

	b.Converge(schedule(saturday, desired3, `time_zone = "Asia/Tokyo"`))
	expectStart(b, "2030-01-12T01:00:00Z")

	// Somebody else holds it until a later occurrence. Any update lifts that, and the plan shows that.
	b.Must(b.Model.SetAction("group",
		"action", parameters{"Recurrence": "0 10 * * SAT", "TimeZone": "Asia/Tokyo", "DesiredCapacity": "3", "StartTime": "2031-01-04T01:00:00Z"}))
	b.ExpectEmptyPlan()
	b.Write("main.tf", schedule(saturday, desired2, `time_zone = "Asia/Tokyo"`))
	clitest.ExpectText(t, b.Apply(), `"2031-01-04T01:00:00Z" -> (known after apply)`)
	expectStart(b, "2030-01-12T01:00:00Z")
}

func TestAWrittenStartStaysAndIsSentOnlyWhileItLiesAhead(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	const written = "2030-01-02T09:00:00+01:00"
	b.Converge(schedule(saturday, desired2, startAt(written)))
	expectSent(t, b, parameters{"Recurrence": "0 10 * * SAT", "DesiredCapacity": "2", "StartTime": "2030-01-02T08:00:00Z"})
	b.Write("main.tf", schedule(saturday, desired2, startAt("2030-01-02T08:00:00Z")))
	b.ExpectEmptyPlan()

	b.Clock.Advance(30 * day)
	b.ExpectEmptyPlan()
	b.Converge(schedule(saturday, desired3, startAt(written)))
	expectSent(t, b, parameters{"Recurrence": "0 10 * * SAT", "DesiredCapacity": "3"})
	expectStart(b, written)

	// Someone else puts the schedule on hold.
	b.Must(b.Model.SetAction("group", "action", parameters{"Recurrence": "0 10 * * SAT", "DesiredCapacity": "3", "StartTime": "2031-01-01T00:00:00Z"}))
	b.ExpectPlan(update)
	b.Apply(cli.SavedPlan)
	expectStart(b, written)
	b.ExpectEmptyPlan()
}

func TestRemovingAStartThatLiesAheadLetsTheScheduleBegin(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Converge(schedule(saturday, desired2, startAt("2031-01-01T00:00:00Z")))
	b.Converge(schedule(saturday, desired2))
	expectStart(b, "2030-01-05T10:00:00Z")
}

func TestRemovingTheRecurrenceLeavesAOneOff(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Converge(schedule(saturday, desired2, startAt("2031-01-01T00:00:00Z")))
	b.Converge(schedule(desired2, startAt("2031-01-01T00:00:00Z")))
	expectSent(t, b, parameters{"DesiredCapacity": "2", "StartTime": "2031-01-01T00:00:00Z"})
}

func TestIgnoringTheStartNeverSendsTheServersOwn(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]string{"omitted": "", "written and passed": startAt("2029-01-01T00:00:00Z")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBed(t)
			b.Must(b.Model.SetAction("group", "action", parameters{"Recurrence": "0 10 * * SAT", "DesiredCapacity": "2"}))
			b.Write("main.tf", schedule(saturday, desired2, start, ignoring("[start_time]")))
			b.Run("import", address, "group/action")
			b.Converge(schedule(`recurrence = "0 8 * * SAT"`, desired2, start, ignoring("[start_time]")))
			expectSent(t, b, parameters{"Recurrence": "0 8 * * SAT", "DesiredCapacity": "2"})
		})
	}
}

func TestIgnoringTheStartKeepsTheOneThatWasFirstWritten(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Converge(schedule(saturday, desired2, startAt("2030-06-01T00:00:00Z"), ignoring("[start_time]")))
	b.Converge(schedule(saturday, desired3, startAt("2030-07-01T00:00:00Z"), ignoring("[start_time]")))
	expectSent(t, b, parameters{"Recurrence": "0 10 * * SAT", "DesiredCapacity": "3", "StartTime": "2030-06-01T00:00:00Z"})
}

func TestImportingAfterTheWrittenStartHasPassedPlansEmpty(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	const written = "2029-06-01T00:00:00Z"
	b.Must(b.Model.SetAction("group", "action", parameters{"Recurrence": "0 10 * * SAT", "DesiredCapacity": "2"}))
	b.Write("main.tf", schedule(saturday, desired2, startAt(written)))
	b.Run("import", address, "group/action")
	b.ExpectEmptyPlan()

	b.Converge(schedule(`recurrence = "0 8 * * SAT"`, desired2, startAt(written)))
	expectSent(t, b, parameters{"Recurrence": "0 8 * * SAT", "DesiredCapacity": "2"})
	b.ExpectEmptyPlan("-refresh=false")
	b.Apply()
	expectStart(b, written)
}

func TestASavedPlanAppliesAfterTheStartHasPassed(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Write("main.tf", schedule(saturday, desired2, startAt("2030-01-02T00:00:00Z")))
	b.ExpectPlan(create)
	b.Clock.Advance(2 * day)
	b.Apply(cli.SavedPlan)
	expectSent(t, b, parameters{"Recurrence": "0 10 * * SAT", "DesiredCapacity": "2"})

	b.Converge(schedule(desired2, startAt("2030-02-01T00:00:00Z")))
	b.Write("main.tf", schedule(desired3, startAt("2030-02-01T00:00:00Z")))
	b.ExpectPlan(update)
	b.Clock.Advance(60 * day)
	b.ExpectNoWrite(func() { clitest.ExpectText(t, b.Apply(cli.SavedPlan), "Only the state was updated") })
	b.ExpectEmptyPlan()
}

func TestAnEndedScheduleStaysUntilItIsGivenAFuture(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	end := endAt("2030-01-10T00:00:00Z")
	b.Converge(schedule(saturday, desired2, end))
	first := b.Instance(address).Attributes["arn"]

	b.Clock.Advance(6 * day) // after the last run, before the end
	b.ExpectEmptyPlan()
	b.Clock.Advance(30 * day)
	b.ExpectNoWrite(func() {
		clitest.ExpectText(t, b.Converge(schedule(`recurrence = "0 8 * * SAT"`, desired3, end)), "Only the state was updated")
	})

	b.Converge(schedule(saturday, desired3, endAt("2031-01-01T00:00:00Z")))
	live, ok := b.Model.Action("group", "action")
	if !ok || live.ScheduledActionARN == first {
		t.Fatalf("the action was not created anew: %+v", live)
	}
	b.ExpectAttributes(address, map[string]string{"arn": live.ScheduledActionARN})
}

func TestAnActionDeletedEarlyIsDrift(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Converge(schedule(desired2, startAt("2030-02-01T00:00:00Z")))
	b.Must(b.Model.RemoveAction("group", "action"))
	b.ExpectPlan(create)
	b.Model.RemoveGroup("group")
	b.ExpectPlan(create)
}

func TestAValueThatStaysOnTheServerFailsTheUpdate(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{OmittedValuesStay: true})
	b.Converge(schedule(saturday, desired2, "min_size = 1", `time_zone = "Europe/Paris"`, startAt("2031-01-01T00:00:00Z"), endAt("2045-01-01T00:00:00Z")))
	b.Write("main.tf", schedule(saturday, desired2, "min_size = -1"))
	b.FailApply("kept another value for start_time, end_time, time_zone, min_size", "-replace")
	b.ExpectAttributes(address, map[string]string{"time_zone": "Europe/Paris", "min_size": "1"})

	b.Apply("-replace=" + address)
	b.ExpectEmptyPlan()
}

func TestUnknownArgumentsApplyAsPlanned(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	config := func(run, recurrence string) string {
		return `resource "terraform_data" "later" {
  input = { run = ` + run + `, recurrence = "` + recurrence + `", zone = null, end = "2045-01-01T01:00:00+01:00", size = 2, nothing = null }
}
` + schedule("recurrence = terraform_data.later.output.recurrence", "time_zone = terraform_data.later.output.zone",
			"end_time = terraform_data.later.output.end", "max_size = terraform_data.later.output.size",
			"min_size = terraform_data.later.output.nothing", "start_time = terraform_data.later.output.nothing")
	}
	b.Converge(config("1", "0 10 * * SAT"))
	b.ExpectNoWrite(func() { b.Converge(config("2", "0 10 * * SAT")) })
	b.Converge(config("3", "0 8 * * SAT"))
	expectSent(t, b, parameters{"Recurrence": "0 8 * * SAT", "MaxSize": "2", "EndTime": "2045-01-01T00:00:00Z"})
}
