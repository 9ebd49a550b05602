package bucketlifecycle_test

import (
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
	"terraform.local/asplanned/internal/testbed/clitest"
)

const (
	forever = 1 << 30
	// readsBeforeCreate are those of an apply on an empty bucket: one in each plan, and then the check.
	readsBeforeCreate = 2 + 20
)

func TestAWriteToAConsistentServerIsReadBackOnce(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Write("main.tf", configuration(logs(30)))
	b.Apply()
	calls := b.Model.Requests("GetBucket", "Put")
	if len(calls) < 2 || calls[len(calls)-2].Operation != awsmodel.PutLifecycle {
		t.Errorf("want one read after the write, got %+v", calls)
	}
}

func TestAWriteWaitsUntilAReadShowsIt(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Model.Lag("bucket", 4)
	b.Converge(configuration(logs(30)))
	// The earlier rules are the new ones less a field, just as if that were dropped.
	if result := b.Converge(configuration(logs(30, abort))); strings.Contains(result.Text(), "dropped") {
		t.Errorf("a stale read was taken for a drop:\n%s", result.Output())
	}
	b.Apply("-replace=" + address)
	b.ExpectEmptyPlan()
}

func TestStaleReadsPlanNoChange(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Converge(configuration(logs(30)))
	b.Model.ServeStale("bucket", 4) // with 404
	b.ExpectEmptyPlan()
	b.Converge(configuration(logs(60)))
	b.Model.ServeStale("bucket", 4) // with the old rules
	b.ExpectEmptyPlan()

	b.Clock.Advance(time.Hour)
	b.Model.ServeStale("bucket", 1)
	b.ExpectEmptyPlan()
	// However late it comes among the reads that confirm a drift.
	b.Must(b.Model.SetRules("bucket", logsXML(45)))
	b.Model.Inject(awsmodel.Fault{Operation: awsmodel.GetLifecycle, After: 2, Times: 1, Status: 404, Code: "NoSuchLifecycleConfiguration"})
	b.ExpectPlan(update)
}

func TestTimeoutsStopTheWaitAndTheStateStaysTrue(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Model.Lag("bucket", forever)
	b.Write("main.tf", configuration(logs(30), shortTimeout))
	b.FailApply("The time allowed ran out", "the rules were written, but reads still find none")
	if status := b.Instance(address).Status; status != "tainted" {
		t.Errorf("the unconfirmed create has the status %q", status)
	}

	b.Model.ServeStale("bucket", 0)
	b.Run("untaint", address)
	b.Write("main.tf", configuration(logs(60), shortTimeout))
	b.FailApply("reads still show the earlier rules")
	expectDaysInState(t, b, 30)
}

func TestCtrlCStopsTheWaitAndRecordsTheCreate(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Model.Lag("bucket", forever)
	b.Write("main.tf", configuration(logs(30)))
	clitest.ExpectText(t, b.InterruptApply(awsmodel.GetLifecycle, readsBeforeCreate+2), "The run was interrupted")
	b.ExpectResources(address)
}

func TestARefusedWriteChangesNoState(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	denied := awsmodel.Fault{Operation: awsmodel.PutLifecycle, Times: 1, Status: 403, Code: "AccessDenied"}
	b.Model.Inject(denied)
	b.Write("main.tf", configuration(logs(30)))
	b.FailApply("Access was denied", `bucket "bucket"`)
	b.ExpectResources()

	b.Apply()
	b.Model.Inject(denied)
	b.Write("main.tf", configuration(logs(60)))
	b.FailApply("Access was denied")
	expectDaysInState(t, b, 30)
}

func TestANewBucketIsWaitedForAndAMissingOneIsNamed(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Model.RemoveBucket("bucket")
	b.Write("main.tf", configuration(logs(30), shortTimeout))
	b.FailApply("there is no bucket of that name")
	b.ExpectResources()

	b.Model.AddBucket("bucket", awsmodel.Region)
	b.Model.Inject(awsmodel.Fault{Operation: awsmodel.PutLifecycle, Times: 2, Status: 404, Code: "NoSuchBucket"})
	b.Model.Inject(awsmodel.Fault{Operation: awsmodel.PutLifecycle, Times: 2, Status: 409, Code: "OperationAborted"})
	b.Converge(configuration(logs(30)))
}

func TestADroppedFieldStaysInThePlan(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{Drops: []string{"AbortIncompleteMultipartUpload"}, NoMinimumSize: true, NeedsMD5: true})
	b.Write("main.tf", configuration(logs(30, abort)))
	// The second time, the read equals the earlier rules, but the store has shown what it drops.
	for range 2 {
		clitest.ExpectText(t, b.Apply(), `did not keep abort_incomplete_multipart_upload of rule "logs",`)
		clitest.ExpectText(t, b.ExpectPlan(update).Result, "+ days_after_initiation = 7", "has dropped this before")
	}
	b.Converge(configuration(logs(30)))

	b.Write("main.tf", configuration(logs(30), `transition_default_minimum_object_size = "varies_by_storage_class"`))
	clitest.ExpectText(t, b.Apply(), "transition_default_minimum_object_size, which will therefore have no effect")
	clitest.ExpectText(t, b.ExpectPlan(update).Result, `-> "varies_by_storage_class"`)
	b.Run("destroy", "-auto-approve", "-refresh=false")
}

func TestAFieldThatTurnsUpAfterAllIsWatchedAgain(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	// Rules that were deleted just before the create come back in twenty stale reads in a row.
	b.Must(b.Model.SetRules("bucket", logsXML(30)))
	b.Model.Inject(awsmodel.Fault{Operation: awsmodel.GetLifecycle, Times: readsBeforeCreate, Status: 404, Code: "NoSuchLifecycleConfiguration"})
	b.Model.Lag("bucket", 20)
	b.Write("main.tf", configuration(logs(30, abort)))
	clitest.ExpectText(t, b.Apply(), "The store dropped part of the rules")
	b.Apply("-refresh-only")

	b.Model.Lag("bucket", 0)
	b.Must(b.Model.SetRules("bucket", logsXML(30)))
	clitest.ExpectText(t, b.Run("plan"), "+ days_after_initiation = 7")
}

func TestADroppedLimitIsUndoneEvenIfItLooksLikeAnOlderWrite(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{Drops: []string{"ObjectSizeGreaterThan"}})
	for _, config := range []string{configuration(rule("r", expireAfter(1))), configuration(logs(30))} {
		b.Write("main.tf", config)
		b.Apply()
	}
	b.Write("main.tf", configuration(rule("r", "filter { object_size_greater_than = 9 }", expireAfter(1)), `timeouts { update = "2s" }`))
	b.FailApply("earlier rules were put back")
	expectRules(t, b, logsXML(30))
}

func TestADroppedLimitRestoresTheEarlierRulesAndFails(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{Drops: []string{"ObjectSizeGreaterThan", "NewerNoncurrentVersions"}})
	b.Write("main.tf", configuration(rule("large", "filter { object_size_greater_than = 9 }", expireAfter(1))))
	b.FailApply(`dropped filter.object_size_greater_than of rule "large"`, "earlier rules were put back")
	expectRules(t, b)
	b.ExpectResources()

	b.Converge(configuration(logs(30)))
	b.Write("main.tf", configuration(logs(60, block("noncurrent_version_expiration", "noncurrent_days = 1", "newer_noncurrent_versions = 5"))))
	b.FailApply(`dropped noncurrent_version_expiration.newer_noncurrent_versions of rule "logs"`)
	expectRules(t, b, logsXML(30))
	expectDaysInState(t, b, 30)
}
