# No type here makes Vault contact anything, and each mount and auth backend has a fixed type.

prerequisite "vault_mount" "pki" {
  path = "pki"
  type = "pki"
}

prerequisite "vault_mount" "transit" {
  path = "transit"
  type = "transit"
}

prerequisite "vault_auth_backend" "approle" {
  type = "approle"
}

resource "vault_mount" {
  fixed = { type = "kv" }
}

resource "vault_auth_backend" {
  fixed = { type = "userpass" }
}
