package oracle

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// A difference is a case in which awsconn departs from the official provider on
// purpose. docs/aws.md lists each. None leads to another principal or region than
// the official provider reaches.
type difference struct {
	name string
	// rewrite changes a connection into one that tells the official side to do what we
	// do. It reports whether the difference applies.
	rewrite func(c *connection, ours, official outcome) bool
	// ignore clears what may still differ in a request.
	ignore func(*request)
}

var differences = []difference{
	{name: "a web identity is completed from the environment", rewrite: completeWebIdentity},
	{name: "the instance's region is the last resort for any credentials", rewrite: useInstanceRegion},
	{name: "FIPS and dual stack do not apply to a named endpoint", rewrite: dropEndpointVariants, ignore: ignoreVariant},
	{name: "sts_region and AWS_ENDPOINT_URL also apply to a profile's credentials", rewrite: fetchesProfileCredentials, ignore: ignoreCredentialHost},
}

// explain applies the differences in turn until both sides agree, and names those that
// it applied. It changes c.
func (m machine) explain(c connection, ours, official outcome) (names []string, explained bool) {
	var ignored []func(*request)
	// A second pass is for a refusal that an earlier refusal hid.
	for _, d := range slices.Concat(differences, differences) {
		if slices.Contains(names, d.name) || !d.rewrite(&c, ours, official) {
			continue
		}
		names = append(names, d.name)
		if d.ignore != nil {
			ignored = append(ignored, d.ignore)
		}
		official = m.connect(c, officialClients)
		if ours.without(ignored).agrees(official.without(ignored)) {
			return names, true
		}
	}
	return names, false
}

func (o outcome) without(ignored []func(*request)) outcome {
	o.requests = slices.Clone(o.requests)
	for i := range o.requests {
		for _, ignore := range ignored {
			ignore(&o.requests[i])
		}
	}
	return o
}

func completeWebIdentity(c *connection, _, _ outcome) bool {
	if !c.Block.hasWebIdentity() {
		return false
	}
	r := &c.Block.WebIdentity[0]
	if c.Block.AccessKey != "" {
		// Both sides use the keys, but the official one first refuses an incomplete block.
		incomplete := !r.hasToken()
		c.Block.WebIdentity = nil
		return incomplete
	}
	before := *r
	if arn := c.Variables["AWS_ROLE_ARN"]; aws.ToString(r.ARN) == "" && arn != "" {
		r.ARN = &arn
	}
	if r.SessionName == "" {
		r.SessionName = c.Variables["AWS_ROLE_SESSION_NAME"]
	}
	if file := c.Variables["AWS_WEB_IDENTITY_TOKEN_FILE"]; !r.hasToken() && file != "" && c.Variables["TF_AWS_WEB_IDENTITY_TOKEN"] != "" {
		r.TokenFile = &file
	}
	return *r != before
}

func useInstanceRegion(c *connection, ours, official outcome) bool {
	if ours.err != nil || official.err == nil {
		return false
	}
	region := ours.requests[len(ours.requests)-1].Region
	if !slices.Contains(instanceRegions[:], region) || c.Block.Region == region {
		return false
	}
	c.Block.Region = region
	return true
}

// dropEndpointVariants applies where the SDK refuses a variant beside an endpoint. Its
// error has no type.
func dropEndpointVariants(c *connection, _, official outcome) bool {
	if official.err == nil || !strings.Contains(official.err.Error(), "custom endpoint") {
		return false
	}
	c.Block.FIPS, c.Block.DualStack = false, false
	c.Variables["AWS_USE_FIPS_ENDPOINT"], c.Variables["AWS_USE_DUALSTACK_ENDPOINT"] = "false", "false"
	return true
}

// ignoreVariant leaves named endpoints to be compared.
func ignoreVariant(r *request) {
	if !strings.Contains(r.Endpoint, ".invalid/") {
		r.Endpoint = "AWS"
	}
}

// isProfileCredential is false for the block's roles, which must be assumed at the same STS.
func isProfileCredential(r request) bool {
	return r.fetchesCredentials() && !strings.Contains(r.Parameters, "chain-") && !strings.Contains(r.Parameters, "block-web")
}

func fetchesProfileCredentials(c *connection, ours, _ outcome) bool {
	return (c.Block.STSRegion != "" || c.Variables["AWS_ENDPOINT_URL"] != "") && slices.ContainsFunc(ours.requests, isProfileCredential)
}

func ignoreCredentialHost(r *request) {
	if isProfileCredential(*r) {
		r.Endpoint, r.Region = "", ""
	}
}
