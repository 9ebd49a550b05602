resource "terraform_data" "u" { input = "v${var.step}" }

# A mend could cure the name, but not the size beside it.
resource "mock_thing" "x" {
  name = "Db"
  size = 100
}

resource "mock_not_taken" "x" { enabled = true }
resource "mock_default_not_taken" "x" {}
resource "mock_not_echoed" "x" { input = "fake-password" }
resource "mock_server_adds" "x" {}
resource "mock_usage_refused" "x" { usage = [] }
resource "mock_vanished" "x" {}
resource "mock_id_unknown" "x" {}

resource "mock_set_mismatch" "x" {
  recipient { name = "a" }
  recipient { name = "b" }
}

# These two fail only in an update.
resource "mock_action_changed" "x" { input = terraform_data.u.output }
resource "mock_id_changed" "x" { input = "v${var.step}" }
