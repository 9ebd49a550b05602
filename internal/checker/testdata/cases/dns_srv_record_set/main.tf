resource "dns_srv_record_set" "sip" {
  zone = "example.test."
  name = "_sip._tcp"
  ttl  = 300
  srv {
    priority = 10
    weight   = 60
    port     = 5060
    target   = "ns.example.test."
  }
}
