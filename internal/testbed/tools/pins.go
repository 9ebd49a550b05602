package tools

// The command lines.
var (
	Terraform       = pin("terraform", "1.15.5", "terraform", "test", "demo", "bench", "compare", "docs")
	OldestTerraform = pin("terraform", "1.5.7", "terraform", "test")
	OpenTofu        = pin("opentofu", "1.11.5", "tofu", "test")
)

// The servers.
var (
	KubeAPIServer = pin("kubernetes-server", "1.34.3", "kube-apiserver", "test", "demo", "bench", "compare")
	Etcd          = pin("etcd", "3.4.16", "etcd", "test", "demo", "bench", "compare")
	MinIO         = pin("minio-server", "2025.01.20.14.49.07", "minio", "test", "compare")
)

// The providers that ours stands in for. AWSProvider is 1.3 GB, which keeps it
// out of `make test` and `make demo`.
var (
	TimeProvider       = pinProvider("time", "0.14.0", "test", "demo", "bench", "compare")
	KubernetesProvider = pinProvider("kubernetes", "3.1.0", "test", "demo", "bench", "compare")
	KubectlProvider    = pinProvider("kubectl", "2.1.3", "bench")
	AWSProvider        = pinProvider("aws", "6.46.0", "compare")
	OldAWSProvider     = pinProvider("aws", "4.8.0", "test", "demo", "compare")
)

// The linter and the packager.
var (
	_          = pin("golangci-lint", "2.12.2", "golangci-lint", "lint")
	GoReleaser = pin("goreleaser", "2.11.2", "goreleaser", "test", "dist")
)

// What `asplanned run` is tried with, besides the above: an outer tool, a real
// backend, and the oldest providers under which routes are promised to work.
var (
	Terragrunt            = pin("terragrunt", "1.0.6", "terragrunt", "test", "compare")
	Vault                 = pin("vault", "2.0.1", "vault", "test", "compare")
	VaultProvider         = pinProvider("vault", "5.9.0", "test", "compare")
	LocalProvider         = pinProvider("local", "2.9.0", "compare")
	OldTimeProvider       = pinProvider("time", "0.9.1", "test", "compare")
	OldKubernetesProvider = pinProvider("kubernetes", "2.38.0", "test", "compare")
	AWSProvider5          = pinProvider("aws", "5.100.0", "compare")
)
