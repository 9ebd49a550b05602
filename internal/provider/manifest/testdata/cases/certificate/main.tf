# Steps: install the Certificate definitions and a mutating webhook that rewrites durations as Go prints them and
#   drops a false isCA. Apply, plan; set spec.duration to 999h from outside; plan, apply.
# Official: "inconsistent result after apply", and the resource is tainted. With computed_fields
#   it applies, but the later drift is missed.
# Right: applies; the next plan is empty. The drift is shown (an outside write takes ownership, so
#   repairing needs force_conflicts).

resource "kubernetes_manifest" "x" {
  manifest = {
    apiVersion = "certs.example.test/v1"
    kind       = "Certificate"
    metadata   = { name = "x", namespace = "default", labels = { hook = "roundtrip" } }
    spec = {
      secretName  = "injector-tls"
      duration    = "24h"
      renewBefore = "1h"
      isCA        = false
      dnsNames    = ["injector.example.test"]
      issuerRef   = { name = "ca", kind = "Issuer" }
    }
  }
}
