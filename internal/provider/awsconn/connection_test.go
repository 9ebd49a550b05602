package awsconn_test

import (
	"crypto/sha1"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/mitchellh/go-homedir"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

func TestMain(m *testing.M) {
	homedir.DisableCache = true // each test has another home
	os.Exit(clitest.Main(m))
}

type args = map[string]any

type bed struct {
	*awsmodel.Model
	t    *testing.T
	home string
}

// newBed gives the test a home, and a model to which every service leads.
func newBed(t *testing.T) bed {
	b := bed{Model: awsmodel.Start(awsmodel.Options{AnyName: true}), t: t, home: t.TempDir()}
	t.Cleanup(b.Close)
	t.Setenv("HOME", b.home)
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(b.home, "config"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(b.home, "credentials"))
	t.Setenv("AWS_ENDPOINT_URL", b.URL)
	t.Setenv("AWS_REGION", "us-east-1")
	return b
}

func (b bed) write(name, content string) string {
	file := filepath.Join(b.home, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		b.t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		b.t.Fatal(err)
	}
	return file
}

func (b bed) configure(block args) (*awsconn.Connection, diag.Diagnostics) {
	ctx := b.t.Context()
	encoded, err := json.Marshal(args{"aws": block})
	if err != nil {
		b.t.Fatal(err)
	}
	raw, err := tftypes.ValueFromJSONWithOpts(encoded,
		tftypes.Object{AttributeTypes: map[string]tftypes.Type{"aws": awsconn.Block().Type().TerraformType(ctx)}}, tftypes.ValueFromJSONOpts{})
	if err != nil {
		b.t.Fatal(err)
	}
	connection := new(awsconn.Connection)
	return connection, connection.Configure(ctx, tfsdk.Config{Raw: raw})
}

func (b bed) open(block args) (awsconn.Session, error) {
	connection, diags := b.configure(block)
	if diags.HasError() {
		return awsconn.Session{}, errors.New(diags[0].Detail())
	}
	return connection.Open(b.t.Context(), "")
}

func (b bed) call(block args) error {
	session, err := b.open(block)
	if err == nil {
		_, err = awsconn.S3(session, "bucket").DeleteBucketLifecycle(b.t.Context(), &s3.DeleteBucketLifecycleInput{Bucket: &session.Region})
	}
	return err
}

// expectCall requires that a call reaches the model with a key, in a region.
func (b bed) expectCall(block args, key, region string) awsmodel.Request {
	b.t.Helper()
	before := len(b.Writes())
	if err := b.call(block); err != nil || len(b.Writes()) == before {
		b.t.Fatalf("%v: no call arrived: %v", block, err)
	}
	request := b.Writes()[before]
	if request.AccessKey != key || request.Region != region {
		b.t.Errorf("%v: called as %s in %s, want %s in %s", block, request.AccessKey, request.Region, key, region)
	}
	return request
}

func (b bed) expectError(block args, phrase string) {
	b.t.Helper()
	if err := b.call(block); err == nil || !strings.Contains(awsconn.Explain(err), phrase) {
		b.t.Errorf("%v: got %v, want %q", block, err, phrase)
	}
}

func role(name string) string { return "arn:aws:iam::123456789012:role/" + name }

func TestTheBlockOutranksTheEnvironmentWhichOutranksTheFiles(t *testing.T) {
	b := newBed(t)
	b.write("credentials", "[default]\naws_access_key_id = default-key\naws_secret_access_key = s\n")
	b.write("config", "[default]\nregion = ca-central-1\n")
	b.write("other/credentials", "[work]\r\naws_access_key_id = work-key\r\naws_secret_access_key = s\r\n")
	b.write("other/config", "[profile work]\nregion = eu-west-3\n")
	work := args{"profile": "work", "shared_credentials_files": []string{"~/other/credentials"}, "shared_config_files": []string{"$HOME/other/config"}}

	b.expectCall(nil, cli.FakeAccessKey, "us-east-1")
	b.expectCall(work, "work-key", "us-east-1")
	keys := args{"region": "eu-west-1", "access_key": "block-key", "secret_key": "s", "token": "t", "user_agent": []string{"pipeline/1.2"}}
	request := b.expectCall(keys, "block-key", "eu-west-1")
	if request.Header.Get("X-Amz-Security-Token") != "t" || !strings.Contains(request.Header.Get("User-Agent"), "pipeline/1.2") {
		t.Errorf("the token or the product is missing: %v", request.Header)
	}

	t.Setenv("AWS_REGION", "")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	b.expectCall(nil, "default-key", "ca-central-1")
	b.expectCall(work, "work-key", "eu-west-3")
	b.expectError(args{"profile": "missing"}, "missing")

	b.write("credentials", "")
	b.expectError(nil, "no credentials were found")
	b.write("config", "")
	b.expectError(nil, "no region is set")
}

func TestRolesAreAssumedInTurn(t *testing.T) {
	b := newBed(t)
	b.expectCall(args{"assume_role": []args{{"role_arn": ""}}}, cli.FakeAccessKey, "us-east-1")
	b.expectCall(args{
		"sts_region":                    "eu-west-1",
		"assume_role_with_web_identity": []args{{"role_arn": role("web"), "web_identity_token_file": b.write("token", "jwt")}},
		"assume_role": []args{{"role_arn": role("first")}, {
			"role_arn": role("second"), "session_name": "n", "duration": "1h", "external_id": "ee", "source_identity": "me",
			"policy": "{}", "policy_arns": []string{"arn:aws:iam::aws:policy/P"}, "tags": args{"k": "v"}, "transitive_tag_keys": []string{"k"},
		}},
	}, awsmodel.SessionKey("second"), "us-east-1")

	steps := b.Requests(awsmodel.AssumeRole)
	if len(steps) != 3 || steps[0].Form.Get("WebIdentityToken") != "jwt" ||
		steps[1].AccessKey != awsmodel.SessionKey("web") || steps[2].AccessKey != awsmodel.SessionKey("first") || steps[2].Region != "eu-west-1" {
		t.Fatalf("the chain went %+v", steps)
	}
	for name, want := range map[string]string{
		"RoleSessionName": "n", "DurationSeconds": "3600", "ExternalId": "ee", "SourceIdentity": "me", "Policy": "{}",
		"PolicyArns.member.1.arn": "arn:aws:iam::aws:policy/P", "Tags.member.1.Value": "v", "TransitiveTagKeys.member.1": "k",
	} {
		if got := steps[2].Form.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	b.Inject(awsmodel.Fault{Operation: awsmodel.AssumeRole, Status: 403, Code: "AccessDenied"})
	b.expectError(args{"assume_role": []args{{"role_arn": role("closed")}}}, "assuming "+role("closed"))
}

func TestAProfilesCredentialsAreFetchedFromTheBlocksEndpoints(t *testing.T) {
	b := newBed(t)
	portal := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"roleCredentials": {"accessKeyId": %q, "secretAccessKey": "s", "sessionToken": "t", "expiration": 4102444800000}}`,
			r.Header.Get("X-Amz-Sso_bearer_token"))
	}))
	defer portal.Close()
	const startURL = "https://portal.invalid/start"
	b.write(fmt.Sprintf(".aws/sso/cache/%x.json", sha1.Sum([]byte(startURL))), `{"accessToken": "sso-key", "expiresAt": "2100-01-01T00:00:00Z"}`)
	b.write("config", `
[profile process]
credential_process = cat `+b.write("process.json", `{"Version": 1, "AccessKeyId": "process-key", "SecretAccessKey": "s"}`)+`
[profile role]
source_profile = process
role_arn = `+role("profile")+`
[profile web]
web_identity_token_file = `+b.write("token", "jwt")+`
role_arn = `+role("web")+`
[profile sso]
sso_start_url = `+startURL+`
sso_region = us-east-1
sso_account_id = 123456789012
sso_role_name = r
`)
	b.expectCall(args{"profile": "role"}, awsmodel.SessionKey("profile"), "us-east-1")

	// Whatever ignored the block would end up here.
	decoy := httptest.NewServer(http.NotFoundHandler())
	defer decoy.Close()
	t.Setenv("AWS_ENDPOINT_URL", decoy.URL)
	for profile, key := range map[string]string{
		"process": "process-key", "role": awsmodel.SessionKey("profile"), "web": awsmodel.SessionKey("web"), "sso": "sso-key",
	} {
		b.expectCall(args{"profile": profile, "endpoints": []args{{"s3api": b.URL, "sts": b.URL, "sso": portal.URL, "dynamodb": decoy.URL}}}, key, "us-east-1")
	}
}

func TestTheAccountIsCheckedUnlessBothChecksAreSkipped(t *testing.T) {
	b := newBed(t)
	b.expectCall(args{"skip_credentials_validation": true, "skip_requesting_account_id": true}, cli.FakeAccessKey, "us-east-1")
	if calls := b.Requests(awsmodel.GetCallerIdentity); len(calls) > 0 {
		t.Error("STS was called")
	}
	b.expectCall(args{"allowed_account_ids": []string{awsmodel.Account}, "skip_credentials_validation": true}, cli.FakeAccessKey, "us-east-1")
	b.expectError(args{"allowed_account_ids": []string{"999999999999"}}, "not in allowed_account_ids")
	b.expectError(args{"forbidden_account_ids": []string{awsmodel.Account}}, "is in forbidden_account_ids")
}

func TestABadBlockNamesItsError(t *testing.T) {
	b := newBed(t)
	for phrase, block := range map[string]args{
		"set both or neither":          {"access_key": "k"},
		"token belongs to":             {"token": "t"},
		"exclude each other":           {"allowed_account_ids": []string{"1"}, "forbidden_account_ids": []string{"2"}},
		"need the account's id":        {"forbidden_account_ids": []string{"2"}, "skip_credentials_validation": true, "skip_requesting_account_id": true},
		`endpoints.s3 is "minio:9000"`: {"endpoints": []args{{"s3": "minio:9000"}}},
		"is given as both":             {"endpoints": []args{{"s3": b.URL, "s3api": b.URL + "/x"}}},
		"assume_role[1] has no":        {"assume_role": []args{{"role_arn": role("a")}, {}}},
		"write an ARN":                 {"assume_role": []args{{"role_arn": "admin"}}},
		"from 15m to 12h":              {"assume_role": []args{{"role_arn": role("a"), "duration": "5m"}}},
		"policy is not JSON":           {"assume_role": []args{{"role_arn": role("a"), "policy": "{"}}},
		"needs role_arn":               {"assume_role_with_web_identity": []args{{"web_identity_token": "jwt"}}},
		"custom_ca_bundle":             {"custom_ca_bundle": "~/missing.pem"},
		"skip_region_validation":       {"region": "auto"},
	} {
		b.expectError(block, phrase)
	}
	if calls := b.Requests(); len(calls) > 0 {
		t.Errorf("called %s", calls[0].Operation)
	}
	b.expectCall(args{"region": "auto", "skip_region_validation": true}, cli.FakeAccessKey, "auto")
}

func TestRetriesFollowTheBlockThenTheEnvironment(t *testing.T) {
	b := newBed(t)
	b.Inject(awsmodel.Fault{Operation: awsmodel.DeleteLifecycle, Status: 500, Code: "InternalError"})
	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	for want, block := range map[int]args{
		1: {"max_retries": 5, "token_bucket_rate_limiter_capacity": 1},
		2: nil,
		4: {"max_retries": 4, "retry_mode": "adaptive"},
	} {
		before := len(b.Writes())
		if err := b.call(block); err == nil || len(b.Writes())-before != want {
			t.Errorf("%v: %d attempts ended in %v, want %d", block, len(b.Writes())-before, err, want)
		}
	}
}

func TestACertificateNeedsABundleOrInsecure(t *testing.T) {
	b := newBed(t)
	secure := httptest.NewUnstartedServer(b.Model)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	t.Setenv("AWS_ENDPOINT_URL", secure.URL)
	bundle := b.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	b.expectError(nil, "custom_ca_bundle")
	b.expectCall(args{"custom_ca_bundle": bundle}, cli.FakeAccessKey, "us-east-1")
	b.expectCall(args{"insecure": true, "use_fips_endpoint": true}, cli.FakeAccessKey, "us-east-1")
}

// transportSpy sends nothing: it answers each request with its own URL.
type transportSpy struct{}

func (transportSpy) Do(r *http.Request) (*http.Response, error) {
	return nil, fmt.Errorf("spied %s", r.URL)
}

func TestTheBlockPicksAmongTheEndpointsOfAWS(t *testing.T) {
	b := newBed(t)
	os.Unsetenv("AWS_ENDPOINT_URL") // newBed restores it
	for want, block := range map[string]args{
		"bucket.s3.us-east-1.amazonaws.com/":           {},
		"s3.us-east-1.amazonaws.com/bucket":            {"s3_use_path_style": true},
		"bucket.s3.amazonaws.com/":                     {"s3_us_east_1_regional_endpoint": "legacy"},
		"bucket.s3-fips.us-east-1.amazonaws.com/":      {"use_fips_endpoint": true},
		"bucket.s3.dualstack.us-east-1.amazonaws.com/": {"use_dualstack_endpoint": true},
	} {
		block["endpoints"] = []args{{"sts": b.URL}}
		session, err := b.open(block)
		if err != nil {
			t.Fatal(err)
		}
		_, err = awsconn.S3(session, "bucket").DeleteBucketLifecycle(t.Context(), &s3.DeleteBucketLifecycleInput{Bucket: new("bucket")},
			func(o *s3.Options) { o.HTTPClient, o.Retryer = transportSpy{}, aws.NopRetryer{} })
		if !strings.Contains(fmt.Sprint(err), "spied https://"+want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestADirectoryBucketNeverUsesTheGlobalEndpoint(t *testing.T) {
	b := newBed(t)
	os.Unsetenv("AWS_ENDPOINT_URL") // newBed restores it
	session, err := b.open(args{"s3_us_east_1_regional_endpoint": "legacy", "endpoints": []args{{"sts": b.URL}}})
	if err != nil {
		t.Fatal(err)
	}
	const bucket = "logs--use1-az4--x-s3"
	_, err = awsconn.S3(session, bucket).DeleteBucketLifecycle(t.Context(), &s3.DeleteBucketLifecycleInput{Bucket: new(bucket)},
		func(o *s3.Options) { o.HTTPClient, o.Retryer = transportSpy{}, aws.NopRetryer{} })
	if want := "spied https://s3express-control.us-east-1.amazonaws.com/" + bucket; !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestProxiesFollowTheBlockThenTheEnvironment(t *testing.T) {
	b := newBed(t)
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"} {
		t.Setenv(name, "")
	}
	proxyFor := func(block args) string {
		maps.Copy(block, args{"skip_credentials_validation": true, "skip_requesting_account_id": true})
		session, err := b.open(block)
		if err != nil {
			t.Fatal(err)
		}
		transport := awsconn.S3(session, "bucket").Options().HTTPClient.(*awshttp.BuildableClient).GetTransport()
		proxy, err := transport.Proxy(httptest.NewRequest(http.MethodGet, "https://store.invalid/", nil))
		if err != nil || proxy == nil {
			return ""
		}
		return proxy.Host
	}
	if got := proxyFor(args{"http_proxy": "http://plain.invalid"}); got != "plain.invalid" {
		t.Errorf("HTTPS with only http_proxy goes through %q", got)
	}
	t.Setenv("HTTPS_PROXY", "http://env.invalid")
	for _, c := range []struct {
		block args
		want  string
	}{
		{args{}, "env.invalid"}, {args{"https_proxy": "http://block.invalid"}, "block.invalid"},
		{args{"https_proxy": ""}, ""}, {args{"no_proxy": "store.invalid"}, ""},
	} {
		if got := proxyFor(c.block); got != c.want {
			t.Errorf("%v: goes through %q, want %q", c.block, got, c.want)
		}
	}
}

func TestAProfileCanIgnoreTheEnvironmentsEndpoint(t *testing.T) {
	b := newBed(t)
	b.write("config", "[default]\nignore_configured_endpoint_urls = true\n")
	session, err := b.open(args{"endpoints": []args{{"sts": b.URL}}})
	if err != nil {
		t.Fatal(err)
	}
	if base := awsconn.S3(session, "bucket").Options().BaseEndpoint; base != nil {
		t.Errorf("S3 is at %s", *base)
	}
}
