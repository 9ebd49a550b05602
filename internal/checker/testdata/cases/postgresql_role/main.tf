resource "postgresql_role" "shop" {
  name  = "shop"
  login = true
}
