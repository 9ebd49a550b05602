package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAdviceFollowsTheCLIConfiguration(t *testing.T) {
	const (
		hidden  = "hides this mirror from init."
		exclude = "does not look for this provider on the network"
		unread  = "Could not read"
	)
	for name, test := range map[string]struct {
		settings string
		want     []string
	}{
		"no block":              {`plugin_cache_dir = "/cache"`, nil},
		"a block in a comment":  {"# provider_installation {\n/* provider_installation { } */", nil},
		"only dev_overrides":    {`provider_installation { dev_overrides { "a/b" = "/c" } }`, []string{hidden}},
		"only direct":           {`provider_installation { direct {} }`, []string{hidden, exclude}},
		"another mirror":        {`provider_installation { filesystem_mirror { path = "/" } }`, []string{hidden}},
		"ours, beside direct":   {"provider_installation {\nfilesystem_mirror { path = \"MIRROR\" }\ndirect {}\n}", []string{exclude}},
		"ours, for others only": {"provider_installation {\nfilesystem_mirror {\npath = \"MIRROR\"\ninclude = [\"*/*\"]\n}\n}", []string{hidden}},
		"set up":                {"provider_installation {\nfilesystem_mirror { path = \"MIRROR/\" }\ndirect { exclude = [\"terraform.local/*/*\"] }\n}", nil},
		"set up, with CRLF":     {"provider_installation {\r\nfilesystem_mirror {\r\npath = \"MIRROR\"\r\n}\r\n}\r\n", nil},
		"JSON":                  {`{"provider_installation": {"direct": {}}}`, []string{hidden, exclude}},
		"JSON, set up":          {`{"provider_installation": {"filesystem_mirror": [{"path": "MIRROR"}], "direct": [{"exclude": ["*/*/*"]}]}}`, nil},
		"unclosed":              {`provider_installation {`, []string{unread}},
	} {
		t.Run(name, func(t *testing.T) {
			u := user{configDir: t.TempDir()}
			file := filepath.Join(u.configDir, "settings")
			t.Setenv("TF_CLI_CONFIG_FILE", file)
			if err := os.Mkdir(u.impliedMirror(), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(file, []byte(strings.ReplaceAll(test.settings, "MIRROR", u.impliedMirror())), 0o644); err != nil {
				t.Fatal(err)
			}
			advice := discoveryAdvice(u, u.impliedMirror())
			if len(advice) != len(test.want) {
				t.Fatalf("got %q, want %q", advice, test.want)
			}
			for i, phrase := range test.want {
				if !strings.Contains(advice[i], phrase) || !strings.Contains(advice[i], file) {
					t.Errorf("%q should say %q and name the file", advice[i], phrase)
				}
			}
		})
	}
}
