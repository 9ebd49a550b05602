package schedule_test

import (
	"fmt"
	"maps"
	"os"
	"testing"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
	"terraform.local/asplanned/internal/testbed/clitest"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

const (
	address  = "aws_autoscaling_schedule.x"
	saturday = `recurrence = "0 10 * * SAT"`
	desired2 = `desired_capacity = 2`
	desired3 = `desired_capacity = 3`
)

var (
	create  = map[string]string{address: "create"}
	update  = map[string]string{address: "update"}
	replace = map[string]string{address: "delete,create"}
)

func newBed(t *testing.T) *awstest.Bed { return awstest.New(t, awsmodel.Options{}) }

// schedule returns the resource x with one argument on each line.
func schedule(arguments ...string) string {
	config := `resource "aws_autoscaling_schedule" "x" {
  autoscaling_group_name = "group"
  scheduled_action_name  = "action"
`
	for _, argument := range arguments {
		config += "  " + argument + "\n"
	}
	return config + "}\n"
}

func startAt(timestamp string) string { return fmt.Sprintf("start_time = %q", timestamp) }

func endAt(timestamp string) string { return fmt.Sprintf("end_time = %q", timestamp) }

func ignoring(what string) string { return "lifecycle { ignore_changes = " + what + " }" }

type parameters = map[string]string

// expectSent requires exactly these parameters, beside the names, in the last write.
func expectSent(t *testing.T, b *awstest.Bed, want parameters) {
	t.Helper()
	got := parameters{}
	for name, values := range b.LastWrite().Form {
		got[name] = values[0]
	}
	for _, name := range []string{"Action", "Version", "AutoScalingGroupName", "ScheduledActionName"} {
		delete(got, name)
	}
	if !maps.Equal(got, want) {
		t.Errorf("sent %v, want %v", got, want)
	}
}

func expectStart(b *awstest.Bed, want string) {
	b.ExpectAttributes(address, map[string]string{"start_time": want})
}
