resource "terraform_data" "role" {}

resource "time_sleep" "propagation" {
  provider        = asplanned
  create_duration = "1s"
  depends_on      = [terraform_data.role]
}

# Created a second after the role.
resource "terraform_data" "job" {
  depends_on = [time_sleep.propagation]
}
