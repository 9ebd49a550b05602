version = 1
reset   = ["sh", "reset.sh"]

variable "password" {
  type        = string
  description = "Of the folder"
  default     = "made-up-password"
  sensitive   = true
}

locals {
  names = ["first", "second"]
}

prerequisite "probe_folder" "home" {
  name       = upper(probe_folder.base.name)
  password   = var.password
  depends_on = [probe_folder.base]
}

prerequisite "probe_folder" "base" {
  name = "base"
}

resource "probe_filed" {
  fixed = { folder = "in/${probe_folder.home.id}" }
  hints = { name = local.names }
}

resource "probe_compound" {
  fixed      = { note = null }
  import_id  = "${self.id}@${self.zone}"
  depends_on = [probe_folder.base]
}

resource "faulty_shifted" {
  hints = { rule.name = local.names }
}

accept "probe_filed" "apply-result" {
  path       = "name"
  containing = "spoilt"
  reason     = "It spoils its name on request."
}

accept "faulty_d*" "crash" {
  reason = "Fixed since."
}

accept "faulty_uppercase" "apply-result" {
  kind   = "changed-case"
  reason = "A mend cures it."
}

# The rest is for `asplanned run`.

route "time_*" {}

route "kubernetes_manifest" {
  object_fields = ["status"]
  strict_drift  = true
  dry_run       = false
}

mend "faulty_uppercase" "name" {
  equivalent = "case"
}

mend "example_cluster" "node_pool.disk_size" {
  equivalent   = "quantity"
  plan_unknown = true
}

mend "example_cluster" "endpoint" {
  fill_unknown   = true
  keep_known     = true
  recompute_when = [zone, "node_pool.disk_size"]
}
