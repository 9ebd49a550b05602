package kube

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mitchellh/go-homedir"
)

// A disagreement is an argument whose environment variable has another value.
type disagreement struct{ argument, variable string }

func (s Settings) disagreements(getenv func(string) string) (found []disagreement) {
	for _, c := range []struct {
		disagreement
		value *string
	}{
		{disagreement{"config_context", "KUBE_CTX"}, s.Context},
		{disagreement{"config_context_cluster", "KUBE_CTX_CLUSTER"}, s.ContextCluster},
		{disagreement{"host", "KUBE_HOST"}, s.Host},
		{disagreement{"cluster_ca_certificate", "KUBE_CLUSTER_CA_CERT_DATA"}, s.CACertificate},
		{disagreement{"tls_server_name", "KUBE_TLS_SERVER_NAME"}, s.TLSServerName},
		{disagreement{"proxy_url", "KUBE_PROXY_URL"}, s.ProxyURL},
		{disagreement{"client_certificate", "KUBE_CLIENT_CERT_DATA"}, s.ClientCertificate},
		{disagreement{"client_key", "KUBE_CLIENT_KEY_DATA"}, s.ClientKey},
		{disagreement{"token", "KUBE_TOKEN"}, s.Token},
		{disagreement{"username", "KUBE_USERNAME"}, s.Username},
		{disagreement{"password", "KUBE_PASSWORD"}, s.Password},
	} {
		if set := getenv(c.variable); c.value != nil && set != "" && strings.TrimSpace(set) != strings.TrimSpace(*c.value) {
			found = append(found, c.disagreement)
		}
	}
	if set, err := strconv.ParseBool(getenv("KUBE_INSECURE")); err == nil && s.Insecure != nil && set != *s.Insecure {
		found = append(found, disagreement{"insecure", "KUBE_INSECURE"})
	}
	argument, paths := "config_paths", s.ConfigPaths
	if s.ConfigPath != nil {
		argument, paths = "config_path", []string{*s.ConfigPath}
	}
	for _, variable := range []string{"KUBE_CONFIG_PATH", "KUBE_CONFIG_PATHS"} {
		if set := getenv(variable); paths != nil && set != "" && !slices.EqualFunc(filepath.SplitList(set), paths, isSamePath) {
			found = append(found, disagreement{argument, variable})
		}
	}
	return found
}

func isSamePath(a, b string) bool {
	// A path that cannot be made absolute fails later, when it is read.
	absolute := func(path string) string {
		path, _ = homedir.Expand(path)
		path, _ = filepath.Abs(path)
		return path
	}
	return absolute(a) == absolute(b)
}
