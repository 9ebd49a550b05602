# Rotates 30 days after it was created, and 30 days after each rotation.
resource "time_rotating" "token" {
  provider      = asplanned
  rotation_days = 30
}

# Rotates on the first of January, April, July and October.
resource "time_rotating" "quarterly" {
  provider        = asplanned
  rfc3339         = "2024-01-01T00:00:00Z"
  rotation_months = 3
}

# Stands for a key or a password: id changes with each rotation.
resource "terraform_data" "key" {
  triggers_replace = time_rotating.quarterly.id
}
