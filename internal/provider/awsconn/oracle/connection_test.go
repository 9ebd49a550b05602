package oracle

import (
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A connection is all that a user may set to reach AWS.
type connection struct {
	Block     block
	Variables map[string]string
	// Files are relative to the home.
	Files map[string]string
}

// A block is a provider's configuration. As JSON, both providers can read it.
type block struct {
	Region           string      `json:"region,omitempty"`
	STSRegion        string      `json:"sts_region,omitempty"`
	Profile          string      `json:"profile,omitempty"`
	AccessKey        string      `json:"access_key,omitempty"`
	SecretKey        string      `json:"secret_key,omitempty"`
	Token            string      `json:"token,omitempty"`
	ConfigFiles      []string    `json:"shared_config_files,omitempty"`
	CredentialsFiles []string    `json:"shared_credentials_files,omitempty"`
	Roles            []role      `json:"assume_role,omitempty"`
	WebIdentity      []role      `json:"assume_role_with_web_identity,omitempty"`
	Endpoints        []endpoints `json:"endpoints,omitempty"`
	PathStyle        bool        `json:"s3_use_path_style,omitempty"`
	S3USEast1        string      `json:"s3_us_east_1_regional_endpoint,omitempty"`
	FIPS             bool        `json:"use_fips_endpoint,omitempty"`
	DualStack        bool        `json:"use_dualstack_endpoint,omitempty"`
	MetadataEndpoint string      `json:"ec2_metadata_service_endpoint,omitempty"`
	SkipMetadata     string      `json:"skip_metadata_api_check,omitempty"`
	SkipValidation   bool        `json:"skip_credentials_validation,omitempty"`
	SkipAccount      bool        `json:"skip_requesting_account_id,omitempty"`
	// Insecure is always set, since one certificate serves every host.
	Insecure bool `json:"insecure"`
}

type role struct {
	ARN         *string `json:"role_arn,omitempty"`
	SessionName string  `json:"session_name,omitempty"`
	Duration    string  `json:"duration,omitempty"`
	ExternalID  string  `json:"external_id,omitempty"`
	Token       string  `json:"web_identity_token,omitempty"`
	TokenFile   *string `json:"web_identity_token_file,omitempty"`
}

type endpoints struct {
	AutoScaling string `json:"autoscaling,omitempty"`
	S3          string `json:"s3,omitempty"`
	SSO         string `json:"sso,omitempty"`
	STS         string `json:"sts,omitempty"`
}

func roleARN(name string) string { return "arn:aws:iam::123456789012:role/" + name }

func (c connection) String() string {
	encoded, _ := json.MarshalIndent(c, "", "  ") // strings and booleans always encode
	return string(encoded)
}

// A machine is a home, and the network that its variables lead to.
type machine struct {
	*network
	t    *testing.T
	home string
}

const ssoStartURL = "https://portal.invalid/start"

func newMachine(t *testing.T) machine {
	m := machine{network: startNetwork(t), t: t, home: t.TempDir()}
	t.Setenv("HOME", m.home)
	t.Setenv("HTTP_PROXY", m.proxyURL)
	t.Setenv("HTTPS_PROXY", m.proxyURL)
	t.Setenv("NO_PROXY", "")
	t.Setenv("no_proxy", "")
	for _, name := range []string{"block", "variable", "profile"} {
		m.write("tokens/"+name, "token-of-"+name)
	}
	for _, name := range []string{ssoStartURL, "company"} {
		m.write(fmt.Sprintf(".aws/sso/cache/%x.json", sha1.Sum([]byte(name))), `{"accessToken": "sso-token", "expiresAt": "2100-01-01T00:00:00Z"}`)
	}
	m.write("process.json", `{"Version": 1, "AccessKeyId": "process-key", "SecretAccessKey": "s"}`)
	return m
}

func (m machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m machine) write(name, content string) {
	file := filepath.Join(m.home, name)
	m.must(os.MkdirAll(filepath.Dir(file), 0o700))
	m.must(os.WriteFile(file, []byte(content), 0o600))
}

// sharedFiles are the places at which a connection may have files.
var sharedFiles = []string{".aws/config", ".aws/credentials", "variable/config", "variable/credentials", "block/config", "block/credentials"}

// setUp makes the connection's files and variables the only ones. It runs before
// each side, because the library sets variables of its own.
func (m machine) setUp(c connection) {
	for _, name := range sharedFiles {
		m.write(name, c.Files[name])
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "TF_AWS_") {
			m.must(os.Unsetenv(name))
		}
	}
	for name, value := range m.variables(c) {
		m.must(os.Setenv(name, value))
	}
}

// variables adds what keeps every client from the real metadata service, and
// from the real shared files, whose paths the SDK works out before a test begins.
func (m machine) variables(c connection) map[string]string {
	variables := map[string]string{
		"AWS_EC2_METADATA_SERVICE_ENDPOINT": m.metadataURLs[0],
		"AWS_CONFIG_FILE":                   filepath.Join(m.home, ".aws/config"),
		"AWS_SHARED_CREDENTIALS_FILE":       filepath.Join(m.home, ".aws/credentials"),
	}
	maps.Copy(variables, c.Variables)
	return variables
}
