package kube

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mitchellh/go-homedir"
)

func newHome(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	homedir.Reset()
	return home
}

// kubeconfig writes a file with the contexts a and b, whose servers are named
// after the file.
func kubeconfig(t *testing.T, dir, name string, edits ...string) string {
	t.Helper()
	content := fmt.Sprintf(`current-context: a
contexts: [{name: a, context: {cluster: a, user: a}}, {name: b, context: {cluster: b, user: b}}]
clusters: [{name: a, cluster: {server: "https://%[1]s-a.invalid"}}, {name: b, cluster: {server: "https://%[1]s-b.invalid"}}]
users: [{name: a, user: {token: a}}, {name: b, user: {token: b}}]
`, name)
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(strings.NewReplacer(edits...).Replace(content)), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSettingsPickTheClusterAndTheUser(t *testing.T) {
	home := newHome(t)
	arg, env := kubeconfig(t, home, "arg"), kubeconfig(t, home, "env")
	windows := kubeconfig(t, home, "windows", "\n", "\r\n", "current-context", "\ufeffcurrent-context")
	type vars = map[string]string
	for name, c := range map[string]struct {
		settings Settings
		env      vars
		want     string
	}{
		"a path":                       {Settings{ConfigPath: &arg}, nil, "https://arg-a.invalid a"},
		"a path under the home":        {Settings{ConfigPath: new("~/arg")}, nil, "https://arg-a.invalid a"},
		"a file saved on Windows":      {Settings{ConfigPath: &windows}, nil, "https://windows-a.invalid a"},
		"a path beats its variable":    {Settings{ConfigPath: &arg}, vars{"KUBE_CONFIG_PATH": env}, "https://arg-a.invalid a"},
		"paths beat both variables":    {Settings{ConfigPaths: []string{arg}}, vars{"KUBE_CONFIG_PATH": env, "KUBE_CONFIG_PATHS": env}, "https://arg-a.invalid a"},
		"one path beats many":          {Settings{}, vars{"KUBE_CONFIG_PATH": arg, "KUBE_CONFIG_PATHS": env}, "https://arg-a.invalid a"},
		"the first of many files wins": {Settings{}, vars{"KUBE_CONFIG_PATHS": env + string(filepath.ListSeparator) + arg}, "https://env-a.invalid a"},
		"a context":                    {Settings{ConfigPath: &arg, Context: new("b")}, vars{"KUBE_CTX": "a"}, "https://arg-b.invalid b"},
		"a context by variable":        {Settings{ConfigPath: &arg}, vars{"KUBE_CTX": "b"}, "https://arg-b.invalid b"},
		"another cluster":              {Settings{ConfigPath: &arg, ContextCluster: new("b")}, nil, "https://arg-b.invalid a"},
		"the context's own user":       {Settings{ConfigPath: &arg, Context: new("b"), ContextAuthInfo: new("b")}, nil, "https://arg-b.invalid b"},
		"an empty user name":           {Settings{ConfigPath: &arg, Username: new("")}, vars{"KUBE_USER": "u"}, "https://arg-a.invalid a"},
		"another user":                 {Settings{ConfigPath: &arg, ContextAuthInfo: new("b")}, vars{"KUBE_CTX_AUTH_INFO": "b"}, "https://arg-a.invalid b"},
		"a host over a file":           {Settings{ConfigPath: &arg, Token: new("t")}, vars{"KUBE_HOST": "https://h.invalid/prefix"}, "https://h.invalid/prefix t"},
		"an empty argument still wins": {Settings{ConfigPath: &arg, Host: new("")}, vars{"KUBE_HOST": "https://h.invalid"}, "https://arg-a.invalid a"},
		"a host without a scheme":      {Settings{Host: new("h.invalid:6443")}, vars{"KUBE_INSECURE": "true", "KUBE_TOKEN": "t"}, "https://h.invalid:6443 t"},
		"basic authentication":         {Settings{Host: new("https://h.invalid")}, vars{"KUBE_USERNAME": "u", "KUBE_PASSWORD": "p"}, "https://h.invalid up"},
	} {
		config, err := c.settings.restConfig(func(name string) string { return c.env[name] })
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := config.Host + " " + config.BearerToken + config.Username + config.Password; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAUserThatTheOfficialProviderWouldNotTakeIsRefused(t *testing.T) {
	path := kubeconfig(t, t.TempDir(), "config")
	for _, c := range []struct {
		settings Settings
		env      map[string]string
		want     string
	}{
		{Settings{ConfigPath: &path, ContextAuthInfo: new("b")}, nil, `config_context_auth_info names the user "b", but`},
		{Settings{ConfigPath: &path, ContextAuthInfo: new("a")}, map[string]string{"KUBE_CTX_AUTH_INFO": "b"}, `as "b"`},
		{Settings{ConfigPath: &path, ContextAuthInfo: new("")}, map[string]string{"KUBE_CTX_AUTH_INFO": "b"}, `as "b"`},
		{Settings{Host: new("https://h.invalid")}, map[string]string{"KUBE_USER": "u", "KUBE_PASSWORD": "p"}, "KUBE_USERNAME"},
	} {
		if _, err := c.settings.restConfig(func(name string) string { return c.env[name] }); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want an error with %s, got %v", c.want, err)
		}
	}
}

func TestBadSettingsNeverFallBackOnAnotherCluster(t *testing.T) {
	dir := t.TempDir()
	good := kubeconfig(t, dir, "good")
	t.Setenv("KUBECONFIG", good)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	none := func(string) string { return "" }
	if _, err := (Settings{}).restConfig(none); !errors.Is(err, errNoCluster) {
		t.Errorf("no settings gave %v", err)
	}
	for want, settings := range map[string]Settings{
		"missing":   {ConfigPaths: []string{filepath.Join(dir, "missing"), good}},
		`"nowhere"`: {ConfigPath: &good, Context: new("nowhere")},
		"garbled":   {ConfigPath: new(kubeconfig(t, dir, "garbled", "]", ""))},
		"~other":    {ConfigPaths: []string{"~other/config", good}},
		"host":      {Host: new("https://a b")},
	} {
		if _, err := settings.restConfig(none); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %s, got %v", want, err)
		}
	}
}

func TestAKubeconfigThatCannotBeLoadedIsNotQuoted(t *testing.T) {
	dir := t.TempDir()
	for want, edits := range map[string][]string{
		`duplicate name "a"`: {"{name: b, user: {token: b}}", "{name: a, user: {token: CANARY}}"},
		"yaml: line":         {"{token: b}", "{token: CANARY"},
		"proxy":              {`{server: `, `{proxy-url: "ftp://me:CANARY@proxy.invalid", server: `},
	} {
		_, err := NewClient(Settings{ConfigPath: new(kubeconfig(t, dir, "config", edits...))}, func(string) string { return "" })
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "CANARY") {
			t.Errorf("want an error with %s and no credentials, got %v", want, err)
		}
	}
}

