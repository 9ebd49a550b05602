version = 1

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
