package oracle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	awsbase "github.com/hashicorp/aws-sdk-go-base/v2"
)

// This file stands in for the part of hashicorp/aws that lies around the library,
// which is not importable. The comparison with the released binary checks it.

// officialClients signs in through the library.
func officialClients(ctx context.Context, b block) (*s3.Client, *autoscaling.Client, error) {
	var named endpoints
	if len(b.Endpoints) > 0 {
		named = b.Endpoints[0]
	}
	config, err := libraryConfig(b, named)
	if err != nil {
		return nil, nil, err
	}
	_, loaded, diags := awsbase.GetAwsConfig(ctx, config)
	if diags.HasError() {
		return nil, nil, fmt.Errorf("%s: %s", diags.Errors()[0].Summary(), diags.Errors()[0].Detail())
	}
	if loaded.Region == "" {
		return nil, nil, errNoRegion
	}
	buckets := s3.NewFromConfig(loaded, func(o *s3.Options) {
		o.UsePathStyle = b.PathStyle
		useEndpoint(cmp.Or(named.S3, endpointVariable("S3")), &o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint)
		if o.Region == "us-east-1" && strings.EqualFold(cmp.Or(b.S3USEast1, os.Getenv("AWS_S3_US_EAST_1_REGIONAL_ENDPOINT")), "legacy") {
			o.Region = "aws-global"
		}
	})
	groups := autoscaling.NewFromConfig(loaded, func(o *autoscaling.Options) {
		useEndpoint(named.AutoScaling, &o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint)
	})
	return buckets, groups, nil
}

var errNoRegion = errors.New("no region is set")

func useEndpoint(endpoint string, base **string, fips *aws.FIPSEndpointState) {
	if endpoint != "" {
		*base = &endpoint
	}
	if *base != nil {
		*fips = aws.FIPSEndpointStateDisabled
	}
}

// endpointVariable is for the services whose variables the provider reads itself.
func endpointVariable(service string) string {
	return cmp.Or(os.Getenv("AWS_ENDPOINT_URL_"+service), os.Getenv("TF_AWS_"+service+"_ENDPOINT"), os.Getenv("AWS_"+service+"_ENDPOINT"))
}

func libraryConfig(b block, named endpoints) (*awsbase.Config, error) {
	config := &awsbase.Config{
		Region: b.Region, StsRegion: b.STSRegion, Profile: b.Profile,
		AccessKey: b.AccessKey, SecretKey: b.SecretKey, Token: b.Token,
		SharedConfigFiles: b.ConfigFiles, SharedCredentialsFiles: b.CredentialsFiles,
		StsEndpoint: cmp.Or(named.STS, endpointVariable("STS")), SsoEndpoint: named.SSO,
		UseFIPSEndpoint: b.FIPS, UseDualStackEndpoint: b.DualStack,
		EC2MetadataServiceEndpoint:    b.MetadataEndpoint,
		EC2MetadataServiceEnableState: map[string]imds.ClientEnableState{"true": imds.ClientDisabled, "false": imds.ClientEnabled}[b.SkipMetadata],
		SkipCredsValidation:           b.SkipValidation, SkipRequestingAccountId: b.SkipAccount,
		Insecure: b.Insecure,
	}
	for _, r := range b.Roles {
		if len(b.Roles) == 1 && aws.ToString(r.ARN) == "" {
			break
		}
		config.AssumeRole = append(config.AssumeRole, awsbase.AssumeRole{
			RoleARN: aws.ToString(r.ARN), SessionName: r.SessionName, Duration: r.duration(), ExternalID: r.ExternalID,
		})
	}
	if !b.hasWebIdentity() {
		return config, nil
	}
	r := b.WebIdentity[0]
	token, file := r.Token, aws.ToString(r.TokenFile)
	if !r.hasToken() {
		// Releases after 6.46.0 read these.
		token, file = os.Getenv("TF_AWS_WEB_IDENTITY_TOKEN"), os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE")
	}
	if (token == "") == (file == "") {
		return nil, errors.New("a web identity needs exactly one of a token and a file")
	}
	config.AssumeRoleWithWebIdentity = &awsbase.AssumeRoleWithWebIdentity{
		RoleARN: aws.ToString(r.ARN), SessionName: r.SessionName, Duration: r.duration(), WebIdentityToken: token, WebIdentityTokenFile: file,
	}
	return config, nil
}

// hasWebIdentity is false for a block that sets nothing. 6.46.0 refuses such a block,
// and later releases ignore it.
func (b block) hasWebIdentity() bool { return len(b.WebIdentity) > 0 && b.WebIdentity[0] != role{} }

func (r role) hasToken() bool { return r.Token != "" || aws.ToString(r.TokenFile) != "" }

func (r role) duration() time.Duration {
	duration, _ := time.ParseDuration(r.Duration) // "" is the only invalid one, and means zero
	return duration
}
