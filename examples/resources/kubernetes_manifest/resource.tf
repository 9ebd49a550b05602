provider "asplanned" {
  alias = "kubernetes"
  kubernetes { config_path = "~/.kube/config" }
}

resource "kubernetes_manifest" "web" {
  provider = asplanned.kubernetes

  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "web", namespace = "default" }
    spec = {
      replicas = 2
      selector = { matchLabels = { app = "web" } }
      template = {
        metadata = { labels = { app = "web" } }
        spec = {
          containers = [{
            name  = "web"
            image = "nginx:1.29"
            # The server stores "500m" and "1Gi". That is no diff.
            resources = { limits = { cpu = "0.5", memory = "1024Mi" } }
          }]
        }
      }
    }
  }

  # An autoscaler may change this.
  computed_fields = ["spec.replicas"]

  wait { rollout = true }
}
