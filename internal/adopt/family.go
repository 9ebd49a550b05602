package adopt

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/release/family"
)

// decidingEnvironment names what decides the target of a configuration that has no settings.
func decidingEnvironment(f family.Family) string {
	if f == family.AWS {
		return "AWS_PROFILE, AWS_REGION, AWS_DEFAULT_REGION, AWS_ACCESS_KEY_ID, AWS_ROLE_ARN and AWS_ENDPOINT_URL, or else the shared files and the machine's role"
	}
	return "KUBE_CONFIG_PATH, KUBE_CONFIG_PATHS, KUBE_CTX, KUBE_CTX_CLUSTER and KUBE_HOST, or else the cluster of the pod that it runs in"
}

var timeFunctions = []string{"rfc3339_parse", "duration_parse", "unix_timestamp_parse"}

// isOfficial reports whether a source address names the family's official provider.
func isOfficial(f family.Family, source string) bool {
	address, err := tfaddr.ParseProviderSource(source)
	return err == nil && address.Type == string(f) &&
		slices.Contains([]string{"registry.terraform.io", "registry.opentofu.org"}, address.Hostname.String()) &&
		slices.Contains([]string{"hashicorp", "opentofu", tfaddr.UnknownProviderNamespace, tfaddr.LegacyProviderNamespace}, address.Namespace)
}

func isOurs(source string) bool {
	address, err := tfaddr.ParseProviderSource(source)
	return err == nil && address.String() == release.Address
}

// A connection is a provider configuration, as one module names it.
type connection struct {
	family family.Family
	alias  string // empty for the default configuration
}

func (c connection) String() string { return strings.TrimSuffix(string(c.family)+"."+c.alias, ".") }

// ourAlias is the alias of our configuration that stands for c. The time
// family has no settings, and uses our default configuration.
func (c connection) ourAlias() string {
	switch {
	case c.family == family.Time:
		return ""
	case c.alias == "":
		return string(c.family)
	}
	return string(c.family) + "_" + c.alias
}

// connectionOf is the inverse of ourAlias. ok is false for an alias of the user's own.
func connectionOf(ourAlias string) (c connection, ok bool) {
	if ourAlias == "" {
		return connection{family: family.Time}, true
	}
	name, alias, _ := strings.Cut(ourAlias, "_")
	return connection{family.Family(name), alias}, name == string(family.Kubernetes) || name == string(family.AWS)
}

// ourReference is how a configuration refers to an alias of our provider.
func ourReference(alias string) string { return strings.TrimSuffix(release.Name+"."+alias, ".") }

// honouredList names each argument and block of our provider's configuration,
// such as "aws.assume_role.role_arn". This program cannot link the provider, so
// a test holds the list to its schema.
//
//go:embed honoured.txt
var honouredList string

var honoured = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(honouredList) {
		set[name] = true
	}
	return set
})

// ownOptions names our arguments that the official providers lack. They do not
// change the target, so a user may add them to a copy.
var ownOptions = []string{"kubernetes.object_fields", "kubernetes.strict_drift", "kubernetes.dry_run"}
