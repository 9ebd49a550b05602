package locate

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"
	svchost "github.com/hashicorp/terraform-svchost"
)

// A query is an argument of the form [HOST/][NAMESPACE/]NAME[@VERSION]. A part
// that was left out is "*".
type query struct {
	host, namespace, name, version string
}

var versionSyntax = regexp.MustCompile(`^\d[\w.+-]*$`)

func parseQuery(argument string) (q query, ok bool) {
	source, version, hasVersion := strings.Cut(strings.ToLower(argument), "@")
	version = strings.TrimPrefix(version, "v")
	if hasVersion && !versionSyntax.MatchString(version) {
		return q, false
	}
	q = query{host: "*", namespace: "*", version: cmp.Or(version, "*")}
	if first, rest, found := strings.Cut(source, "/"); found && isRegistryHost(first) {
		host, _ := svchost.ForComparison(first) // isRegistryHost has checked it
		q.host, source = host.ForDisplay(), rest
	}
	address, err := tfaddr.ParseProviderSource(source)
	if err != nil || strings.Count(source, "/") > 1 {
		return q, false
	}
	q.name = address.Type
	if address.HasKnownNamespace() {
		q.namespace = address.Namespace
	}
	return q, true
}

// isRegistryHost asks for a dot or a port, since any folder's name would pass for a bare host.
func isRegistryHost(name string) bool {
	host, err := svchost.ForComparison(name)
	return err == nil && hostEnding.MatchString(host.String())
}

var hostEnding = regexp.MustCompile(`^[^.].*(\.[a-z][a-z0-9-]*|:\d+)$`)

// addressOf returns the address of a folder that ends in HOST/NAMESPACE/NAME, as in a mirror.
func addressOf(dir string) (tfaddr.Provider, bool) {
	parts := strings.Split(filepath.ToSlash(dir), "/")
	if len(parts) < 3 || !isRegistryHost(parts[len(parts)-3]) {
		return tfaddr.Provider{}, false
	}
	address, err := tfaddr.ParseProviderSource(path.Join(parts[len(parts)-3:]...))
	return address, err == nil && address.Validate() == nil
}

// originOf returns the value for Provider.Origin.
func originOf(address tfaddr.Provider) string { return path.Dir(address.String()) }