func TestAnArgumentAndItsVariableMayDisagree(t *testing.T) {
	home := newHome(t)
	settings := Settings{ConfigPath: new("~/config"), Context: new("a"), Token: new("t"), Insecure: new(false)}
	for want, env := range map[string]map[string]string{
		"[]":                                {"KUBE_CONFIG_PATH": filepath.Join(home, "config"), "KUBE_CTX": "a", "KUBE_HOST": "h", "KUBE_INSECURE": "0"},
		"[{config_context KUBE_CTX}]":       {"KUBE_CTX": "b"},
		"[{insecure KUBE_INSECURE}]":        {"KUBE_INSECURE": "true"},
		"[{config_path KUBE_CONFIG_PATHS}]": {"KUBE_CONFIG_PATHS": "other"},
	} {
		if got := fmt.Sprint(settings.disagreements(func(name string) string { return env[name] })); got != want {
			t.Errorf("%v gives %s, want %s", env, got, want)
		}
	}
}

func TestA401IsTriedWithTheTokenThatTheKubeconfigHasNow(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer fresh" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	dir := t.TempDir()
	path := kubeconfig(t, dir, "config")
	client, err := NewClient(Settings{ConfigPath: &path, Host: &server.URL, Insecure: new(true)}, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	kubeconfig(t, dir, "config", "token: a", "token: fresh")
	if _, err := client.get(t.Context(), "/api"); err != nil {
		t.Error(err)
	}
}
