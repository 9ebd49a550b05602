package cliconfig

import (
	"bytes"
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl"
)

// newHome makes the working directory a home that holds these files.
func newHome(t *testing.T, files map[string]string) string {
	t.Helper()
	home := t.TempDir()
	t.Chdir(home)
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, "xdg"))
	t.Setenv(FileVariable, "")
	t.Setenv("TERRAFORM_CONFIG", "")
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func TestEachCLILoadsItsOwnFilesInOrder(t *testing.T) {
	for name, test := range map[string]struct{ present, override, terraform, tofu string }{
		"the main file, then the folder": {
			present:   ".terraform.d/b.tfrc .terraform.d/a.tfrc.json .terraform.d/notes.txt .terraformrc xdg/opentofu/c.tfrc",
			terraform: ".terraformrc .terraform.d/a.tfrc.json .terraform.d/b.tfrc",
			tofu:      ".terraformrc .terraform.d/a.tfrc.json .terraform.d/b.tfrc",
		},
		"OpenTofu prefers its own": {present: ".terraformrc .tofurc xdg/opentofu/tofurc", terraform: ".terraformrc", tofu: ".tofurc"},
		"XDG":                      {present: "xdg/opentofu/tofurc xdg/opentofu/c.tfrc", tofu: "xdg/opentofu/tofurc xdg/opentofu/c.tfrc"},
		"a variable":               {present: "own .terraformrc .terraform.d/a.tfrc", override: "own", terraform: "own", tofu: "own"},
		"a variable to nowhere":    {present: ".terraformrc", override: "missing"},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{}
			for _, file := range strings.Fields(test.present) {
				files[file] = ""
			}
			home := newHome(t, files)
			t.Setenv(FileVariable, test.override)
			for cli, want := range map[CLI]string{Terraform: test.terraform, OpenTofu: test.tofu} {
				if got := strings.ReplaceAll(strings.Join(cli.Files(), " "), home+"/", ""); got != want {
					t.Errorf("%s loads %q, want %q", cli, got, want)
				}
			}
		})
	}
}

const mainFile = `
plugin_cache_dir   = "${HOME}/cache"
disable_checkpoint = false
future_setting { depth = 3 }

credentials "My-Host.test" { token = "secret-replaced" }
credentials "set.test"     { token = "secret-unused" }
oci_credentials "oci.test" { password = "secret-password" }
credentials_helper "store" { args = ["--secret", "\"a\\b\""] }
host "my-host.test" { services = { "modules.v1" = "https://replaced.test/" } }

provider_installation {
  dev_overrides { "acme/shop" = "/work/shop" }
  filesystem_mirror {
    path    = "/mirror"
    include = ["example.test/*/*"]
  }
  network_mirror { url = "https://ci:secret-password@mirror.test/a/?key=secret-key" }
  network_mirror { url = "https://ci:secret%@mirror.test/" }
  direct { exclude = ["example.test/*/*"] }
}
`

