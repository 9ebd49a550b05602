package tools

// The command lines, and a tool that wraps them.
var (
	Terraform       = pin("terraform", "1.15.5", "terraform", "test", "demo", "bench", "compare", "docs")
	OldestTerraform = pin("terraform", "1.5.7", "terraform", "test", "compare")
	OpenTofu        = pin("opentofu", "1.11.5", "tofu", "test", "bench")
	Terragrunt      = pin("terragrunt", "1.0.6", "terragrunt", "test", "compare")
)

// The servers.
var (
	KubeAPIServer = pin("kubernetes-server", "1.34.3", "kube-apiserver", "test", "demo", "bench", "compare")
	Etcd          = pin("etcd", "3.4.16", "etcd", "test", "demo", "bench", "compare")
	MinIO         = pin("minio-server", "2025.01.20.14.49.07", "minio", "test", "compare")
	Vault         = pin("vault", "2.0.1", "vault", "test", "compare")
	Consul        = pin("consul", "1.7.3", "consul", "compare")

	Moto = declare(Tool{
		Package: "moto", Version: "5.1.22", Program: "moto_server", targets: []string{"bench", "compare"},
		source: condaWithDependencies, extras: []string{"flask", "flask-cors"},
	})
	// PostgreSQL has initdb and psql beside it.
	PostgreSQL = declare(Tool{
		Package: "postgresql", Version: "18.6", Program: "postgres", targets: []string{"compare"},
		source: condaWithDependencies,
	})
	// BIND has dig beside it.
	BIND = declare(Tool{
		Package: "bind9", Version: "9", Program: "named", targets: []string{"compare"},
		source: debian, extras: []string{"bind9-dnsutils"},
	})
)

// The clients that do not come with their server.
var (
	Kubectl = pin("kubernetes-client", "1.34.3", "kubectl", "compare")
	JQ      = declare(Tool{
		Package: "jq", Version: "1.8.2", Program: "jq", targets: []string{"compare"}, source: condaWithDependencies,
	})
)

// The linters and the packager. Actionlint checks the action and the workflows in the docs.
var (
	_          = pin("golangci-lint", "2.12.2", "golangci-lint", "lint")
	Actionlint = pin("actionlint", "1.7.12", "actionlint", "test")
	GoReleaser = pin("goreleaser", "2.11.2", "goreleaser", "test", "dist")
)
