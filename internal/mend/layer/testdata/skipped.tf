resource "terraform_data" "late" { input = var.step }

resource "TYPE" "web" {
  name     = "web"
  path     = "/a/"
  size     = var.step < 3 ? var.step : terraform_data.late.output * 0 + 2
  image    = "one"
  policies = ["read"]
  tags     = { team = var.step < 4 ? "a" : "b" }
  settings = jsonencode({ level = var.step < 4 ? 1 : 2 })
  member {
    name = "a"
    role = "admin"
  }
  member {
    name = "b"
    role = "role/guest"
  }
}

resource "TYPE" "other" {
  name  = "other"
  path  = "/a/"
  image = var.step < 5 ? null : "one"
  action { note = "n" }
}
