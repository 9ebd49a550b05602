package bucketlifecycle

import (
	"context"
	"fmt"
	"strings"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/provider/tfvalue"
)

// newBucketAttempts, in about 30 s, is how often a put is sent to a bucket that S3
// does not know yet.
const newBucketAttempts = 20

const noSuchBucket = "NoSuchBucket"

// A client reads and writes the lifecycle of one bucket.
type client struct {
	api    *s3.Client
	bucket string
	owner  *string
}

func newClient(session awsconn.Session, resource tfvalue.Value) client {
	bucket := resource.Get("bucket").Text()
	return client{api: awsconn.S3(session, bucket), bucket: bucket, owner: awsconn.Optional(resource.Get(ownerName).Text())}
}

// An answer is what one read returned. It has no rules if the bucket has none,
// or is gone.
type answer struct {
	lifecycle
	// raw holds the rules as the SDK returned them, for writing them back.
	raw []types.LifecycleRule
	// neverStale is set for MinIO, whose reads always show the last write.
	neverStale bool
	// noBucket is set if the bucket itself is missing.
	noBucket bool
}

func isAbsent(err error) bool {
	code := awsconn.Code(err)
	return code == noSuchBucket || code == "NoSuchLifecycleConfiguration"
}

func (c client) read(ctx context.Context) (answer, error) {
	output, err := c.api.GetBucketLifecycleConfiguration(ctx, &s3.GetBucketLifecycleConfigurationInput{Bucket: &c.bucket, ExpectedBucketOwner: c.owner},
		s3.WithAPIOptions(awsconn.ExpectAnswer("Lifecycle")))
	if isAbsent(err) {
		return answer{noBucket: awsconn.Code(err) == noSuchBucket}, nil
	}
	if err != nil {
		return answer{}, err
	}
	live := answer{raw: output.Rules}
	live.minimumSize = string(output.TransitionDefaultMinimumObjectSize)
	for _, found := range output.Rules {
		live.rules = append(live.rules, ruleFromAPI(found))
	}
	if response, ok := awsmiddleware.GetRawResponse(output.ResultMetadata).(*smithyhttp.Response); ok {
		live.neverStale = strings.HasPrefix(response.Header.Get("Server"), "MinIO")
	}
	return live, nil
}

// put tries again while S3 denies that the bucket exists, as it may for a new one.
func (c client) put(ctx context.Context, rules []types.LifecycleRule, minimumSize string) error {
	input := &s3.PutBucketLifecycleConfigurationInput{
		Bucket: &c.bucket, ExpectedBucketOwner: c.owner,
		LifecycleConfiguration: &types.BucketLifecycleConfiguration{Rules: rules},
	}
	if minimumSize != defaultMinimumSize {
		input.TransitionDefaultMinimumObjectSize = types.TransitionDefaultMinimumObjectSize(minimumSize)
	}
	var missing error
	for attempt := 1; ; attempt++ {
		_, err := c.api.PutBucketLifecycleConfiguration(ctx, input, s3.WithAPIOptions(awsconn.WatchArrival))
		if wantsMD5(err) {
			_, err = c.api.PutBucketLifecycleConfiguration(ctx, input, s3.WithAPIOptions(awsconn.WatchArrival, smithyhttp.AddContentChecksumMiddleware))
		}
		if missing != nil && ctx.Err() != nil {
			return missing
		}
		if awsconn.Code(err) != noSuchBucket {
			return err
		}
		missing = fmt.Errorf("there is no bucket of that name: create it first, or correct the name: %w", err)
		if attempt == newBucketAttempts || awsconn.Pause(ctx, attempt) != nil {
			return missing
		}
	}
}

// wantsMD5 recognises a store that predates the checksum which the SDK sends. It
// has to go by wording, since most use the code of any bad request.
func wantsMD5(err error) bool {
	code := awsconn.Code(err)
	return code == "MissingContentMD5" || (code == "InvalidRequest" && strings.Contains(strings.ToLower(err.Error()), "content-md5"))
}

// delete succeeds if there was nothing to delete, and if only its reply was lost. An
// error would keep the resource in the state, and its next delete would remove what
// another resource has created since.
func (c client) delete(ctx context.Context) error {
	input := &s3.DeleteBucketLifecycleInput{Bucket: &c.bucket, ExpectedBucketOwner: c.owner}
	_, err := c.api.DeleteBucketLifecycle(ctx, input, s3.WithAPIOptions(awsconn.WatchArrival))
	if isAbsent(err) || (awsconn.MayHaveArrived(err) && c.wasDeleted(ctx)) {
		return nil
	}
	return err
}

// restore puts back what an earlier read found.
func (c client) restore(ctx context.Context, before answer) error {
	if len(before.rules) == 0 {
		return c.delete(ctx)
	}
	return c.put(ctx, before.raw, before.minimumSize)
}
