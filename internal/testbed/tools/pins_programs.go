package tools

// The command lines, and a tool that wraps them.
var (
	Terraform       = pin("terraform", "1.15.5", "terraform", "test", "demo", "bench", "compare", "docs")
	OldestTerraform = pin("terraform", "1.5.7", "terraform", "test")
	OpenTofu        = pin("opentofu", "1.11.5", "tofu", "test")
	Terragrunt      = pin("terragrunt", "1.0.6", "terragrunt", "test", "compare")
)

// The servers.
var (
	KubeAPIServer = pin("kubernetes-server", "1.34.3", "kube-apiserver", "test", "demo", "bench", "compare")
	Etcd          = pin("etcd", "3.4.16", "etcd", "test", "demo", "bench", "compare")
	MinIO         = pin("minio-server", "2025.01.20.14.49.07", "minio", "test", "compare")
	Vault         = pin("vault", "2.0.1", "vault", "test", "compare")
)

// The linters and the packager. Actionlint checks the workflow in the checker's guide.
var (
	_          = pin("golangci-lint", "2.12.2", "golangci-lint", "lint")
	Actionlint = pin("actionlint", "1.7.12", "actionlint", "test")
	GoReleaser = pin("goreleaser", "2.11.2", "goreleaser", "test", "dist")
)
