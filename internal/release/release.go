// Package release names this build: its address, its version and its licence notices.
package release

// The provider's source address. The host is a local name on purpose: the
// provider is on no registry, so `init` must never be able to fetch a
// stranger's package under this name.
const (
	Host      = "terraform.local"
	Namespace = "asplanned"
	Name      = "asplanned"
	Address   = Host + "/" + Namespace + "/" + Name
)

// Version is always a plain X.Y.Z, also in a build from source, because
// Terraform never selects a pre-release by itself.
const Version = "0.3.0"
