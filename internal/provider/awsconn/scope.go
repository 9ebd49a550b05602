package awsconn

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// A Service is an API that our resources call.
type Service string

// The services.
const (
	S3Service          Service = "s3"
	AutoScalingService Service = "autoscaling"
)

// Scope returns a text that two sessions share only if a name in a service means the
// same object to both. If the account is not known, the access key stands for it, since
// one endpoint can serve many tenants.
func (s Session) Scope(ctx context.Context, service Service) (string, error) {
	owner := s.Account
	if owner == "" {
		credentials, err := s.config.Credentials.Retrieve(ctx)
		if err != nil {
			return "", err
		}
		owner = credentials.AccessKeyID
	}
	// A client has its endpoint from the block, the environment or a profile.
	var endpoint *string
	switch service {
	case S3Service:
		endpoint = S3(s, "").Options().BaseEndpoint
	case AutoScalingService:
		endpoint = AutoScaling(s).Options().BaseEndpoint
	}
	return fmt.Sprintf("%q", []string{string(service), aws.ToString(endpoint), owner, s.Region}), nil
}
