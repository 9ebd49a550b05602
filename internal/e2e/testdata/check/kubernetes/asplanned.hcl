resource "kubernetes_manifest" {
  # No controller runs in the test cluster, so a wait or a finalizer would never end.
  fixed = { timeouts = [{ create = "2s", update = "2s", delete = "2s" }] }
}

accept "kubernetes_manifest" "history" {
  containing = "Change cannot be made in place"
  reason     = "A change that the server refuses in place is never a reason to delete. The error names -replace."
}

accept "kubernetes_manifest" "history" {
  path   = "object"
  reason = "What a webhook once injected stays on the server, and object shows it. Fields that the manifest does not set are not ours to remove."
}

accept "kubernetes_manifest" "final-plan" {
  path       = "manifest"
  containing = "from update to replace"
  reason     = "A manifest, metadata or apiVersion that is unknown as a whole is planned as an update, with a warning, since a replacement would delete an object that may not have changed its name. If it names another object, the apply stops before it writes."
}
