package oracle

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
)

// A generator draws a connection. Each place that can give a key, a region or an
// endpoint gives a different one, so a request shows which place was followed.
type generator struct {
	machine
	random *rand.Rand
}

func (m machine) generate(seed uint64) connection {
	g := generator{m, rand.New(rand.NewPCG(seed, 0))}
	return connection{Block: g.block(), Variables: g.environment(), Files: g.files()}
}

func (g generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func (g generator) pick(values ...string) string { return values[g.random.IntN(len(values))] }

// maybe returns one of the values in so many cases of a hundred, and else "".
func (g generator) maybe(percent int, values ...string) string {
	if !g.chance(percent) {
		return ""
	}
	return g.pick(values...)
}

// path spells a file of the home in one of the ways that an argument takes.
func (g generator) path(name string) string {
	if g.chance(3) {
		return "~bob/" + name
	}
	return g.pick(g.home, "~", "$HOME", "${HOME}") + "/" + name
}

func endpointURL(name string) string { return "http://" + name + ".invalid" }

func (g generator) block() block {
	b := block{
		Region:           g.maybe(55, "us-east-1", "eu-west-1", "us-gov-west-1"),
		STSRegion:        g.maybe(12, "us-west-2"),
		Profile:          g.maybe(30, "work", "work", "work", "work", "work", "default", "missing"),
		PathStyle:        g.chance(20),
		S3USEast1:        g.maybe(15, "legacy", "regional"),
		FIPS:             g.chance(6),
		DualStack:        g.chance(6),
		MetadataEndpoint: g.maybe(15, g.metadataURLs[1]),
		SkipMetadata:     g.maybe(20, "true", "false"),
		Insecure:         true,
	}
	if g.chance(22) {
		b.AccessKey, b.SecretKey, b.Token = "block-key", g.maybe(95, "s"), g.maybe(30, "t")
	}
	if g.chance(15) {
		b.SkipValidation, b.SkipAccount = true, true
	}
	if g.chance(20) {
		b.ConfigFiles = []string{g.path("variable/config"), g.path("block/config")}[g.random.IntN(2):]
	}
	if g.chance(20) {
		b.CredentialsFiles = []string{g.path("variable/credentials"), g.path("block/credentials")}[g.random.IntN(2):]
	}
	for i := 0; i < 3 && g.chance(30); i++ {
		r := g.role(fmt.Sprint("chain-", i))
		r.ExternalID = g.maybe(20, "external")
		b.Roles = append(b.Roles, r)
	}
	if g.chance(25) {
		b.WebIdentity = []role{g.webIdentity()}
	}
	if g.chance(30) {
		b.Endpoints = []endpoints{{
			AutoScaling: g.maybe(50, endpointURL("block-autoscaling")), S3: g.maybe(50, endpointURL("block-s3")),
			SSO: g.maybe(50, endpointURL("block-sso")), STS: g.maybe(50, endpointURL("block-sts")),
		}}
	}
	return b
}

func (g generator) role(name string) role {
	r := role{SessionName: g.maybe(30, "block-session"), Duration: g.maybe(20, "30m")}
	switch {
	case g.chance(88):
		r.ARN = new(roleARN(name))
	case g.chance(50):
		r.ARN = new("")
	}
	return r
}

func (g generator) webIdentity() role {
	switch {
	case g.chance(15):
		return role{}
	case g.chance(10):
		return role{ARN: new(""), TokenFile: new("")}
	}
	r := g.role("block-web")
	switch {
	case g.chance(35):
		r.Token = "literal-token"
	case g.chance(50):
		r.TokenFile = new(g.path("tokens/block"))
	case g.chance(30):
		r.TokenFile = new("")
	}
	return r
}

func (g generator) environment() map[string]string {
	variables := map[string]string{}
	set := func(percent int, name string, values ...string) {
		if value := g.maybe(percent, values...); value != "" {
			variables[name] = value
		}
	}
	if g.chance(35) {
		variables["AWS_ACCESS_KEY_ID"] = "variable-key"
		set(95, "AWS_SECRET_ACCESS_KEY", "s")
	}
	if g.chance(25) {
		set(95, "AWS_ROLE_ARN", roleARN("variable-web"))
		set(95, "AWS_WEB_IDENTITY_TOKEN_FILE", filepath.Join(g.home, "tokens/variable"))
		set(30, "AWS_ROLE_SESSION_NAME", "variable-session")
	}
	set(15, "TF_AWS_WEB_IDENTITY_TOKEN", "token-in-variable")
	set(20, "AWS_PROFILE", "other", "other", "work")
	set(5, "AWS_DEFAULT_PROFILE", "base")
	set(40, "AWS_REGION", "us-east-1", "us-east-2")
	set(20, "AWS_DEFAULT_REGION", "eu-north-1")
	set(15, "AWS_CONFIG_FILE", filepath.Join(g.home, "variable/config"))
	set(15, "AWS_SHARED_CREDENTIALS_FILE", filepath.Join(g.home, "variable/credentials"))
	set(15, "AWS_CONTAINER_CREDENTIALS_FULL_URI", g.containerURL)
	set(25, "AWS_EC2_METADATA_DISABLED", "true")
	set(15, "AWS_EC2_METADATA_SERVICE_ENDPOINT", g.metadataURLs[2])
	set(5, "AWS_METADATA_URL", g.metadataURLs[1])
	set(4, "AWS_USE_FIPS_ENDPOINT", "true", "false")
	set(4, "AWS_USE_DUALSTACK_ENDPOINT", "true", "false")
	set(10, "AWS_S3_US_EAST_1_REGIONAL_ENDPOINT", "legacy", "LEGACY", "regional")
	set(8, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "true")
	for _, name := range []string{
		"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL_SSO", "AWS_ENDPOINT_URL_AUTO_SCALING",
		"TF_AWS_S3_ENDPOINT", "TF_AWS_STS_ENDPOINT", "AWS_S3_ENDPOINT", "AWS_STS_ENDPOINT",
	} {
		set(7, name, endpointURL(strings.ToLower(strings.ReplaceAll(name, "_", "-"))))
	}
	return variables
}

func (g generator) files() map[string]string {
	files := map[string]string{}
	for _, dir := range []string{".aws", "variable", "block"} {
		place := strings.TrimPrefix(dir, ".")
		config := "[sso-session company]\nsso_start_url = " + ssoStartURL + "\nsso_region = eu-central-1\n" +
			"[services local]\ns3 =\n  endpoint_url = " + endpointURL(place+"-services-s3") +
			"\nsts =\n  endpoint_url = " + endpointURL(place+"-services-sts") + "\n" +
			"[profile base]\n" + keys(place+"-base")
		var credentials string
		for _, profile := range []string{"default", "work", "other"} {
			if g.chance(90) {
				config += "[" + strings.Replace("profile "+profile, "profile default", "default", 1) + "]\n" + g.profile(place+"-"+profile)
			}
			if g.chance(25) {
				credentials += "[" + profile + "]\n" + keys(place+"-credentials-"+profile)
			}
		}
		lineEnd := g.pick("\n", "\n", "\r\n")
		files[dir+"/config"] = strings.ReplaceAll(config, "\n", lineEnd)
		files[dir+"/credentials"] = strings.ReplaceAll(credentials, "\n", lineEnd)
	}
	return files
}

func keys(name string) string { return "aws_access_key_id = " + name + "\naws_secret_access_key = s\n" }

func (g generator) profile(name string) string {
	assume := "role_arn = " + roleARN(name) + "\n"
	sso := "sso_account_id = 123456789012\nsso_role_name = " + name + "\n"
	credentials := g.maybe(80,
		keys(name),
		keys(name),
		assume+"source_profile = base\n",
		assume+"credential_source = "+g.pick("Environment", "Ec2InstanceMetadata", "EcsContainer")+"\n",
		assume+"web_identity_token_file = "+filepath.Join(g.home, "tokens/profile")+"\n",
		sso+"sso_start_url = "+ssoStartURL+"\nsso_region = eu-west-2\n",
		sso+"sso_session = company\n",
		"credential_process = cat "+filepath.Join(g.home, "process.json")+"\n",
	)
	return credentials +
		g.maybe(60, "region = ca-central-1\n", "region = us-west-1\n") +
		g.maybe(6, "endpoint_url = "+endpointURL(name)+"\n") +
		g.maybe(6, "services = local\n") +
		g.maybe(5, "ignore_configured_endpoint_urls = true\n") +
		g.maybe(3, "use_fips_endpoint = true\n", "use_dualstack_endpoint = true\n")
}
