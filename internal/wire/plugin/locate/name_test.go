package locate

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func newHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG", "TF_PLUGIN_CACHE_DIR", "TF_DATA_DIR", "XDG_DATA_HOME"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, "xdg"))
	t.Chdir(home)
	return home
}

func TestANameIsFoundThroughEveryKindOfCLIConfiguration(t *testing.T) {
	const mirror = "provider_installation {\n  filesystem_mirror {\n    path = \"PLACE\"\n  }\n}\n"
	for file, content := range map[string]string{
		".terraformrc":                 `plugin_cache_dir = "${HOME}/place"`,
		".tofurc":                      `plugin_cache_dir = "$HOME/place"`,
		".terraform.d/mirror.tfrc":     mirror,
		".terraform.d/cache.tfrc.json": `{"plugin_cache_dir": "PLACE"}`,
		"xdg/opentofu/tofurc":          strings.ReplaceAll(mirror, "\n", "\r\n"),
		"xdg/opentofu/m.tfrc.json":     `{"provider_installation": {"filesystem_mirror": {"path": "PLACE"}}}`,
	} {
		t.Run(file, func(t *testing.T) {
			place := filepath.Join(newHome(t), "place")
			write(t, file, []byte(strings.ReplaceAll(content, "PLACE", place)))
			binary := filepath.Join(place, "example.test/acme/shop/1.0.0", Platform, "terraform-provider-shop")
			write(t, binary, nil)
			if p, err := Find(t.Context(), "acme/shop", t.TempDir()); err != nil || p.Binary != binary {
				t.Errorf("found %q, %v", p.Binary, err)
			}
		})
	}
}

func TestTheCacheIsSearchedBeforeTheMirrorsAndThoseInTheirOrder(t *testing.T) {
	home := newHome(t)
	write(t, ".terraformrc", []byte(`
provider_installation {
  filesystem_mirror { path = "/m-first" }
  direct {}
  filesystem_mirror { path = "/a-second" }
}
plugin_cache_dir = "/z-cache"`))
	want := []string{"p/.terraform/providers", "p/terraform.d/plugins", "/z-cache", "/m-first", "/a-second", home + "/.terraform.d/plugins"}
	if got := searchPlaces([]string{"p"}); len(got) < len(want) || !slices.Equal(got[:len(want)], want) {
		t.Errorf("got %q, want it to start with %q", got, want)
	}
}

func TestAHostMayHaveAPort(t *testing.T) {
	newHome(t)
	const folder = ".terraform/providers/"
	write(t, folder+"localhost:8443/acme/shop/1.0.0/"+Platform+"/terraform-provider-shop", nil)
	write(t, folder+"example.test:8443/acme/shop/terraform-provider-shop_2.0.0_"+Platform+".zip", zipped(t, "terraform-provider-shop"))
	write(t, folder+"example.test/acme/shop/0.1.0/"+Platform+"/terraform-provider-shop", nil)
	for argument, want := range map[string]string{
		"localhost:8443/acme/shop":    "localhost:8443/acme/shop 1.0.0",
		"Example.Test:8443/acme/shop": "example.test:8443/acme/shop 2.0.0",
		"example.test:443/acme/shop":  "example.test/acme/shop 0.1.0",
		"example.test/shop":           "example.test/acme/shop 0.1.0",
		"shop@v1.0.0":                 "localhost:8443/acme/shop 1.0.0",
	} {
		if p, err := Find(t.Context(), argument, t.TempDir(), "."); err != nil || p.Source()+" "+p.Version != want {
			t.Errorf("%s: found %s %s, %v; want %s", argument, p.Source(), p.Version, err, want)
		}
	}
	for _, argument := range []string{"./shop", "../acme/shop", "bin/linux/shop", "*/shop", "shop@*", "/shop", "shop/"} {
		if _, err := Find(t.Context(), argument, t.TempDir(), "."); err == nil || !strings.Contains(err.Error(), "does not exist") {
			t.Errorf("%s should be taken for a missing path, got %v", argument, err)
		}
	}
}

func TestOfTwoRegistriesWithTheSameVersionTerraformsIsTaken(t *testing.T) {
	place := filepath.Join(newHome(t), "terraform.d", "plugins")
	for _, host := range []string{"registry.opentofu.org", "registry.terraform.io"} {
		write(t, filepath.Join(place, host, "acme/shop/1.0.0", Platform, "terraform-provider-shop"), nil)
	}
	if p, err := Find(t.Context(), "acme/shop", t.TempDir(), "."); err != nil || p.Origin != "registry.terraform.io/acme" {
		t.Errorf("found %q, %v", p.Origin, err)
	}
}
