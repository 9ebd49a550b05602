# This file is maintained automatically by "terraform init".
# Manual edits may be lost in future updates.

provider "terraform.local/asplanned/asplanned" {
  version = "0.1.0"
  hashes = [
    "h1:bdkaMwUfvsf7k0lgNSWhGONrv6E4vILsV2U1sQoVr0Y=",
  ]
}
