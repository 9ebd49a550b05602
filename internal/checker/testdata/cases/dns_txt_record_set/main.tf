resource "dns_txt_record_set" "spf" {
  zone = "example.test."
  name = "spf"
  txt  = ["v=spf1 -all"]
  ttl  = 300
}
