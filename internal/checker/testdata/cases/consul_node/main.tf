resource "consul_node" "web" {
  name    = "web"
  address = "127.0.0.2"
}