func loadExample(t *testing.T, lineEnd string) Config {
	t.Helper()
	newHome(t, map[string]string{
		".terraformrc": strings.ReplaceAll(mainFile, "\n", lineEnd),
		".terraform.d/credentials.tfrc.json": `{
			"credentials": {"my-host.test": {"token": "secret-saved"}, "localhost:8443": {"token": "secret-port"}},
			"plugin_cache_dir": "/ignored", "disable_checkpoint": true,
			"host": {"my-host.test": {"services": {"tfe.v2": "https://api.test/"}}}}`,
	})
	config, err := Load(Terraform.Files()...)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestFilesMergeAsInTheCLI(t *testing.T) {
	config := loadExample(t, "\n")
	t.Setenv("TF_TOKEN_set_test", "from-variable")
	if want := os.Getenv("HOME") + "/cache"; config.PluginCacheDir != want {
		t.Errorf("the cache is %q, want %q", config.PluginCacheDir, want)
	}
	if got := config.Token("set.test") + " " + config.Token("my-host.test"); got != "from-variable secret-saved" {
		t.Errorf("the tokens are %q", got)
	}
	if diff := cmp.Diff(map[string]string{"tfe.v2": "https://api.test/"}, config.Services("my-host.test")); diff != "" {
		t.Error(diff)
	}
}

func TestRenderKeepsEverythingOrAllButSecrets(t *testing.T) {
	const folder = `C:\Users\é "x" ${y`
	config := loadExample(t, "\r\n").WithDevOverrides(map[string]string{"a/b": folder})
	const common = `
		plugin_cache_dir   = "${HOME}/cache"
		disable_checkpoint = true
		host "my-host.test" { services = { "tfe.v2" = "https://api.test/" } }
		provider_installation {
			dev_overrides { "a/b" = "C:\\Users\\é \"x\" \u0024{y" }
			filesystem_mirror { path = "/mirror", include = ["example.test/*/*"] }
			direct { exclude = ["example.test/*/*"] }`
	for rendered, expected := range map[string]string{
		string(config.WithoutSecrets().Render()): common + `
			network_mirror { url = "https://mirror.test/a/" }
			network_mirror { url = "" }
		}`,
		string(config.Render()): common + `
			network_mirror { url = "https://ci:secret-password@mirror.test/a/?key=secret-key" }
			network_mirror { url = "https://ci:secret%@mirror.test/" }
		}
		future_setting { depth = 3 }
		credentials "My-Host.test" { token = "secret-replaced" }
		credentials "set.test" { token = "secret-unused" }
		credentials "my-host.test" { token = "secret-saved" }
		credentials "localhost:8443" { token = "secret-port" }
		oci_credentials "oci.test" { password = "secret-password" }
		credentials_helper "store" { args = ["--secret", "\"a\\b\""] }`,
	} {
		// The CLIs use this decoder.
		var got, want any
		err := errors.Join(hcl.Decode(&got, rendered), hcl.Decode(&want, expected))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v\n%s\n%s", err, diff, rendered)
		}
	}
}

func TestWithoutHOMETheAccountsFolderCounts(t *testing.T) {
	newHome(t, nil)
	t.Setenv("HOME", "")
	account, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	dir, err := Terraform.Dir()
	got, want := append(Terraform.mainFileNames(), dir), []string{account.HomeDir + "/.terraformrc", account.HomeDir + "/.terraform.d"}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestAnUnreadableFileIsNamedAndTheOthersStillCount(t *testing.T) {
	newHome(t, map[string]string{
		"good": `plugin_cache_dir = "/cache"`, "unclosed": "provider_installation {", "escape": `a = "\700"`,
		"deep": "a = " + strings.Repeat("[", maxBrackets+1), "large": strings.Repeat(" ", maxBytes+1),
	})
	for _, name := range []string{"unclosed", "escape", "deep", "large", "missing"} {
		config, err := Load(name, "good", os.DevNull)
		if err == nil || !strings.HasPrefix(err.Error(), name+": ") || config.PluginCacheDir != "/cache" {
			t.Errorf("%s: got %v and the cache %q", name, err, config.PluginCacheDir)
		}
	}
}

func TestAByteOrderMarkIsNamed(t *testing.T) {
	files := map[string]string{"UTF-8": "\ufeffa = 1", "JSON": "\ufeff{}", "UTF-16": "\xff\xfea\x00", "big-endian UTF-16": "\xfe\xff\x00a"}
	newHome(t, files)
	for name := range files {
		if _, err := Load(name); err == nil || !strings.Contains(err.Error(), "UTF-8 without a byte-order mark") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// FuzzRender checks that whatever is read can be written, and then reads the same.
func FuzzRender(f *testing.F) {
	f.Add(mainFile)
	f.Add(`{"provider_installation": {"filesystem_mirror": [{"path": "\u00e9"}], "direct": {}}, "a": null}`)
	f.Add(`provider_installation { filesystem_mirror { path = "\700" } }`)
	f.Fuzz(func(t *testing.T, content string) {
		render := func(content []byte) ([]byte, error) {
			var config Config
			items, err := parse(content)
			config.merge(items)
			return config.Render(), err
		}
		first, err := render([]byte(content))
		if err != nil {
			return
		}
		if second, err := render(first); err != nil || !bytes.Equal(first, second) {
			t.Errorf("%s\nreads back as\n%s\n%v", first, second, err)
		}
	})
}
