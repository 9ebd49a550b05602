accept "aws_autoscaling_schedule" "history" {
  path   = "min_size"
  reason = "An omitted size keeps its prior value, so that an adopted schedule behaves as before. -1 removes it."
}

accept "aws_autoscaling_schedule" "history" {
  path   = "max_size"
  reason = "As for min_size."
}

accept "aws_autoscaling_schedule" "history" {
  path   = "desired_capacity"
  reason = "As for min_size."
}
