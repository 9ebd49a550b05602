//go:build compare

package run

import (
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/moto"
	"terraform.local/asplanned/internal/testbed/tools"
)

// AWS is moto, which drops the size filter. The provider's refresh of these rules takes many seconds.
func TestCompareVerifyWaitsForASlowRefresh(t *testing.T) {
	clitest.SkipIfShort(t)
	m := newReportedModule(t, `provider "aws" {`+moto.New(t).Arguments()+`}
		resource "aws_s3_bucket" "this" { bucket = "slow-refresh" }
		resource "aws_s3_bucket_lifecycle_configuration" "this" {
			bucket = aws_s3_bucket.this.id
			rule {
				id     = "big"
				status = "Enabled"
				expiration { days = 93 }
				filter {
					and {
						prefix                   = "logs/"
						object_size_greater_than = 131072
					}
				}
			}
		}`, tools.OldAWSProvider)
	expect(t, m.verify("apply", "-auto-approve"), 2, isNotEmpty, "aws_s3_bucket_lifecycle_configuration.this", "object_size_greater_than")
}
