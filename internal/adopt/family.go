package adopt

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"terraform.local/asplanned/internal/release"
)

// A family is an official provider, by its name in the hashicorp namespace.
type family string

const (
	timeFamily       family = "time"
	kubernetesFamily family = "kubernetes"
	awsFamily        family = "aws"
	// alphaFamily is where kubernetes_manifest began. Its state has three of today's
	// attributes (manifest, object and wait_for), so it opens as it is.
	alphaFamily family = "kubernetes-alpha"
)

// supported maps each resource type that we offer to its official provider.
var supported = map[string]family{
	"time_rotating": timeFamily, "time_offset": timeFamily, "time_static": timeFamily, "time_sleep": timeFamily,
	"kubernetes_manifest":      kubernetesFamily,
	"aws_autoscaling_schedule": awsFamily, "aws_s3_bucket_lifecycle_configuration": awsFamily,
}

// blockName returns the block of our provider that holds the family's settings.
func (f family) blockName() string {
	if f == alphaFamily {
		return string(kubernetesFamily)
	}
	return string(f)
}

func (f family) resourceTypes() []string {
	return filter(slices.Sorted(maps.Keys(supported)), func(name string) bool { return string(supported[name]) == f.blockName() })
}

// environment names what decides the target of a configuration that has no settings.
func (f family) environment() string {
	if f == awsFamily {
		return "AWS_PROFILE, AWS_REGION, AWS_DEFAULT_REGION, AWS_ACCESS_KEY_ID, AWS_ROLE_ARN and AWS_ENDPOINT_URL, or else the shared files and the machine's role"
	}
	return "KUBE_CONFIG_PATH, KUBE_CONFIG_PATHS, KUBE_CTX, KUBE_CTX_CLUSTER and KUBE_HOST, or else the cluster of the pod that it runs in"
}

// renamingAdvice continues a message about settings that we do not honour.
func (f family) renamingAdvice() string {
	if f == alphaFamily {
		return "; move to hashicorp/kubernetes first: rename the provider, write config_context_user as config_context_auth_info and exec as a block, " +
			"run `terraform state replace-provider hashicorp/kubernetes-alpha hashicorp/kubernetes`, and adopt again"
	}
	return ""
}

// familyOf returns the family of a resource type whose provider has this source.
func familyOf(resourceType, source string) family {
	if supported[resourceType] == kubernetesFamily && alphaFamily.publishedAs(source) {
		return alphaFamily
	}
	return supported[resourceType]
}

var timeFunctions = []string{"rfc3339_parse", "duration_parse", "unix_timestamp_parse"}

// publishedAs reports whether a source address names the family's official provider.
func (f family) publishedAs(source string) bool {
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
	family family
	alias  string // empty for the default configuration
}

func (c connection) String() string { return strings.TrimSuffix(string(c.family)+"."+c.alias, ".") }

// ourAlias is the alias of our configuration that stands for c. The time
// family has no settings, and uses our default configuration.
func (c connection) ourAlias() string {
	switch {
	case c.family == timeFamily:
		return ""
	case c.alias == "":
		return string(c.family)
	}
	return string(c.family) + "_" + c.alias
}

// connectionOf is the inverse of ourAlias. ok is false for an alias of the user's own.
func connectionOf(ourAlias string) (c connection, ok bool) {
	if ourAlias == "" {
		return connection{family: timeFamily}, true
	}
	name, alias, _ := strings.Cut(ourAlias, "_")
	return connection{family(name), alias}, slices.Contains([]family{kubernetesFamily, alphaFamily, awsFamily}, family(name))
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

// ignoredSettings names official arguments that say nothing about where a supported
// resource lives or how it behaves. A copy leaves them out.
var ignoredSettings = []string{"kubernetes.ignore_annotations", "kubernetes.ignore_labels", "kubernetes.experiments", "kubernetes.server_side_planning"}

// ownOptions names our arguments that the official providers lack. They do not
// change the target, so a user may add them to a copy.
var ownOptions = []string{"kubernetes.object_fields", "kubernetes.strict_drift", "kubernetes.dry_run"}
