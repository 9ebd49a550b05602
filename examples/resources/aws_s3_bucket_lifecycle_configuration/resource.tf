resource "aws_s3_bucket_lifecycle_configuration" "archive" {
  provider = asplanned.aws
  bucket   = "example-archive"

  rule {
    id     = "logs"
    status = "Enabled"
    filter {
      and {
        prefix = "logs/"
        tags   = { keep = "a-year" }
      }
    }
    transition {
      days          = 30
      storage_class = "GLACIER"
    }
    expiration { days = 365 }
  }

  rule {
    id     = "tidy"
    status = "Enabled"
    abort_incomplete_multipart_upload { days_after_initiation = 7 }
    noncurrent_version_expiration {
      noncurrent_days           = 90
      newer_noncurrent_versions = 3
    }
  }
}
