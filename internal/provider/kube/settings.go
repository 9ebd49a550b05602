package kube

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/mitchellh/go-homedir"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	// Kubeconfig users with `auth-provider: oidc`.
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc"
)

// Settings are the arguments of the kubernetes block. One that is not set is nil.
type Settings struct {
	ConfigPath        *string  `tfsdk:"config_path"`
	ConfigPaths       []string `tfsdk:"config_paths"`
	Context           *string  `tfsdk:"config_context"`
	ContextCluster    *string  `tfsdk:"config_context_cluster"`
	ContextAuthInfo   *string  `tfsdk:"config_context_auth_info"`
	Host              *string  `tfsdk:"host"`
	CACertificate     *string  `tfsdk:"cluster_ca_certificate"`
	TLSServerName     *string  `tfsdk:"tls_server_name"`
	Insecure          *bool    `tfsdk:"insecure"`
	ProxyURL          *string  `tfsdk:"proxy_url"`
	ClientCertificate *string  `tfsdk:"client_certificate"`
	ClientKey         *string  `tfsdk:"client_key"`
	Token             *string  `tfsdk:"token"`
	Username          *string  `tfsdk:"username"`
	Password          *string  `tfsdk:"password"`
	Exec              []Exec   `tfsdk:"exec"`
}

// Exec is a program that prints credentials.
type Exec struct {
	APIVersion string             `tfsdk:"api_version"`
	Command    string             `tfsdk:"command"`
	Args       []string           `tfsdk:"args"`
	Env        map[string]*string `tfsdk:"env"`
}

var errNoCluster = errors.New("no cluster is configured: set config_path or host in the provider's kubernetes block, " +
	"or KUBE_CONFIG_PATH in the environment (KUBECONFIG and ~/.kube/config are not read by default)")

// restConfig resolves the settings. An argument, even an empty one, overrides its
// variable, as it does in hashicorp/kubernetes 3: any other order could point an
// adopted resource at another cluster. With nothing set, a pod's service account
// is used.
func (s Settings) restConfig(getenv func(string) string) (*rest.Config, error) {
	files, err := s.kubeconfigs(getenv)
	if err != nil {
		return nil, err
	}
	overrides, err := s.overrides(getenv)
	if err != nil {
		return nil, err
	}
	kubeconfig := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(files, overrides)
	if err := s.checkUser(kubeconfig, getenv); err != nil {
		return nil, err
	}
	config, err := kubeconfig.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errNoCluster
	}
	// client-go's own words for a file that it cannot load may quote all of it.
	for _, path := range files.Precedence {
		if err == nil {
			break
		}
		if _, loadErr := clientcmd.LoadFromFile(path); loadErr != nil {
			return nil, kubeconfigError(path, loadErr)
		}
	}
	return config, err
}

// kubeconfigProblem matches the parts of a loading error that hold no value.
var kubeconfigProblem = regexp.MustCompile(
	`duplicate name "[^"]*"|yaml: line \d+|illegal base64 data|into Go struct field \S+ of type \S+|permission denied|is a directory`)

func kubeconfigError(path string, err error) error {
	problem := cmp.Or(kubeconfigProblem.FindString(err.Error()), "it is not a valid kubeconfig")
	return fmt.Errorf("cannot load the kubeconfig %s: %s. The rest of the message is withheld, because it may quote credentials", path, problem)
}

func (s Settings) kubeconfigs(getenv func(string) string) (*clientcmd.ClientConfigLoadingRules, error) {
	paths := s.ConfigPaths
	switch path := valueOr(s.ConfigPath, getenv("KUBE_CONFIG_PATH")); {
	case path != "" && (s.ConfigPath != nil || paths == nil):
		paths = []string{path}
	case paths == nil:
		paths = filepath.SplitList(getenv("KUBE_CONFIG_PATHS"))
	}
	rules := &clientcmd.ClientConfigLoadingRules{}
	for _, path := range paths {
		if path == "" {
			continue
		}
		expanded, err := homedir.Expand(path)
		if err != nil {
			return nil, fmt.Errorf("the kubeconfig %s: %w: give its full path", path, err)
		}
		// client-go would pass over a missing file, and so pick another context.
		if _, err := os.Stat(expanded); err != nil {
			return nil, fmt.Errorf("reading the kubeconfig: %w", err)
		}
		rules.Precedence = append(rules.Precedence, expanded)
	}
	return rules, nil
}

func (s Settings) overrides(getenv func(string) string) (*clientcmd.ConfigOverrides, error) {
	pick := func(variable string, argument *string) string { return valueOr(argument, getenv(variable)) }
	insecure, err := strconv.ParseBool(cmp.Or(getenv("KUBE_INSECURE"), "false"))
	if err != nil && s.Insecure == nil {
		return nil, fmt.Errorf("KUBE_INSECURE is %q: use true or false", getenv("KUBE_INSECURE"))
	}
	insecure = valueOr(s.Insecure, insecure)
	o := &clientcmd.ConfigOverrides{
		CurrentContext: pick("KUBE_CTX", s.Context),
		Context: api.Context{
			Cluster:  pick("KUBE_CTX_CLUSTER", s.ContextCluster),
			AuthInfo: pick("KUBE_CTX_AUTH_INFO", s.ContextAuthInfo),
		},
		ClusterDefaults: api.Cluster{ProxyURL: pick("KUBE_PROXY_URL", s.ProxyURL)},
		ClusterInfo: api.Cluster{
			CertificateAuthorityData: []byte(pick("KUBE_CLUSTER_CA_CERT_DATA", s.CACertificate)),
			TLSServerName:            pick("KUBE_TLS_SERVER_NAME", s.TLSServerName),
			InsecureSkipTLSVerify:    insecure,
		},
		AuthInfo: api.AuthInfo{
			ClientCertificateData: []byte(pick("KUBE_CLIENT_CERT_DATA", s.ClientCertificate)),
			ClientKeyData:         []byte(pick("KUBE_CLIENT_KEY_DATA", s.ClientKey)),
			Token:                 pick("KUBE_TOKEN", s.Token),
			Username:              pick("KUBE_USERNAME", s.Username),
			Password:              pick("KUBE_PASSWORD", s.Password),
		},
	}
	if len(s.Exec) > 0 {
		o.AuthInfo.Exec = s.Exec[0].config()
	}
	if host := pick("KUBE_HOST", s.Host); host != "" {
		// client-go uses credentials only for a URL that starts with https.
		secure := insecure || len(o.ClusterInfo.CertificateAuthorityData) > 0 || len(o.AuthInfo.ClientCertificateData) > 0
		server, _, err := rest.DefaultServerURL(host, "", schema.GroupVersion{}, secure)
		if err != nil {
			return nil, fmt.Errorf("host: %w", err)
		}
		o.ClusterInfo.Server = server.String()
	}
	return o, nil
}

func (e Exec) config() *api.ExecConfig {
	config := &api.ExecConfig{APIVersion: e.APIVersion, Command: e.Command, Args: e.Args, InteractiveMode: api.NeverExecInteractiveMode}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		config.Env = append(config.Env, api.ExecEnvVar{Name: name, Value: valueOr(e.Env[name], "")})
	}
	return config
}

func valueOr[T string | bool](argument *T, fallback T) T {
	if argument != nil {
		return *argument
	}
	return fallback
}
