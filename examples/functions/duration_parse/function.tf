output "minutes" {
  # 90
  value = provider::asplanned::duration_parse("1h30m").minutes
}
