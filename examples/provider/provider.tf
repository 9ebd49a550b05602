terraform {
  required_providers {
    asplanned = { source = "terraform.local/asplanned/asplanned" }
  }
}
