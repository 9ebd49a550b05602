//go:build compare

package adopt_test

import (
	"fmt"
	"testing"

	"terraform.local/asplanned/internal/testbed/tools"
)

func TestCompareAdoptingAndLeavingTodaysAWSProvider(t *testing.T) {
	awsRoundTrip(t, tools.AWSProvider, fmt.Sprintf(scheduledAction, "var.name")+`
resource "aws_s3_bucket_lifecycle_configuration" "x" {
  bucket = var.name
  rule {
    id     = "logs"
    status = "Enabled"
    filter { prefix = "logs/" }
    expiration { days = 30 }
  }
}
`)
}
