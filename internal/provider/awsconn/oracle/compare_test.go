//go:build compare

package oracle

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestCompareAWSConnectionsWithTheOfficialLibrary(t *testing.T) {
	applied := compareConnections(t, 2000)
	for _, d := range differences {
		if applied[d.name] == 0 {
			t.Errorf("no connection showed the difference %q: remove it here and from docs/aws.md", d.name)
		}
	}
}

// These cases depend on the code that hashicorp/aws has around the library.
func TestCompareAWSSignInWithTheOfficialProvider(t *testing.T) {
	m := newMachine(t)
	module := clitest.NewModule(t)
	module.MirrorOfficial(tools.AWSProvider)
	module.Write("main.tf", `data "aws_partition" "this" {}`)
	module.Run("init")
	environment := append(slices.Clone(module.Env),
		"HOME="+m.home, "HTTP_PROXY="+m.proxyURL, "HTTPS_PROXY="+m.proxyURL, "AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=")

	webRole := role{ARN: new(roleARN("block-web")), TokenFile: new("~/tokens/block")}
	for name, c := range map[string]connection{
		"keys beside a web identity":       {Block: block{AccessKey: "block-key", SecretKey: "s", WebIdentity: []role{webRole}}},
		"a web identity and a role":        {Block: block{Profile: "work", WebIdentity: []role{webRole}, Roles: []role{{ARN: new(roleARN("next"))}}}},
		"a web identity of empty strings":  {Block: block{Profile: "work", WebIdentity: []role{{ARN: new(""), TokenFile: new("")}}}},
		"a web identity with an empty ARN": {Block: block{Profile: "work", WebIdentity: []role{{ARN: new(""), Token: "token"}}}},
		"a role with an empty ARN":         {Block: block{Profile: "work", Roles: []role{{ARN: new(""), SessionName: "unused"}}}},
		"another user's home":              {Block: block{CredentialsFiles: []string{"~bob/credentials"}, AccessKey: "block-key", SecretKey: "s"}},
		"ignored endpoint variables": {Block: block{Profile: "work"}, Variables: map[string]string{
			"AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "true", "AWS_ENDPOINT_URL_STS": endpointURL("new"), "TF_AWS_STS_ENDPOINT": endpointURL("old"),
		}},
	} {
		c.Block.Region, c.Block.Insecure = "eu-west-1", true
		c.Files = map[string]string{".aws/credentials": "[work]\n" + keys("work-key")}
		config, err := json.Marshal(map[string]map[string]block{"provider": {"aws": c.Block}})
		m.must(err)
		module.Write("provider.tf.json", string(config))
		module.Env = slices.Clone(environment)
		for name, value := range m.variables(c) {
			module.Env = append(module.Env, name+"="+value)
		}
		m.setUp(c)
		_, err = module.Workspace.Run(t.Context(), "plan")
		released := outcome{requests: m.takeRequests(), err: err}

		for side, clients := range map[string]signIn{"the library": officialClients, "awsconn": ourClients} {
			got := m.connect(c, clients)
			got.requests = slices.DeleteFunc(got.requests, func(r request) bool {
				return !r.fetchesCredentials() && r.Operation != awsmodel.GetCallerIdentity
			})
			if !got.agrees(released) {
				t.Errorf("%s: the provider's error: %v\nthe error of %s: %v\n(-provider +%[3]s)\n%[5]s",
					name, released.err, side, got.err, cmp.Diff(released.requests, got.requests))
			}
		}
	}
}
