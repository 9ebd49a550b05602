package awsconn

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"

	"terraform.local/asplanned/internal/provider/tfvalue"
)

// settings is what a wholly known `aws` block says. An empty field leaves the
// matter to the environment and the shared files.
type settings struct {
	region, stsRegion, profile         string
	accessKey, secretKey, token        string
	configFiles, credentialsFiles      []string
	allowedAccounts, forbiddenAccounts []string

	webIdentity *role
	roles       []role

	endpoints       endpoints
	pathStyle       bool
	s3USEast1       string
	fips, dualStack bool

	maxAttempts, retryTokens int
	retryMode                string

	// A proxy that is set to "" overrides the environment's.
	httpProxy, httpsProxy *string
	noProxy, caBundle     string
	insecure              bool
	userAgent             []string

	metadata                       imds.ClientEnableState
	metadataEndpoint, metadataMode string

	skipValidation, skipAccount, skipRegionCheck bool
}

type endpoints struct{ autoScaling, s3, sso, sts string }

type role struct {
	arn, sessionName, policy string
	duration                 time.Duration
	policyARNs               []string

	externalID, sourceIdentity string
	tags                       map[string]string
	transitiveTags             []string

	token, tokenFile string
}

// readSettings reports every error in the block at once. It does not read the
// environment.
func readSettings(block tfvalue.Value) (settings, error) {
	s := settings{
		region:            block.Get("region").Text(),
		stsRegion:         block.Get("sts_region").Text(),
		profile:           block.Get("profile").Text(),
		accessKey:         block.Get("access_key").Text(),
		secretKey:         block.Get("secret_key").Text(),
		token:             block.Get("token").Text(),
		configFiles:       block.Get("shared_config_files").Texts(),
		credentialsFiles:  block.Get("shared_credentials_files").Texts(),
		allowedAccounts:   block.Get("allowed_account_ids").Texts(),
		forbiddenAccounts: block.Get("forbidden_account_ids").Texts(),
		pathStyle:         block.Get("s3_use_path_style").Bool(),
		s3USEast1:         block.Get("s3_us_east_1_regional_endpoint").Text(),
		fips:              block.Get("use_fips_endpoint").Bool(),
		dualStack:         block.Get("use_dualstack_endpoint").Bool(),
		maxAttempts:       int(block.Get("max_retries").Int()),
		retryTokens:       int(block.Get("token_bucket_rate_limiter_capacity").Int()),
		retryMode:         block.Get("retry_mode").Text(),
		httpProxy:         optionalText(block.Get("http_proxy")),
		httpsProxy:        optionalText(block.Get("https_proxy")),
		noProxy:           block.Get("no_proxy").Text(),
		caBundle:          block.Get("custom_ca_bundle").Text(),
		insecure:          block.Get("insecure").Bool(),
		userAgent:         block.Get("user_agent").Texts(),
		metadataEndpoint:  block.Get("ec2_metadata_service_endpoint").Text(),
		metadataMode:      block.Get("ec2_metadata_service_endpoint_mode").Text(),
		metadata:          metadataState(block.Get("skip_metadata_api_check").Text()),
		skipValidation:    block.Get("skip_credentials_validation").Bool(),
		skipAccount:       block.Get("skip_requesting_account_id").Bool(),
		skipRegionCheck:   block.Get("skip_region_validation").Bool(),
	}
	return s, errors.Join(s.readEndpoints(block), s.readRoles(block), s.check())
}

// metadataState reads skip_metadata_api_check, where false overrides the environment.
func metadataState(skip string) imds.ClientEnableState {
	switch skip {
	case "":
		return imds.ClientDefaultEnableState
	case "true", "1":
		return imds.ClientDisabled
	}
	return imds.ClientEnabled
}

func optionalText(v tfvalue.Value) *string {
	if !v.IsSet() {
		return nil
	}
	return new(v.Text())
}

func (s *settings) check() error {
	var errs []error
	if (s.accessKey == "") != (s.secretKey == "") {
		errs = append(errs, errors.New("access_key and secret_key go together: set both or neither"))
	}
	if s.token != "" && s.accessKey == "" {
		errs = append(errs, errors.New("token belongs to access_key and secret_key: set those too, or remove it"))
	}
	if len(s.allowedAccounts) > 0 && len(s.forbiddenAccounts) > 0 {
		errs = append(errs, errors.New("allowed_account_ids and forbidden_account_ids exclude each other: keep one"))
	}
	if len(s.allowedAccounts)+len(s.forbiddenAccounts) > 0 && !s.asksForAccount() {
		errs = append(errs, errors.New("allowed_account_ids and forbidden_account_ids need the account's id: remove skip_requesting_account_id"))
	}
	return errors.Join(errs...)
}

