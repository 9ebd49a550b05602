resource "time_static" "start" {
  provider = asplanned
}

# Each key lasts 30 days. The windows of b are 15 days ahead of those of a.
resource "time_rotating" "key" {
  provider      = asplanned
  for_each      = { a = "0h", b = "-360h" }
  rfc3339       = timeadd(time_static.start.rfc3339, each.value)
  rotation_days = 30
}

# Stands for the two keys.
resource "terraform_data" "key" {
  for_each         = time_rotating.key
  triggers_replace = each.value.id
}

# The key to hand out: the one that will last longer.
output "current_key" {
  value = timecmp(time_rotating.key["a"].id, time_rotating.key["b"].id) > 0 ? "a" : "b"
}
