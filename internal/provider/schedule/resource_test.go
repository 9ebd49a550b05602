package schedule_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
	"terraform.local/asplanned/internal/testbed/clitest"
)

const zeroWarning = "The schedule sets a size of 0 that is not configured"

func TestAnOmittedSizeIsNotSentOnCreateAndKeptOnUpdate(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Converge(schedule(saturday, "max_size = 10", "min_size = 0"))
	expectSent(t, b, parameters{"Recurrence": "0 10 * * SAT", "MinSize": "0", "MaxSize": "10"})
	b.ExpectAttributes(address, map[string]string{"desired_capacity": "-1"})

	if result := b.Converge(schedule(saturday, "max_size = 9")); strings.Contains(result.Text(), zeroWarning) {
		t.Errorf("warned of a 0 that was written:\n%s", result.Output())
	}
	expectSent(t, b, parameters{"Recurrence": "0 10 * * SAT", "MinSize": "0", "MaxSize": "9"})
	b.Converge(schedule(saturday, "max_size = 9", "min_size = -1"))
	expectSent(t, b, parameters{"Recurrence": "0 10 * * SAT", "MaxSize": "9"})
}

func TestAZeroThatNobodyWroteIsKeptWithAWarning(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Must(b.Model.SetAction("group", "action", parameters{"Recurrence": "0 10 * * SAT", "DesiredCapacity": "0", "MaxSize": "10"}))
	b.Write("main.tf", schedule(saturday, "max_size = 10"))
	b.Run("import", address, "group/action")
	clitest.ExpectText(t, b.Converge(schedule(saturday, "max_size = 11")), zeroWarning, "desired_capacity = -1")
	expectSent(t, b, parameters{"Recurrence": "0 10 * * SAT", "DesiredCapacity": "0", "MaxSize": "11"})
}

func TestWhatTheServerWouldRefuseFailsAtPlan(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	var config string
	var phrases []string
	for phrase, arguments := range map[string][]string{
		"it has 6 fields":                                 {`recurrence = "0 0 10 * * SAT"`, desired2},
		"takes * in place of ?":                           {`recurrence = "0 10 ? * SAT"`, desired2},
		`No date matches "0 0 30 2 *"`:                    {`recurrence = "0 0 30 2 *"`, desired2},
		`"Paris" is not an IANA time zone`:                {saturday, desired2, `time_zone = "Paris"`},
		"min_size (3) is above desired_capacity (2)":      {saturday, desired2, "min_size = 3"},
		"min_size (5) is above max_size (4)":              {saturday, "min_size = 5", "max_size = 4"},
		"The schedule sets no size":                       {saturday, "min_size = -1"},
		"The schedule has no time":                        {desired2},
		"must be after start_time (2031-01-01T00:00:00Z)": {saturday, desired2, startAt("2031-01-01T00:00:00Z"), endAt("2030-06-01T00:00:00Z")},
		"The start has passed":                            {desired2, startAt("2029-01-01T00:00:00Z")},
		"The end has passed":                              {saturday, desired2, endAt("2029-01-01T00:00:00Z")},
		`"eu-west" is not the name of an AWS region`:      {saturday, desired2, `region = "eu-west"`},
	} {
		config += strings.Replace(schedule(arguments...), `"x"`, fmt.Sprintf(`"x%d"`, len(phrases)), 1)
		phrases = append(phrases, phrase)
	}
	b.Write("main.tf", config)
	clitest.ExpectText(t, b.Fail("plan"), phrases...)

	b.Write("main.tf", schedule(startAt("tomorrow"), "min_size = -2"))
	clitest.ExpectText(t, b.Fail("validate"), `start_time is "tomorrow"`, "must be at least -1")
	if requests := b.Model.Requests(); len(requests) > 0 {
		t.Errorf("planning a create called %s", requests[0].Operation)
	}
}

func TestEndingARunningScheduleInThePastFailsAtPlan(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Converge(schedule(saturday, desired2))
	b.Write("main.tf", schedule(saturday, desired2, endAt("2029-01-01T00:00:00Z")))
	clitest.ExpectText(t, b.Fail("plan"), "The end has passed")
}

func TestANewNameReplacesTheAction(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{SparsePages: true})
	for _, name := range []string{"a", "ab"} {
		b.Must(b.Model.SetAction("group", name, parameters{"Recurrence": fmt.Sprintf("%d 1 * * *", len(name)), "MinSize": "1"}))
	}
	b.Converge(schedule(saturday, desired2))
	renamed := strings.Replace(schedule(saturday, desired2), `"action"`, `"renamed"`, 1)
	b.Write("main.tf", renamed)
	b.ExpectPlan(replace)
	b.Converge(renamed)
	if _, ok := b.Model.Action("group", "action"); ok {
		t.Error("the old action is still there")
	}
}

