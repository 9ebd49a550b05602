output "timestamp" {
  # "2030-01-01T00:00:00Z"
  value = provider::asplanned::unix_timestamp_parse(1893456000).rfc3339
}
