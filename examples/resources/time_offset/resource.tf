resource "time_offset" "expiry" {
  provider     = asplanned
  offset_days  = 7
  offset_hours = -1
}

output "expires_at" {
  value = time_offset.expiry.rfc3339
}
