# This file is maintained automatically by "terraform init".
# Manual edits may be lost in future updates.

provider "terraform.local/asplanned/asplanned" {
  version = "0.2.0"
  hashes = [
    "h1:6U2pnXYq+8ru1I9jjRHkX/oKsvnp7iRCWc0H9vT8PF8=",
  ]
}
