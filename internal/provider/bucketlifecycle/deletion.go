package bucketlifecycle

import (
	"context"
	"time"

	"terraform.local/asplanned/internal/provider/awsconn"
)

// confirmDeletion reports whether a read shows the rules gone.
func (c client) confirmDeletion(ctx context.Context) bool {
	for reads := 1; ; reads++ {
		live, err := c.read(ctx)
		if err == nil && len(live.rules) == 0 {
			return true
		}
		if err != nil || reads > staleWindowReads || awsconn.Pause(ctx, reads) != nil {
			return false
		}
	}
}

// wasDeleted reports whether a delete that got no reply has taken effect, even if
// somebody has written rules again since.
func (c client) wasDeleted(ctx context.Context) bool {
	if empty := c.countEmptyReads(ctx); empty == 0 || empty == sureReads {
		return empty > 0
	}
	// The empty answers may be from before the rules were created. Those stop coming.
	select {
	case <-ctx.Done():
		return false
	case <-time.After(staleWindow):
		return c.countEmptyReads(ctx) > 0
	}
}

// countEmptyReads returns how many of sureReads find no rules, or 0 if one fails.
func (c client) countEmptyReads(ctx context.Context) (empty int) {
	for range sureReads {
		live, err := c.read(ctx)
		if err != nil {
			return 0
		}
		if len(live.rules) == 0 {
			empty++
		}
	}
	return empty
}
