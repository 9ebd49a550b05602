package schedule

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/smithy-go"

	"terraform.local/asplanned/internal/provider/awsconn"
)

// maxRetries bounds the retries of a call whose failure may be temporary. They take
// about three seconds.
const maxRetries = 6

// emptyReads is how many replies in a row must lack an action before it counts as gone.
const emptyReads = 3

var errNotFound = errors.New("the server does not list the action")

// A client reads and writes one action.
type client struct {
	api         *autoscaling.Client
	group, name string
}

func newClient(session awsconn.Session, m *model) client {
	return client{api: awsconn.AutoScaling(session), group: m.Group.ValueString(), name: m.Name.ValueString()}
}

// isNotFound has to go by wording: Auto Scaling reports a missing group or
// action under the same code as any bad parameter.
func isNotFound(err error) bool {
	apiError, ok := errors.AsType[smithy.APIError](err)
	return ok && apiError.ErrorCode() == "ValidationError" && strings.Contains(apiError.ErrorMessage(), "not found")
}

// read returns errNotFound if the action or its group is gone.
func (c client) read(ctx context.Context) (action, error) {
	input := &autoscaling.DescribeScheduledActionsInput{AutoScalingGroupName: &c.group, ScheduledActionNames: []string{c.name}}
	for {
		page, err := c.api.DescribeScheduledActions(ctx, input, autoscaling.WithAPIOptions(awsconn.ExpectAnswer("DescribeScheduledActions")))
		if isNotFound(err) {
			return action{}, errNotFound
		}
		if err != nil {
			return action{}, err
		}
		for _, found := range page.ScheduledUpdateGroupActions {
			if aws.ToString(found.ScheduledActionName) == c.name {
				return fromAPI(found), nil
			}
		}
		if aws.ToString(page.NextToken) == "" {
			return action{}, errNotFound
		}
		input.NextToken = page.NextToken
	}
}

// find is read, but does not believe a single empty reply.
func (c client) find(ctx context.Context) (action, error) {
	for reads := 1; ; reads++ {
		live, err := c.read(ctx)
		if !errors.Is(err, errNotFound) || reads == emptyReads {
			return live, err
		}
		if err := awsconn.Pause(ctx, reads); err != nil {
			return action{}, err
		}
	}
}

func fromAPI(found types.ScheduledUpdateGroupAction) action {
	a := action{
		arn:        aws.ToString(found.ScheduledActionARN),
		start:      aws.ToTime(found.StartTime).UTC().Truncate(time.Second),
		end:        aws.ToTime(found.EndTime).UTC().Truncate(time.Second),
		recurrence: aws.ToString(found.Recurrence),
		zone:       aws.ToString(found.TimeZone),
	}
	for i, size := range [3]*int32{found.MinSize, found.DesiredCapacity, found.MaxSize} {
		a.sizes[i] = sizeUnset
		if size != nil {
			a.sizes[i] = *size
		}
	}
	return a
}

func sizeToAPI(size int32) *int32 {
	if size == sizeUnset {
		return nil
	}
	return &size
}

// put leaves contention and throttling to the SDK's retries. It repeats
// AlreadyExists itself, which another client's write to the group can provoke.
func (c client) put(ctx context.Context, a action) error {
	input := &autoscaling.PutScheduledUpdateGroupActionInput{
		AutoScalingGroupName: &c.group, ScheduledActionName: &c.name,
		StartTime: awsconn.Optional(a.start), EndTime: awsconn.Optional(a.end),
		Recurrence: awsconn.Optional(a.recurrence), TimeZone: awsconn.Optional(a.zone),
		MinSize: sizeToAPI(a.sizes[0]), DesiredCapacity: sizeToAPI(a.sizes[1]), MaxSize: sizeToAPI(a.sizes[2]),
	}
	for attempt := 1; ; attempt++ {
		_, err := c.api.PutScheduledUpdateGroupAction(ctx, input, autoscaling.WithAPIOptions(awsconn.WatchArrival))
		if _, taken := errors.AsType[*types.AlreadyExistsFault](err); !taken {
			return err
		}
		if attempt > maxRetries {
			return fmt.Errorf("another action of the group starts at the same time: move one of them by a minute: %w", err)
		}
		if err := awsconn.Pause(ctx, attempt); err != nil {
			return err
		}
	}
}

// confirm reads until the server shows what was sent, and returns the last
// action that it showed.
func (c client) confirm(ctx context.Context, sent, before action, now func() time.Time) (action, error) {
	for attempt := 1; ; attempt++ {
		live, err := c.read(ctx)
		switch {
		case errors.Is(err, errNotFound):
			if sent.hasNoRunsLeft(now()) {
				return action{}, nil
			}
		case err != nil:
			return live, err
		default:
			names := differences(sent, live, before, now())
			if len(names) == 0 {
				return live, nil
			}
			err = fmt.Errorf("the server accepted the request, but kept another value for %s: apply with -replace to delete the action and create it anew",
				strings.Join(names, ", "))
		}
		if attempt > maxRetries {
			return live, err
		}
		if err := awsconn.Pause(ctx, attempt); err != nil {
			return live, err
		}
	}
}

// delete succeeds if there was nothing to delete, and if only its reply was lost. An
// error would keep the resource in the state, and its next delete would remove what
// another resource has created since. actionARN may be "", for unknown.
func (c client) delete(ctx context.Context, actionARN string) error {
	input := &autoscaling.DeleteScheduledActionInput{AutoScalingGroupName: &c.group, ScheduledActionName: &c.name}
	_, err := c.api.DeleteScheduledAction(ctx, input, autoscaling.WithAPIOptions(awsconn.WatchArrival))
	if isNotFound(err) {
		return nil
	}
	if awsconn.MayHaveArrived(err) {
		live, readErr := c.find(ctx)
		isSuccessor := readErr == nil && actionARN != "" && live.arn != actionARN
		if isSuccessor || errors.Is(readErr, errNotFound) {
			return nil
		}
	}
	return err
}
