package adopt

import (
	_ "embed"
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
)

// supported maps each resource type that we offer to its official provider.
var supported = map[string]family{
	"time_rotating": timeFamily, "time_offset": timeFamily, "time_static": timeFamily, "time_sleep": timeFamily,
	"kubernetes_manifest":      kubernetesFamily,
	"aws_autoscaling_schedule": awsFamily, "aws_s3_bucket_lifecycle_configuration": awsFamily,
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

// connectionOf is the inverse of ourAlias.
func connectionOf(f family, ourAlias string) connection {
	return connection{f, strings.TrimPrefix(strings.TrimPrefix(ourAlias, string(f)), "_")}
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
var ignoredSettings = []string{"kubernetes.ignore_annotations", "kubernetes.ignore_labels", "kubernetes.experiments"}
