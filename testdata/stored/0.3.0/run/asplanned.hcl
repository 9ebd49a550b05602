route "time_*" {}

mend "vault_pki_secret_backend_role" "max_ttl" {
  where = { name = "web" }
  skip  = { from = "86400", to = "24h" }
}

mend "vault_generic_*" "data_json" {
  server_adds = ["token_*"]
}

mend "vault_mount" "accessor" {
  plan_unknown = true
  when_changed = ["path"]
}
