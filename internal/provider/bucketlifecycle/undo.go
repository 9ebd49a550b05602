package bucketlifecycle

import (
	"context"
	"fmt"
	"time"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/text/printable"
)

// persistTimeout bounds each call that persist repeats.
const persistTimeout = time.Minute

// persist repeats a call on which the safety of a bucket's objects depends. It goes on
// through any error, a timeout and an interrupt, and returns the last answer's error.
func persist(ctx context.Context, call func(context.Context) error) (last error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), persistTimeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		err := call(ctx)
		if err == nil {
			return nil
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		if awsconn.Pause(ctx, attempt) != nil {
			return last
		}
	}
}

// undo puts back the earlier rules, and returns the error of the apply. cause says why the
// new ones cannot stay. changed is true if they may have stayed all the same.
func (c client) undo(ctx context.Context, before answer, cause error) (changed bool, err error) {
	err = persist(ctx, func(ctx context.Context) error { return c.restore(ctx, before) })
	if err == nil {
		return false, fmt.Errorf("%w\n\nThe bucket's earlier rules were put back", cause)
	}
	return true, fmt.Errorf("%w\n\nPutting back the earlier rules failed too: %w\n\n"+
		"THE NEW RULES MAY BE LIVE, and without a filter they act on the whole bucket. To see them, run:\n  %s\n"+
		"To stop all of the bucket's rules until your next apply, run:\n  %s",
		cause, err, c.command("get-bucket-lifecycle-configuration"), c.command("delete-bucket-lifecycle"))
}

// command returns a call of the AWS CLI for the bucket.
func (c client) command(operation string) string {
	options := c.api.Options()
	line := fmt.Sprintf("aws s3api %s --bucket %s --region %s",
		operation, printable.ShellWord(c.bucket), printable.ShellWord(options.Region))
	if options.BaseEndpoint != nil {
		line += " --endpoint-url " + printable.ShellWord(*options.BaseEndpoint)
	}
	return line
}
