package awsconn

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Code returns the API's code for an error, or "" if the API did not answer.
func Code(err error) string {
	if apiError, ok := errors.AsType[smithy.APIError](err); ok {
		return apiError.ErrorCode()
	}
	return ""
}

// Explain words an error for a diagnostic: its cause and the fix where they can
// be told, then the error itself.
func Explain(err error) string {
	if cause := causeOf(err); cause != "" {
		return cause + "\n\n" + err.Error()
	}
	return err.Error()
}

func causeOf(err error) string {
	switch Code(err) {
	case "AccessDenied", "AccessDeniedException", "AllAccessDisabled":
		return "Access was denied. Check that the credentials are those of the right account, and that its policies allow the operation below."
	case "ExpiredToken", "ExpiredTokenException", "TokenRefreshRequired":
		return "The credentials have expired. Renew them and run again."
	case "InvalidAccessKeyId", "InvalidClientTokenId", "InvalidToken", "SignatureDoesNotMatch", "UnrecognizedClientException":
		return "The credentials were not accepted. Check the keys, and that they belong to this endpoint and region."
	case "PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException":
		if region := BucketRegion(err); region != "" {
			return fmt.Sprintf("The bucket is in another region. Set region = %q.", region)
		}
		return "The bucket is in another region. Set region to the bucket's."
	}
	if _, ok := errors.AsType[*ssocreds.InvalidTokenError](err); ok {
		return "The SSO session has expired. Run `aws sso login`."
	}
	switch {
	case errors.Is(err, context.Canceled):
		return "The run was interrupted."
	case isUntrusted(err):
		return "The endpoint's certificate is not trusted. Name its authority in custom_ca_bundle."
	case isMissingFIPSHost(err):
		return "This service has no FIPS endpoint in this region, and the ordinary one is never used in its place. " +
			"To use that one, name it in the endpoints block, or turn use_fips_endpoint off."
	case isUnreachable(err):
		return "The endpoint could not be reached. Check region, endpoints, the proxy and the network."
	case errors.Is(err, context.DeadlineExceeded):
		return "The time allowed ran out."
	}
	return ""
}

// BucketRegion returns where S3 said that a bucket is when it refused a request,
// or "".
func BucketRegion(err error) string {
	if failed, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failed.Response != nil && failed.Response.Response != nil {
		return failed.Response.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}

func isUnreachable(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && (failed.Op == "dial" || failed.Op == "proxyconnect")
}

func isMissingFIPSHost(err error) bool {
	lookup, ok := errors.AsType[*net.DNSError](err)
	return ok && lookup.IsNotFound && strings.Contains(lookup.Name, "-fips.")
}

func isUntrusted(err error) bool {
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	return unverified || errors.Is(err, http.ErrSchemeMismatch)
}
