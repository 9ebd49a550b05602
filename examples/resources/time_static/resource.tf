resource "time_static" "release" {
  provider = asplanned
  triggers = { version = "1.4.0" }
}

output "released_at" {
  value = time_static.release.rfc3339
}
