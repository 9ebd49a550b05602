output "weekday" {
  # "Thursday"
  value = provider::asplanned::rfc3339_parse("2030-01-31T09:00:00Z").weekday_name
}
