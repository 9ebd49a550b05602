package awsconn_test

import (
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/cli"
)

func TestKeysOutrankAWebIdentity(t *testing.T) {
	b := newBed(t)
	block := args{"assume_role_with_web_identity": []args{{"role_arn": role("web"), "web_identity_token": "jwt"}}}
	b.expectCall(block, awsmodel.SessionKey("web"), "us-east-1")

	block["access_key"], block["secret_key"] = "block-key", "s"
	b.expectCall(block, "block-key", "us-east-1")
}

func TestAnEmptyWebIdentityIsIgnored(t *testing.T) {
	b := newBed(t)
	block := args{"assume_role_with_web_identity": []args{{}}}
	b.expectCall(block, cli.FakeAccessKey, "us-east-1")

	t.Setenv("AWS_ROLE_ARN", role("web"))
	t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", b.write("token", "jwt"))
	b.expectCall(block, cli.FakeAccessKey, "us-east-1")
	b.expectCall(args{"assume_role_with_web_identity": []args{{"role_arn": "", "web_identity_token_file": ""}}}, awsmodel.SessionKey("web"), "us-east-1")

	t.Setenv("AWS_ACCESS_KEY_ID", "")
	b.expectCall(block, awsmodel.SessionKey("web"), "us-east-1")
}

func TestAWebIdentitysTokenMayStandInAVariable(t *testing.T) {
	b := newBed(t)
	t.Setenv("TF_AWS_WEB_IDENTITY_TOKEN", "from-variable")
	b.write("token", "from-file")
	for i, c := range []struct{ file, want string }{{"", "from-variable"}, {"~/token", "from-file"}} {
		block := args{"assume_role_with_web_identity": []args{{"role_arn": role("web"), "web_identity_token_file": c.file}}}
		b.expectCall(block, awsmodel.SessionKey("web"), "us-east-1")
		if got := b.Requests(awsmodel.AssumeRoleWithWebIdentity)[i].Form.Get("WebIdentityToken"); got != c.want {
			t.Errorf("sent the token %q, want %q", got, c.want)
		}
	}
}

func TestAnotherUsersHomeIsAnErrorAndNotAMissingFile(t *testing.T) {
	b := newBed(t)
	for _, block := range []args{
		{"shared_config_files": []string{"~bob/config"}},
		{"shared_credentials_files": []string{"~bob/credentials"}},
		{"custom_ca_bundle": "~bob/ca.pem"},
		{"assume_role_with_web_identity": []args{{"role_arn": role("web"), "web_identity_token_file": "~bob/token"}}},
	} {
		b.expectError(block, "write the full path")
	}
}

// unknownHosts sends nothing: it fails each request as a name that does not exist would.
type unknownHosts struct{}

func (unknownHosts) Do(r *http.Request) (*http.Response, error) {
	return nil, &net.OpError{Op: "dial", Err: &net.DNSError{Name: r.URL.Hostname(), IsNotFound: true}}
}

func TestAMissingFIPSEndpointIsAnErrorThatNamesTheWayOut(t *testing.T) {
	b := newBed(t)
	os.Unsetenv("AWS_ENDPOINT_URL") // newBed restores it
	for fips, want := range map[bool]string{true: "has no FIPS endpoint in this region", false: "could not be reached"} {
		session, err := b.open(args{"region": "eu-west-1", "use_fips_endpoint": fips, "endpoints": []args{{"sts": b.URL}}})
		if err != nil {
			t.Fatal(err)
		}
		_, err = awsconn.AutoScaling(session).DescribeScheduledActions(t.Context(), &autoscaling.DescribeScheduledActionsInput{},
			func(o *autoscaling.Options) { o.HTTPClient, o.Retryer = unknownHosts{}, aws.NopRetryer{} })
		if err == nil || !strings.Contains(awsconn.Explain(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
