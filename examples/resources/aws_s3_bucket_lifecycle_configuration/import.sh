# BUCKET or BUCKET,OWNER, with @REGION for a region other than the provider's
terraform import aws_s3_bucket_lifecycle_configuration.archive example-archive
