resource "time_offset" {
  import_id = join(",", concat([self.base_rfc3339], [
    for n in [self.offset_years, self.offset_months, self.offset_days, self.offset_hours, self.offset_minutes, self.offset_seconds] :
    n == null ? "" : tostring(n)
  ]))
}

locals {
  units = ["rotation_years", "rotation_months", "rotation_days", "rotation_hours", "rotation_minutes"]
}

resource "time_rotating" {
  import_id = join(",", concat([self.rfc3339], (
    alltrue([for unit in local.units : self[unit] == null])
    ? [self.rotation_rfc3339]
    : [for unit in local.units : self[unit] == null ? "" : tostring(self[unit])]
  )))
}

resource "time_sleep" {
  import_id = join(",", [for d in [self.create_duration, self.destroy_duration] : d == null ? "" : d])
}

accept "time_*" "import" {
  path   = "triggers"
  reason = "The official import IDs carry no triggers, and changed triggers must replace."
}

accept "time_rotating" "converge" {
  containing = "A second apply settles it"
  reason     = "A shorter period, or an earlier deadline, is an update. If the new deadline has passed, the next plan rotates once."
}
