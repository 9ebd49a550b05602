# It works as it stands: the webhook finds nothing to rewrite.
resource "kubernetes_manifest" "x" {
  manifest = {
    apiVersion = "certs.example.test/v1"
    kind       = "Certificate"
    metadata   = { name = "x", namespace = "default", labels = { hook = "roundtrip" } }
    spec = {
      secretName  = "injector-tls"
      duration    = "24h0m0s"
      renewBefore = "1h0m0s"
      dnsNames    = ["injector.example.test"]
      issuerRef   = { name = "ca", kind = "Issuer" }
    }
  }
}
