package awsconn

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/mitchellh/go-homedir"
)

// withEnvironment adds the variables that the official provider reads and the
// SDK does not.
func (s settings) withEnvironment() settings {
	s.endpoints.s3 = cmp.Or(s.endpoints.s3, endpointVariable("S3"))
	s.endpoints.sts = cmp.Or(s.endpoints.sts, endpointVariable("STS"))
	s.s3USEast1 = cmp.Or(s.s3USEast1, strings.ToLower(os.Getenv("AWS_S3_US_EAST_1_REGIONAL_ENDPOINT")))
	s.metadataEndpoint = cmp.Or(s.metadataEndpoint, os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT"), os.Getenv("AWS_METADATA_URL"))
	s.userAgent = append(strings.Fields(os.Getenv("TF_APPEND_USER_AGENT")), s.userAgent...)
	if s.webIdentity != nil {
		r := *s.webIdentity
		r.arn = cmp.Or(r.arn, os.Getenv("AWS_ROLE_ARN"))
		r.sessionName = cmp.Or(r.sessionName, os.Getenv("AWS_ROLE_SESSION_NAME"))
		r.tokenFile = cmp.Or(r.tokenFile, os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"))
		if r.tokenFile == "" {
			r.token = cmp.Or(r.token, os.Getenv("TF_AWS_WEB_IDENTITY_TOKEN"))
		}
		s.webIdentity = &r
	}
	return s
}

// endpointVariable reads a service's variable and its two older names. The official
// provider treats these as arguments, so ignore_configured_endpoint_urls does not apply.
func endpointVariable(service string) string {
	return cmp.Or(os.Getenv("AWS_ENDPOINT_URL_"+service), os.Getenv("TF_AWS_"+service+"_ENDPOINT"), os.Getenv("AWS_"+service+"_ENDPOINT"))
}

// expandPath resolves environment variables and a leading ~, with the library that
// the official provider uses. ~user is an error: as a relative path it would name
// no file, and the SDK passes over a missing file to the next credentials.
func expandPath(argument, file string) (string, error) {
	expanded, err := homedir.Expand(os.ExpandEnv(file))
	if err != nil {
		return "", fmt.Errorf("%s has %q, whose ~ cannot be resolved (%w): write the full path", argument, file, err)
	}
	return expanded, nil
}

func expandPaths(argument string, files []string) ([]string, error) {
	var all []string
	for _, file := range files {
		expanded, err := expandPath(argument, file)
		if err != nil {
			return nil, err
		}
		all = append(all, expanded)
	}
	return all, nil
}
