package awsconn

import (
	"cmp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sso"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// A Session is a set of verified credentials, and a region.
type Session struct {
	Region string
	// Account is "" if the block says not to ask.
	Account string

	settings *settings
	config   aws.Config
}

// S3 returns a client of S3 for one bucket.
func S3(s Session, bucket string) *s3.Client {
	return s3.NewFromConfig(s.config, func(o *s3.Options) {
		o.Region, o.UsePathStyle = s.Region, s.settings.pathStyle
		// Calls that configure a directory bucket are signed as usual, not with an S3 Express session.
		o.DisableS3ExpressSessionAuth = new(true)
		redirect(s.settings.endpoints.s3, &o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, &o.EndpointOptions.UseDualStackEndpoint)
		// Directory buckets have no global endpoint.
		if o.BaseEndpoint == nil && s.Region == "us-east-1" && s.settings.s3USEast1 == "legacy" && !IsDirectoryBucket(bucket) {
			o.Region = "aws-global"
		}
	})
}

// IsDirectoryBucket reports whether a name is that of an S3 Express bucket, or of
// an access point of one.
func IsDirectoryBucket(name string) bool {
	return strings.HasSuffix(name, "--x-s3") || strings.HasSuffix(name, "--xa-s3")
}

// AutoScaling returns a client of EC2 Auto Scaling.
//
// This must not become a method, and the client must stay out of interfaces: the
// linker keeps every operation of a client that reflection could reach.
func AutoScaling(s Session) *autoscaling.Client {
	return autoscaling.NewFromConfig(s.config, func(o *autoscaling.Options) {
		o.Region = s.Region
		redirect(s.settings.endpoints.autoScaling, &o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, &o.EndpointOptions.UseDualStackEndpoint)
	})
}

func (s *settings) stsOptions(o *sts.Options) {
	o.Region = cmp.Or(s.stsRegion, o.Region)
	redirect(s.endpoints.sts, &o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, &o.EndpointOptions.UseDualStackEndpoint)
}

func (s *settings) ssoOptions(o *sso.Options) {
	redirect(s.endpoints.sso, &o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, &o.EndpointOptions.UseDualStackEndpoint)
}

// redirect points a client at the block's endpoint, if there is one. A URL of
// the user's is taken as it stands: the SDK would refuse it beside FIPS or dual
// stack.
func redirect(endpoint string, base **string, fips *aws.FIPSEndpointState, dualStack *aws.DualStackEndpointState) {
	if endpoint != "" {
		*base = &endpoint
	}
	if *base != nil {
		*fips, *dualStack = aws.FIPSEndpointStateDisabled, aws.DualStackEndpointStateDisabled
	}
}

// Optional returns a parameter of a request, which is left out if it is zero.
func Optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
