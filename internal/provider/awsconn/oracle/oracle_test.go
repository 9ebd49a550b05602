package oracle

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/mitchellh/go-homedir"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/testbed/clitest"
)

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard)   // the library logs each value that one shared file overrides in another
	homedir.DisableCache = true // each test has another home
	os.Exit(clitest.Main(m))
}

func TestWeConnectAsTheOfficialLibraryDoes(t *testing.T) { compareConnections(t, 200) }

// An outcome is the requests with which one side signed in and called both
// services, or else its error.
type outcome struct {
	requests []request
	err      error
}

// agrees takes any two errors for equal: neither side reaches an account.
func (o outcome) agrees(other outcome) bool {
	return (o.err == nil) == (other.err == nil) && slices.Equal(o.requests, other.requests)
}

type signIn func(context.Context, block) (*s3.Client, *autoscaling.Client, error)

func (m machine) connect(c connection, clients signIn) outcome {
	m.setUp(c)
	ctx := m.t.Context()
	buckets, groups, err := clients(ctx, c.Block)
	if err == nil {
		_, err = buckets.DeleteBucketLifecycle(ctx, &s3.DeleteBucketLifecycleInput{Bucket: new("bucket")})
	}
	if err == nil {
		_, err = groups.DescribeScheduledActions(ctx, &autoscaling.DescribeScheduledActionsInput{AutoScalingGroupName: new("group")})
	}
	requests := m.takeRequests()
	if err != nil {
		return outcome{err: err}
	}
	return outcome{requests: requests}
}

var configType = tftypes.Object{AttributeTypes: map[string]tftypes.Type{awsconn.BlockName: awsconn.Block().Type().TerraformType(context.Background())}}

func ourClients(ctx context.Context, b block) (*s3.Client, *autoscaling.Client, error) {
	encoded, err := json.Marshal(map[string]block{awsconn.BlockName: b})
	if err != nil {
		return nil, nil, err
	}
	raw, err := tftypes.ValueFromJSONWithOpts(encoded, configType, tftypes.ValueFromJSONOpts{})
	if err != nil {
		return nil, nil, err
	}
	var connection awsconn.Connection
	if diags := connection.Configure(ctx, tfsdk.Config{Raw: raw}); diags.HasError() {
		return nil, nil, errors.New(diags.Errors()[0].Detail())
	}
	session, err := connection.Open(ctx, "")
	if err != nil {
		return nil, nil, err
	}
	return awsconn.S3(session, "bucket"), awsconn.AutoScaling(session), nil
}

// compareConnections returns how often each deliberate difference applied.
func compareConnections(t *testing.T, count uint64) map[string]int {
	m := newMachine(t)
	var connected, refused, unexplained uint64
	applied := map[string]int{}
	for seed := range count {
		c := m.generate(seed)
		ours, official := m.connect(c, ourClients), m.connect(c, officialClients)
		switch {
		case ours.agrees(official) && ours.err == nil:
			connected++
		case ours.agrees(official):
			refused++
		default:
			names, explained := m.explain(m.generate(seed), ours, official)
			for _, name := range names {
				applied[name]++
			}
			if explained {
				continue
			}
			t.Errorf("seed %d: official error: %v\nour error: %v\n(-official +ours)\n%s\n%s",
				seed, official.err, ours.err, cmp.Diff(official.requests, ours.requests), c)
			unexplained++
			if unexplained == 5 {
				t.FailNow()
			}
		}
	}
	t.Logf("of %d connections, %d sent the same requests and %d were refused by both; deliberate differences: %v", count, connected, refused, applied)
	if connected < count/2 {
		t.Errorf("only %d connections worked on both sides", connected)
	}
	return applied
}
