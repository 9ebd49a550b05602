package schedule_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

func served(t *testing.T, a *awstest.Account) types.ScheduledUpdateGroupAction {
	t.Helper()
	found, err := a.AutoScaling.DescribeScheduledActions(t.Context(),
		&autoscaling.DescribeScheduledActionsInput{AutoScalingGroupName: &a.Group, ScheduledActionNames: []string{"action"}})
	if err != nil || len(found.ScheduledUpdateGroupActions) != 1 {
		t.Fatalf("found %+v, %v", found, err)
	}
	return found.ScheduledUpdateGroupActions[0]
}

func TestCaseRecurrenceChangeEndsOnTheNewSchedule(t *testing.T) {
	t.Parallel()
	a := awstest.NewAccount(t)
	a.Converge(a.Case("recurrence-change"))
	plan := a.ExpectPlan(update, "-var=step=2")
	clitest.ExpectText(t, plan.Result, `T10:00:00Z" -> (known after apply)`)
	a.Converge(a.Case("recurrence-change"), "-var=step=2")

	start := served(t, a).StartTime.UTC()
	if start.Weekday() != time.Saturday || start.Hour() != 8 {
		t.Errorf("the action starts at %v, want a Saturday at 08:00", start)
	}
	expectStart(a.Bed, start.Format(time.RFC3339))
	if a.Model != nil {
		for _, write := range a.Model.Writes() {
			if write.Form.Has("StartTime") {
				t.Errorf("a request carried a start: %s", write.Body)
			}
		}
	}
}

func TestCaseRemovedArgumentsLeaveTheServer(t *testing.T) {
	t.Parallel()
	a := awstest.NewAccount(t)
	a.Converge(a.Case("removed-arguments"))
	if live := served(t, a); live.TimeZone == nil || live.EndTime == nil {
		t.Fatalf("the action lacks its zone or its end: %+v", live)
	}
	a.Converge(a.Case("removed-arguments"), "-var=step=2")
	if live := served(t, a); live.TimeZone != nil || live.EndTime != nil {
		t.Errorf("the action kept its zone or its end: %+v", live)
	}
}

func TestCaseFinishedOneOffPlansEmpty(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Converge(clitest.ReadFile(t, "testdata/finished-one-off.tf"))
	b.Clock.Advance(11 * 365 * day)
	if _, ok := b.Model.Action("group", "action"); ok {
		t.Fatal("the model kept an action that has run")
	}
	b.ExpectEmptyPlan()
	b.Run("destroy", "-auto-approve")
	b.ExpectResources()
}

// What ignore_changes hands to a provider has varied between releases of the CLI.
func TestCaseIgnoredChangesKeepTheLiveValues(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Converge(schedule(saturday, desired2, `time_zone = "Europe/Paris"`))
	live := parameters{"Recurrence": "0 10 * * SAT", "DesiredCapacity": "2", "TimeZone": "Asia/Tokyo", "EndTime": "2045-01-01T00:00:00Z"}
	b.Must(b.Model.SetAction("group", "action", live))

	b.Write("main.tf", schedule(desired3, ignoring("all")))
	b.ExpectEmptyPlan()
	b.Converge(schedule(desired3, ignoring("[recurrence, time_zone, end_time]")))
	live["DesiredCapacity"] = "3"
	expectSent(t, b, live)
}

func TestCaseOneEmptyReplyIsNotADeletion(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Write("main.tf", schedule(saturday, desired2))
	b.Apply()
	b.Model.Inject(awsmodel.Fault{Operation: awsmodel.DescribeActions, Times: 1, Empty: true})
	clitest.ExpectText(t, b.Run("destroy", "-auto-approve"), "1 destroyed")
	if _, ok := b.Model.Action("group", "action"); ok {
		t.Error("the action is still there")
	}
}

// The official provider has changed the hour from 10 to 8, and sent the old start along.
func TestCaseAStartLeftByTheOfficialBugIsRepaired(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Must(b.Model.SetAction("group", "action", parameters{"Recurrence": "0 8 * * SAT", "DesiredCapacity": "2", "StartTime": "2030-01-05T10:00:00Z"}))
	b.Write("main.tf", schedule(`recurrence = "0 8 * * SAT"`, desired2, startAt("2030-01-05T10:00:00Z")))
	b.Run("import", address, "group/action")
	b.ExpectEmptyPlan() // a configured start may be any time

	b.Write("main.tf", schedule(`recurrence = "0 8 * * SAT"`, desired2))
	clitest.ExpectText(t, b.ExpectPlan(update).Result, `"2030-01-05T10:00:00Z" -> (known after apply)`)
	b.Apply(cli.SavedPlan)
	expectSent(t, b, parameters{"Recurrence": "0 8 * * SAT", "DesiredCapacity": "2"})
	expectStart(b, "2030-01-05T08:00:00Z")
	b.ExpectEmptyPlan()
}