func TestWritesToOneGroupGoOneAtATime(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	var writing, overlaps atomic.Int32
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := peek(t, r)
		if strings.Contains(body, awsmodel.PutAction) || strings.Contains(body, awsmodel.DeleteAction) {
			overlaps.Add(writing.Add(1) - 1)
			time.Sleep(30 * time.Millisecond)
			writing.Add(-1)
		}
		b.Model.ServeHTTP(w, r)
	}))
	defer slow.Close()
	b.Connect(strings.ReplaceAll(b.Model.Arguments(awsmodel.Region), b.Model.URL, slow.URL))
	b.Write("main.tf", strings.Replace(schedule("count = 8", `recurrence = "${count.index} 10 * * *"`, desired2), `"action"`, `"action-${count.index}"`, 1))
	b.Apply()
	b.Run("destroy", "-auto-approve")
	if writes := len(b.Model.Writes()); writes != 16 || overlaps.Load() != 0 {
		t.Errorf("%d writes with %d overlaps, want 16 with none", writes, overlaps.Load())
	}
}

func peek(t *testing.T, r *http.Request) string {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		t.Error(err)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return string(body)
}

func TestContentionAndThrottlingAreRetried(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Model.Inject(awsmodel.Fault{Operation: awsmodel.PutAction, Times: 2, Status: 500, Code: "ResourceContention"})
	b.Model.Inject(awsmodel.Fault{Operation: awsmodel.PutAction, Times: 2, Status: 400, Code: "Throttling"})
	b.Model.Inject(awsmodel.Fault{Operation: awsmodel.PutAction, Times: 1, Status: 400, Code: "AlreadyExists"})
	b.Converge(schedule(saturday, desired2))
	if writes := len(b.Model.Writes()); writes != 6 {
		t.Errorf("wrote %d times, want 6", writes)
	}
}

func TestAStartThatAnotherActionHasIsExplained(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Must(b.Model.SetAction("group", "other", parameters{"Recurrence": "0 10 * * SAT", "MinSize": "1"}))
	b.Write("main.tf", schedule(saturday, desired2))
	b.FailApply("another action of the group starts at the same time")
	b.ExpectResources()
}

func TestAFailedUpdateKeepsThePriorState(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Converge(schedule(saturday, desired2))
	b.Model.Inject(awsmodel.Fault{Operation: awsmodel.PutAction, Status: 403, Code: "AccessDenied"})
	b.Write("main.tf", schedule(saturday, desired3))
	b.FailApply("Access was denied")
	b.ExpectAttributes(address, map[string]string{"desired_capacity": "2"})
}

func TestACreateThatIsNotConfirmedIsRecorded(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Model.Inject(awsmodel.Fault{Operation: awsmodel.DescribeActions, After: 3, Status: 400, Code: "ExpiredToken"})
	b.Write("main.tf", schedule(saturday, desired2))
	b.FailApply("Cannot confirm the creation", "The credentials have expired")
	b.Model.ClearFaults()
	b.ExpectPlan(replace)
}

func TestCtrlCStopsAWriteThatHangsAndRecordsIt(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Model.Inject(awsmodel.Fault{Operation: awsmodel.PutAction, Hang: true, TakesEffect: true})
	b.Write("main.tf", schedule(saturday, desired2))
	clitest.ExpectText(t, b.InterruptApply(awsmodel.PutAction, 1), "The run was interrupted")
	b.ExpectResources(address)
}

func TestCreateRefusesAnActionThatDiffers(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Must(b.Model.SetAction("group", "action", parameters{"Recurrence": "0 10 * * SAT", "DesiredCapacity": "3"}))
	b.Model.Inject(awsmodel.Fault{Operation: awsmodel.DescribeActions, Times: 1, Empty: true})
	b.Write("main.tf", schedule(saturday, desired2))
	var printed string
	b.ExpectNoWrite(func() { printed = b.FailApply("already exists", "differs in desired_capacity").Stderr })
	b.ExpectResources()

	_, advice, _ := strings.Cut(printed, "import {")
	advice, _, _ = strings.Cut(advice, "}")
	b.Write("import.tf", "import {"+strings.Replace(advice, "NAME", "x", 1)+"}")
	clitest.ExpectText(t, b.Converge(schedule(saturday, desired2)), "1 imported", "3 -> 2")
}

func TestCreateTakesOverTheVerySameAction(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Must(b.Model.SetAction("group", "action", parameters{"Recurrence": "0 10 * * SAT", "DesiredCapacity": "2"}))
	clitest.ExpectText(t, b.Converge(schedule(saturday, desired2)), "An existing object was taken over")
}

func TestAnUndocumentedCronFormIsLeftToTheServer(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Write("main.tf", schedule(`recurrence = "0 10 * * FRI-MON"`, desired2))
	clitest.ExpectText(t, b.ExpectPlan(create).Result, "Auto Scaling may refuse this recurrence", `uses "FRI-MON"`)
	b.FailApply("the invalid part")
	expectSent(t, b, parameters{"Recurrence": "0 10 * * FRI-MON", "DesiredCapacity": "2"})
}

func TestAZoneWithoutARecurrenceIsNotSent(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	clitest.ExpectText(t, b.Converge(schedule(desired2, startAt("2031-01-01T00:00:00Z"), `time_zone = "Europe/Paris"`)), "The time zone has no effect")
	expectSent(t, b, parameters{"DesiredCapacity": "2", "StartTime": "2031-01-01T00:00:00Z"})
}
