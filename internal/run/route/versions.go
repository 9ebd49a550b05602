package route

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/mitchellh/go-homedir"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"terraform.local/asplanned/internal/values"
)

// Our provider resolves a configuration as today's official ones do. The functions
// here edit the settings so that it follows an older one, or refuse them.

// atLeast reports whether the locked version is known to be a release or later.
func (l Locked) atLeast(release string) bool {
	locked, err := version.NewVersion(l.Version)
	return err == nil && locked.GreaterThanOrEqual(version.Must(version.NewVersion(release)))
}

// kubernetesVariables maps each argument to the variable that overrides it for
// kubernetes_manifest before version 3. Since then the argument wins.
var kubernetesVariables = map[string]string{
	"config_path": "KUBE_CONFIG_PATH", "config_paths": "KUBE_CONFIG_PATHS",
	"config_context": "KUBE_CTX", "config_context_cluster": "KUBE_CTX_CLUSTER",
	"host": "KUBE_HOST", "proxy_url": "KUBE_PROXY_URL", "insecure": "KUBE_INSECURE", "tls_server_name": "KUBE_TLS_SERVER_NAME",
	"cluster_ca_certificate": "KUBE_CLUSTER_CA_CERT_DATA", "client_certificate": "KUBE_CLIENT_CERT_DATA", "client_key": "KUBE_CLIENT_KEY_DATA",
	"token": "KUBE_TOKEN", "username": "KUBE_USERNAME", "password": "KUBE_PASSWORD",
}

func followKubernetes(settings map[string]cty.Value, locked Locked, getenv func(string) string) error {
	// The kubernetes_manifest of every version ignores this argument, and KUBE_USER. An empty name overrides that.
	delete(settings, "config_context_auth_info")
	if settings["username"].IsNull() {
		settings["username"] = cty.StringVal(getenv("KUBE_USERNAME"))
	}
	if locked.atLeast("3.0.0") {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(kubernetesVariables)) {
		variable := kubernetesVariables[name]
		if getenv(variable) == "" {
			continue
		}
		value, err := kubernetesArgument(name, getenv(variable))
		if err != nil {
			return fmt.Errorf("%s must be true or false", variable)
		}
		if locked.Version == "" && !settings[name].IsNull() && !settings[name].RawEquals(value) {
			return fmt.Errorf("%s and the variable %s differ. Version 2 of %s follows the variable and version 3 the argument, "+
				"and under dev_overrides the version is not known. Unset one of the two", name, variable, locked)
		}
		settings[name] = value
	}
	return nil
}

// kubernetesArgument converts a variable's text to the type of its argument.
func kubernetesArgument(name, variable string) (cty.Value, error) {
	switch name {
	case "insecure":
		insecure, err := strconv.ParseBool(variable)
		return cty.BoolVal(insecure), err
	case "config_paths":
		return gocty.ToCtyValue(filepath.SplitList(variable), cty.List(cty.String))
	default:
		return cty.StringVal(variable), nil
	}
}

func followAWS(settings map[string]cty.Value, locked Locked, getenv func(string) string) error {
	// While this was a bool, false left the matter to the environment. Our "false" overrides that.
	if settings["skip_metadata_api_check"].RawEquals(cty.False) {
		delete(settings, "skip_metadata_api_check")
	}
	switch {
	case locked.Version != "" && !locked.atLeast("4.0.0"):
		return fmt.Errorf("%s looks for credentials in another order than our provider, which might then reach another account. "+
			"Upgrade it to version 4 or later", locked)
	case !locked.atLeast("5.33.0") && isSet(settings["access_key"]) && isSet(settings["assume_role_with_web_identity"]):
		return fmt.Errorf("the provider block has both access_key and assume_role_with_web_identity. Our provider would use the keys, "+
			"and %s may use the role. Keep one of the two, or upgrade to version 5.33 or later", locked)
	case !locked.atLeast("5.60.0"):
		if source := outsideEndpoint(settings, getenv); source != "" {
			return fmt.Errorf("%s names an endpoint, which our provider would use and %s may not. Name the autoscaling and sts endpoints in the "+
				"provider block, set AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=true, or upgrade to version 5.60 or later", source, locked)
		}
	}
	return nil
}

// outsideEndpoint returns a variable or a file from which the AWS SDK could take an
// endpoint that the block does not name, or "". S3 is not among the services, since
// no version this old has a state for lifecycle rules that can be routed.
func outsideEndpoint(settings map[string]cty.Value, getenv func(string) string) string {
	names := func(service string) bool {
		return slices.ContainsFunc(elements(settings["endpoints"]), func(block cty.Value) bool { return isSet(attributes(block)[service]) })
	}
	if strings.EqualFold(getenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"), "true") || (names("autoscaling") && names("sts")) {
		return ""
	}
	for _, variable := range []string{"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_AUTO_SCALING", "AWS_ENDPOINT_URL_STS"} {
		if getenv(variable) != "" {
			return "the variable " + variable
		}
	}
	files := elements(settings["shared_config_files"])
	if len(files) == 0 {
		files = []cty.Value{cty.StringVal(cmp.Or(getenv("AWS_CONFIG_FILE"), "~/.aws/config"))}
	}
	for _, file := range files {
		name, _ := homedir.Expand(os.Expand(values.Text(file), getenv)) // what does not expand, the SDK cannot read either
		// Any profile counts, since one can lead to another.
		if content, _ := os.ReadFile(name); endpointSetting.Match(content) {
			return "endpoint_url in the shared AWS configuration"
		}
	}
	return ""
}

var endpointSetting = regexp.MustCompile(`(?mi)^\s*endpoint_url\s*[=:]`)
