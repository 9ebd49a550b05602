package awsconn

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sso"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	ststypes "github.com/aws/aws-sdk-go-v2/service/sts/types"
)

// credentialOptions gives the SDK the block's keys, and makes the clients with
// which it fetches a profile's credentials follow the block's endpoints.
func (s *settings) credentialOptions(o *config.LoadOptions) error {
	if s.accessKey != "" {
		o.Credentials = credentials.NewStaticCredentialsProvider(s.accessKey, s.secretKey, s.token)
	}
	o.AssumeRoleCredentialOptions = func(o *stscreds.AssumeRoleOptions) {
		if client, ok := o.Client.(*sts.Client); ok {
			o.Client = s.profileSTS(client)
		}
	}
	o.WebIdentityRoleCredentialOptions = func(o *stscreds.WebIdentityRoleOptions) {
		if client, ok := o.Client.(*sts.Client); ok {
			o.Client = s.profileSTS(client)
		}
	}
	o.SSOProviderOptions = func(o *ssocreds.Options) {
		if client, ok := o.Client.(*sso.Client); ok {
			o.Client = sso.New(client.Options(), func(o *sso.Options) { o.BaseEndpoint = orCommonEndpoint(o.BaseEndpoint) }, s.ssoOptions)
		}
	}
	return nil
}

func (s *settings) profileSTS(client *sts.Client) *sts.Client {
	return sts.New(client.Options(), func(o *sts.Options) { o.BaseEndpoint = orCommonEndpoint(o.BaseEndpoint) }, s.stsOptions)
}

// orCommonEndpoint falls back on AWS_ENDPOINT_URL. The SDK builds the clients
// that fetch a profile's credentials before it has read that.
func orCommonEndpoint(base *string) *string {
	if base != nil || strings.EqualFold(os.Getenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"), "true") {
		return base
	}
	return Optional(os.Getenv("AWS_ENDPOINT_URL"))
}

// credentials follows the block's roles from the first credentials to the last.
// It fetches each in turn, so that an error names the step that failed.
func (s *settings) credentials(ctx context.Context, loaded aws.Config) (aws.CredentialsProvider, error) {
	use := func(provider aws.CredentialsProvider) error {
		loaded.Credentials = aws.NewCredentialsCache(provider, func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = time.Minute })
		_, err := loaded.Credentials.Retrieve(ctx)
		return err
	}
	if r := s.webIdentity; r != nil {
		if r.arn == "" || r.token+r.tokenFile == "" {
			return nil, errors.New("assume_role_with_web_identity needs role_arn, and web_identity_token or web_identity_token_file")
		}
		if err := use(r.withWebIdentity(sts.NewFromConfig(loaded, s.stsOptions))); err != nil {
			return nil, fmt.Errorf("assuming %s with a web identity: %w", r.arn, err)
		}
	} else if _, err := loaded.Credentials.Retrieve(ctx); err != nil {
		// The instance's role is the SDK's last resort.
		if aws.IsCredentialsProvider(loaded.Credentials, (*ec2rolecreds.Provider)(nil)) {
			return nil, fmt.Errorf("no credentials were found: set profile or keys in the provider's aws block or in the environment "+
				"(the EC2 instance role was tried last: %w)", err)
		}
		return nil, fmt.Errorf("fetching credentials: %w", err)
	}
	for _, r := range s.roles {
		if err := use(r.assumed(sts.NewFromConfig(loaded, s.stsOptions))); err != nil {
			return nil, fmt.Errorf("assuming %s: %w", r.arn, err)
		}
	}
	return loaded.Credentials, nil
}

func (r *role) assumed(client *sts.Client) aws.CredentialsProvider {
	return stscreds.NewAssumeRoleProvider(client, r.arn, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName, o.Duration = r.sessionName, r.duration
		o.Policy, o.PolicyARNs = Optional(r.policy), r.managedPolicies()
		o.ExternalID, o.SourceIdentity = Optional(r.externalID), Optional(r.sourceIdentity)
		o.TransitiveTagKeys = r.transitiveTags
		for _, key := range slices.Sorted(maps.Keys(r.tags)) {
			o.Tags = append(o.Tags, ststypes.Tag{Key: &key, Value: new(r.tags[key])})
		}
	})
}

func (r *role) withWebIdentity(client *sts.Client) aws.CredentialsProvider {
	return stscreds.NewWebIdentityRoleProvider(client, r.arn, r, func(o *stscreds.WebIdentityRoleOptions) {
		o.RoleSessionName, o.Duration = r.sessionName, r.duration
		o.Policy, o.PolicyARNs = Optional(r.policy), r.managedPolicies()
	})
}

func (r *role) managedPolicies() []ststypes.PolicyDescriptorType {
	var policies []ststypes.PolicyDescriptorType
	for _, policy := range r.policyARNs {
		policies = append(policies, ststypes.PolicyDescriptorType{Arn: &policy})
	}
	return policies
}

// GetIdentityToken reads the file anew for each session, since its token is replaced
// before it expires.
func (r *role) GetIdentityToken() ([]byte, error) {
	if r.token != "" {
		return []byte(r.token), nil
	}
	file, err := expandPath("web_identity_token_file", r.tokenFile)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(file)
}
