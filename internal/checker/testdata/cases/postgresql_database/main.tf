resource "postgresql_database" "shop" {
  name = "shop"
}
