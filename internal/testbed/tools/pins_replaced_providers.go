package tools

// The providers that ours stands in for. AWSProvider is 1.3 GB, which keeps it
// out of `make test` and `make demo`.
var (
	TimeProvider       = pinProvider("time", "0.14.0", "test", "demo", "bench", "compare")
	KubernetesProvider = pinProvider("kubernetes", "3.1.0", "test", "demo", "bench", "compare")
	KubectlProvider    = pinProvider("kubectl", "2.1.3", "bench", "compare")
	AWSProvider        = pinProvider("aws", "6.46.0", "bench", "compare")
	OldAWSProvider     = pinProvider("aws", "4.8.0", "test", "demo", "compare")
)

// The oldest releases under which `asplanned run` promises its routes, and one between.
var (
	OldTimeProvider       = pinProvider("time", "0.9.1", "test", "compare")
	OldKubernetesProvider = pinProvider("kubernetes", "2.38.0", "test", "compare")
	AWSProvider5          = pinProvider("aws", "5.100.0", "compare")
)
