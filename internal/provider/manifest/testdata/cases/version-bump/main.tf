# Steps: install the Certificate definitions. Apply, then apply with step=2.
# Official: deletes and recreates the object.
# Right: an update; the uid stays.

variable "step" {
  type    = number
  default = 1
}

resource "kubernetes_manifest" "x" {
  manifest = {
    apiVersion = "certs.example.test/v${var.step}"
    kind       = "Certificate"
    metadata   = { name = "x", namespace = "default" }
    spec       = { commonName = "a" }
  }
}
