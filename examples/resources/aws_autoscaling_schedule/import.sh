# GROUP/ACTION, with @REGION for a region other than the provider's
terraform import aws_autoscaling_schedule.mornings workers/mornings
