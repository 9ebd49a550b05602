# Its output is unknown in the plan of each new step.
resource "terraform_data" "u" { input = "v${var.step}" }

resource "mock_null_zero" "x" {
  prefix = ""
  tags   = {}
}

resource "mock_reordered" "x" {
  groups = ["c", "a", "b", "a"]
  member { name = "b" }
  member { name = "a" }
}

resource "mock_respelt" "x" {
  tags     = { Private = "Web", other = "db" }
  hosts    = ["B", "a", "C"]
  manifest = { spec = { name = "Web", replicas = 1 } }
  one      = { name = "One" }
  many     = [{ name = "B" }, { name = "A" }]
  unique   = [{ name = "B", weight = 1 }, { name = "a" }, { name = "C" }]
  named    = { Private = { name = "Named" } }
  rule {
    name = "Rule"
    filter { name = "Filter" }
  }
  member { name = "Y" }
  member { name = "X" }
}

resource "mock_legacy_respelt" "x" {
  ttl  = "${var.step}h"
  host = "Example.test"
}

resource "mock_respelt_plan" "x" {
  name = "Web"
  size = var.step
}

resource "mock_flipping_default" "x" { input = terraform_data.u.output }
resource "mock_computed_changed" "x" { input = "v${var.step}" }
resource "mock_legacy_changed" "x" { input = "v${var.step}" }
resource "mock_unknown_misread" "x" { input = terraform_data.u.output }

resource "mock_unknown_defaulted" "x" {
  steps = terraform_data.u.output
  size  = var.step
}

resource "mock_left_unknown" "x" {
  input = "v${var.step}"
  slot { name = "a" }
  slot { name = "b" }
}

resource "mock_unknown_every_plan" "x" { input = "v${var.step}" }