// asksForAccount reports whether STS is asked who we are. The one call both
// validates the credentials and yields the account.
func (s *settings) asksForAccount() bool { return !s.skipValidation || !s.skipAccount }

func (s *settings) readEndpoints(block tfvalue.Value) error {
	var errs []error
	for _, given := range block.Get("endpoints").Items() {
		for _, service := range []struct {
			name   string
			target *string
		}{
			{"autoscaling", &s.endpoints.autoScaling},
			{"s3", &s.endpoints.s3},
			{"s3api", &s.endpoints.s3},
			{"sso", &s.endpoints.sso},
			{"sts", &s.endpoints.sts},
		} {
			address := given.Get(service.name).Text()
			if address == "" {
				continue
			}
			if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
				errs = append(errs, fmt.Errorf("endpoints.%s is %q: write a URL that starts with https:// or http://", service.name, address))
			}
			if *service.target != "" && *service.target != address {
				errs = append(errs, fmt.Errorf("endpoints.%s is given as both %q and %q: keep one", service.name, *service.target, address))
			}
			*service.target = address
		}
	}
	return errors.Join(errs...)
}

func (s *settings) readRoles(block tfvalue.Value) error {
	var errs []error
	chain := block.Get("assume_role").Items()
	for i, given := range chain {
		r, err := readRole(fmt.Sprintf("assume_role[%d]", i), given)
		errs = append(errs, err)
		switch {
		case r.arn != "":
			s.roles = append(s.roles, r)
		case len(chain) > 1:
			// A lone block with no ARN is how modules say "no role".
			errs = append(errs, fmt.Errorf("assume_role[%d] has no role_arn: each role of a chain needs one", i))
		}
	}
	if given := block.Block("assume_role_with_web_identity"); given.IsSet() {
		r, err := readRole("assume_role_with_web_identity", given)
		errs = append(errs, err)
		if r.token != "" && r.tokenFile != "" {
			errs = append(errs, errors.New("assume_role_with_web_identity has both web_identity_token and web_identity_token_file: keep one"))
		}
		// The official provider ignores an empty block, and any block beside keys.
		if !setsNothing(given) && s.accessKey == "" {
			s.webIdentity = &r
		}
	}
	return errors.Join(errs...)
}

// setsNothing reports whether each argument of a block is null. "" counts as set,
// as in the official provider.
func setsNothing(block tfvalue.Value) bool {
	for _, value := range block.Fields() {
		if !value.IsNull() {
			return false
		}
	}
	return true
}

func readRole(name string, block tfvalue.Value) (role, error) {
	r := role{
		arn:            block.Get("role_arn").Text(),
		sessionName:    block.Get("session_name").Text(),
		policy:         block.Get("policy").Text(),
		policyARNs:     block.Get("policy_arns").Texts(),
		externalID:     block.Get("external_id").Text(),
		sourceIdentity: block.Get("source_identity").Text(),
		tags:           block.Get("tags").TextMap(),
		transitiveTags: block.Get("transitive_tag_keys").Texts(),
		token:          block.Get("web_identity_token").Text(),
		tokenFile:      block.Get("web_identity_token_file").Text(),
	}
	var errs []error
	if r.arn != "" && !arn.IsARN(r.arn) {
		errs = append(errs, fmt.Errorf("%s.role_arn is %q: write an ARN such as arn:aws:iam::123456789012:role/NAME", name, r.arn))
	}
	if r.policy != "" && !json.Valid([]byte(r.policy)) {
		errs = append(errs, fmt.Errorf("%s.policy is not JSON: build it with jsonencode", name))
	}
	if written := block.Get("duration").Text(); written != "" {
		var err error
		if r.duration, err = time.ParseDuration(written); err != nil || r.duration < 15*time.Minute || r.duration > 12*time.Hour {
			errs = append(errs, fmt.Errorf("%s.duration is %q: write a duration from 15m to 12h", name, written))
		}
	}
	return r, errors.Join(errs...)
}
