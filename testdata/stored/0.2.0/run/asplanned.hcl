route "time_*" {}

mend "vault_pki_secret_backend_role" "max_ttl" {
  equivalent = "duration"
}
