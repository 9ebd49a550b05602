package awsconn

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"
	"golang.org/x/net/http/httpproxy"

	"terraform.local/asplanned/internal/release"
)

// answerTimeout ends an attempt on a server that accepts and then says nothing.
const answerTimeout = time.Minute

// findRegion looks in the block, the environment, the profile and, last, the
// metadata of the EC2 instance that it may be running on.
func (s *settings) findRegion(ctx context.Context) (string, error) {
	if s.region != "" {
		return s.region, nil
	}
	loaded, err := s.load(ctx, "")
	if err != nil || loaded.Region != "" {
		return loaded.Region, err
	}
	loaded.Retryer = nil // outside EC2, retries would only delay the error
	metadata := imds.NewFromConfig(loaded, func(o *imds.Options) {
		// For the region, unlike for credentials, the official provider follows the variable and not the argument.
		o.Endpoint = cmp.Or(os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT"), o.Endpoint)
	})
	instance, err := metadata.GetRegion(ctx, &imds.GetRegionInput{})
	if err != nil {
		return "", cmp.Or(ctx.Err(), errNoRegion)
	}
	return instance.Region, nil
}

// load reads the shared files and the environment, which the block overrides.
// It opens no connection.
func (s *settings) load(ctx context.Context, fallbackRegion string) (aws.Config, error) {
	retries := new(retryPolicy)
	loaded, err := config.LoadDefaultConfig(ctx, s.fileOptions, s.credentialOptions, s.transportOptions, func(o *config.LoadOptions) error {
		o.Region, o.DefaultRegion = s.region, fallbackRegion
		o.SharedConfigProfile = s.profile
		o.Logger = logging.Nop{}
		// The policy is filled in below, from what this call reads.
		o.Retryer = retries.retryer
		if s.fips {
			o.UseFIPSEndpoint = aws.FIPSEndpointStateEnabled
		}
		if s.dualStack {
			o.UseDualStackEndpoint = aws.DualStackEndpointStateEnabled
		}
		o.EC2IMDSClientEnableState = s.metadata
		o.EC2IMDSEndpoint = s.metadataEndpoint
		return o.EC2IMDSEndpointMode.SetFromString(s.metadataMode)
	})
	if err != nil {
		return aws.Config{}, fmt.Errorf("reading the AWS settings: %w", err)
	}
	*retries = s.retryPolicy(loaded.ConfigSources)
	return loaded, nil
}

func (s *settings) fileOptions(o *config.LoadOptions) (err error) {
	if o.SharedConfigFiles, err = expandPaths("shared_config_files", s.configFiles); err != nil {
		return err
	}
	o.SharedCredentialsFiles, err = expandPaths("shared_credentials_files", s.credentialsFiles)
	return err
}

func (s *settings) transportOptions(o *config.LoadOptions) error {
	proxyFor := s.proxies(*httpproxy.FromEnvironment()).ProxyFunc()
	o.HTTPClient = awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.Proxy = func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) }
		t.TLSClientConfig.InsecureSkipVerify = s.insecure
		t.ResponseHeaderTimeout = answerTimeout
	})
	if s.caBundle != "" {
		file, err := expandPath("custom_ca_bundle", s.caBundle)
		if err != nil {
			return err
		}
		bundle, err := os.ReadFile(file)
		if err != nil {
			return fmt.Errorf("custom_ca_bundle: %w", err)
		}
		o.CustomCABundle = bytes.NewReader(bundle)
	}
	for _, product := range append([]string{"terraform-provider-" + release.Name + "/" + release.Version}, s.userAgent...) {
		o.APIOptions = append(o.APIOptions, addUserAgent(product))
	}
	return nil
}

func addUserAgent(product string) func(*middleware.Stack) error {
	if name, version, ok := strings.Cut(product, "/"); ok {
		return awsmiddleware.AddUserAgentKeyValue(name, version)
	}
	return awsmiddleware.AddUserAgentKey(product)
}

// proxies overrides the environment's proxies with the block's.
func (s *settings) proxies(proxies httpproxy.Config) *httpproxy.Config {
	if s.httpProxy != nil {
		proxies.HTTPProxy = *s.httpProxy
		proxies.HTTPSProxy = cmp.Or(proxies.HTTPSProxy, *s.httpProxy)
	}
	if s.httpsProxy != nil {
		proxies.HTTPSProxy = *s.httpsProxy
	}
	proxies.NoProxy = cmp.Or(s.noProxy, proxies.NoProxy)
	return &proxies
}
