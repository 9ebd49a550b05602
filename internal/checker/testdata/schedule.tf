resource "aws_autoscaling_schedule" "x" {
  autoscaling_group_name = "group"
  scheduled_action_name  = "action"
  recurrence             = "0 10 * * SAT"
  min_size               = 0
  max_size               = 0
  desired_capacity       = 0
}
