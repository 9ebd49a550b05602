resource "aws_autoscaling_schedule" "mornings" {
  provider               = asplanned.aws
  autoscaling_group_name = "workers"
  scheduled_action_name  = "mornings"
  recurrence             = "30 7 * * MON-FRI"
  time_zone              = "Europe/Paris"
  min_size               = 2
}

resource "aws_autoscaling_schedule" "launch" {
  provider               = asplanned.aws
  autoscaling_group_name = "workers"
  scheduled_action_name  = "launch"
  start_time             = "2040-03-01T08:00:00Z"
  desired_capacity       = 20
}
