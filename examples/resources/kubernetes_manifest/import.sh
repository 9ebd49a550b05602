terraform import kubernetes_manifest.web "apiVersion=apps/v1,kind=Deployment,namespace=default,name=web"
