resource "consul_key_prefix" "app" {
  path_prefix = "app/config/"
  subkeys     = { colour = "teal" }
}
