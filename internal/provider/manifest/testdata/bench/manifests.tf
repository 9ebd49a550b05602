# Of every ten manifests, four are ConfigMaps, three Deployments and three custom
# resources. The server rewrites none of them, so every provider can apply them.
variable "namespace" { type = string }
variable "total" { type = number }

locals {
  # range() stops at 1,024.
  tens = range(var.total / 10)

  manifests = merge(
    { for pair in setproduct(local.tens, range(4)) : "config-${join("-", pair)}" => {
      apiVersion = "v1"
      kind       = "ConfigMap"
      metadata   = { name = "config-${join("-", pair)}", namespace = var.namespace, labels = { app = "shop" } }
      data       = { level = "info", port = "8080", "app.conf" = "workers = 4\ncache = on\n" }
    } },
    { for pair in setproduct(local.tens, range(3)) : "web-${join("-", pair)}" => {
      apiVersion = "apps/v1"
      kind       = "Deployment"
      metadata   = { name = "web-${join("-", pair)}", namespace = var.namespace, labels = { app = "shop" } }
      spec = {
        replicas = 2
        selector = { matchLabels = { app = "web-${join("-", pair)}" } }
        template = {
          metadata = { labels = { app = "web-${join("-", pair)}" } }
          spec = {
            containers = [{
              name           = "web"
              image          = "web:1"
              ports          = [{ containerPort = 80 }]
              env            = [{ name = "LEVEL", value = "info" }]
              readinessProbe = { httpGet = { port = 80 } }
              resources      = { limits = { cpu = "500m", memory = "1Gi" } }
            }]
          }
        }
      }
    } },
    { for pair in setproduct(local.tens, range(3)) : "cert-${join("-", pair)}" => {
      apiVersion = "certs.example.test/v1"
      kind       = "Certificate"
      metadata   = { name = "cert-${join("-", pair)}", namespace = var.namespace }
      spec = {
        secretName = "tls-${join("-", pair)}"
        duration   = "24h0m0s"
        dnsNames   = ["shop.example.test"]
        issuerRef  = { name = "ca", kind = "Issuer" }
      }
    } },
  )
}
