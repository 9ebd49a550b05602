resource "aws_s3_bucket_lifecycle_configuration" "x" {
  bucket = "bucket"

  rule {
    id     = "scratch"
    status = "Enabled"
    expiration {
      days                         = 2
      expired_object_delete_marker = false
    }
    filter {
      and { tags = { scratch = "yes" } }
    }
  }
  rule {
    id     = "everything"
    status = "Enabled"
    expiration { days = 900 }
    filter {}
  }
  rule {
    id     = "logs"
    status = "Enabled"
    expiration { days = 30 }
    filter { prefix = "logs/" }
  }
  rule {
    id     = "media"
    status = "Enabled"
    expiration {
      days                         = 700
      expired_object_delete_marker = false
    }
    filter {
      and {
        prefix                   = "media/"
        object_size_greater_than = 65536
      }
    }
  }
}
