package lockfile

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	goversion "github.com/hashicorp/go-version"

	"terraform.local/asplanned/internal/files/cliconfig"
)

func write(t *testing.T, files map[string]string) {
	t.Helper()
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func lockOf(t *testing.T, source, version, hashes string) Lock {
	t.Helper()
	locks, err := parse(fmt.Appendf(nil, "provider %q {\nversion = %q\nhashes = [%s]\n}", source, version, hashes), Name)
	if err != nil {
		t.Fatal(err)
	}
	return locks[0]
}

const example = `# This file is maintained automatically by "terraform init".

provider "example.test:8443/acme/shop" {
  version     = "1.2.3-beta.1"
  constraints = ">= 1.0.0"
  hashes = [
    "h1:one",
    "zh:two",
  ]
}
`

func TestALockFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	t.Chdir(t.TempDir())
	if locks, err := Read("."); locks != nil || err != nil {
		t.Errorf("without a file: %v, %v", locks, err)
	}
	for name, content := range map[string]string{
		"as written":            example,
		"CRLF":                  strings.ReplaceAll(example, "\n", "\r\n"),
		"byte-order mark":       "\ufeff" + example,
		"tabs, no last newline": strings.TrimSpace(strings.ReplaceAll(example, "  ", "\t")),
		"a later CLI's block":   example + "module \"m\" {}\n",
	} {
		write(t, map[string]string{Name: content})
		locks, err := Read(".")
		if got, want := fmt.Sprint(locks, err), "[{example.test:8443/acme/shop 1.2.3-beta.1 [h1:one zh:two]}] <nil>"; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestADamagedLockFileIsAnError(t *testing.T) {
	for content, want := range map[string]string{
		"<<<<<<< HEAD\n" + example: Name + ":1",
		example + example:          "locked twice",
		strings.Replace(example, "1.2.3-beta.1", "../../x", 1): "not a valid version",
		strings.Replace(example, "example.test:8443", "..", 1): "not a valid provider address",
		strings.Replace(example, "example.test:8443/", "", 1):  "not a valid provider address",
		`provider "example.test/a/b" {}`:                       "version",
	} {
		if _, err := parse([]byte(content), Name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q for:\n%s", err, want, content)
		}
	}
}

func TestOnlyAPackageThatTheCLIWouldStartIsVerified(t *testing.T) {
	t.Chdir(t.TempDir())
	// The SHA-256 of what `sha256sum` prints for the two files, in Base64.
	const hash = `"h1:D6Ta2C+DLaWG1qI3dPe05Fh8Ipn7lQDp2yXxbotAo5E="`
	dir := "data/providers/example.test/acme/shop/1.0.0/" + runtime.GOOS + "_" + runtime.GOARCH
	write(t, map[string]string{"cache/terraform-provider-shop-helper": "a", "cache/terraform-provider-shop_v1.0.0": "b"})
	if err := errors.Join(os.MkdirAll(filepath.Dir(dir), 0o700), os.Symlink("../../../../../../cache", dir)); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ version, hashes, want string }{
		{"1.0.0", `"h1:other", "zh:00", ` + hash, dir + "/terraform-provider-shop_v1.0.0"},
		{"1.0.0", ``, dir + "/terraform-provider-shop_v1.0.0"},
		{"1.0.0", `"h9:unknown"`, dir + "/terraform-provider-shop_v1.0.0"},
		{"1.0.0", `"h1:other"`, "matches none of the checksums"},
		{"1.0.0", `"zh:00"`, "matches none of the checksums"},
		{"2.0.0", hash, "version 2.0.0 is not installed"},
	} {
		binary, err := lockOf(t, "example.test/acme/shop", test.version, test.hashes).Verify("data")
		if got := fmt.Sprint(binary, err); !strings.Contains(got, test.want) {
			t.Errorf("%s [%s]: got %s, want %s", test.version, test.hashes, got, test.want)
		}
	}
}

func TestConstraintsComeFromEveryModuleThatIsCalled(t *testing.T) {
	t.Chdir(t.TempDir())
	requiring := func(entry string) string { return "terraform {\nrequired_providers {\n" + entry + "\n}\n}\n" }
	write(t, map[string]string{
		"main.tf":          requiring(`met = "~> 1.0"`+"\n"+`overridden = { version = "9.0.0" }`) + `module "a" {}`,
		"main_override.tf": requiring(`overridden = { version = "1.5.0" }`),
		"a/main.tf":        requiring(`x = { source = "hashicorp/renamed", version = ">= 2", configuration_aliases = [x.b] }`) + `module "b" {}`,
		"b/main.tf.json":   `{"provider": {"deprecated": {"version": "< 1"}}}`,
		"gone/main.tf":     requiring(`uncalled = "9.0.0"`),
		"data/modules/modules.json": `{"Modules": [{"Key": "", "Dir": "."}, {"Key": "a", "Dir": "a"},
			{"Key": "a.b", "Dir": "b"}, {"Key": "gone", "Dir": "gone"}]}`,
	})
	constraints := ReadConstraints(cliconfig.OpenTofu, ".", "data")
	for name, allowed := range map[string]bool{"met": true, "overridden": true, "uncalled": true, "renamed": false, "deprecated": false} {
		if err := constraints.Check(lockOf(t, "registry.opentofu.org/hashicorp/"+name, "1.5.0", "")); (err == nil) != allowed {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAProviderIsUsedByItsResources(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, map[string]string{
		"main.tf": `
			terraform {
			  required_providers {
			    unused = { source = "acme/unused" }
			    local  = { source = "acme/renamed" }
			  }
			}
			resource "implied_thing" "a" {}
			resource "unused_thing" "b" { provider = local.alias[each.key] }
			module "child" {}`,
		"main_override.tf":          `resource "unused_thing" "b" { name = "b" }`,
		"child/main.tf.json":        `{"data": {"other_thing": {"c": {"provider": "quoted.alias"}}}}`,
		"data/modules/modules.json": `{"Modules": [{"Key": "child", "Dir": "child"}]}`,
	})
	var got []string
	for provider := range UsedProviders(cliconfig.Terraform, ".", "data") {
		got = append(got, provider.ForDisplay())
	}
	slices.Sort(got)
	if want := []string{"acme/renamed", "hashicorp/implied", "hashicorp/quoted"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// FuzzModules checks that no module and no list of installed modules keeps a reader from returning valid addresses.
func FuzzModules(f *testing.F) {
	const callsItself = `{"Modules": [{"Key": "a", "Dir": "."}, {"Key": "a.a", "Dir": "."}]}`
	f.Add("terraform {\nrequired_providers {\nx = { source = \"a/b\", version = 1 }\n}\n}\nmodule \"a\" {}\ndata \"x_y\" \"z\" {}", false, callsItself)
	f.Add(`{"provider": {"x": {"version": null}}, "resource": {"_": {"z": {"provider": "${x.y}"}}}}`, true, "")
	f.Fuzz(func(t *testing.T, content string, isJSON bool, installed string) {
		dir, name := t.TempDir(), "main.tf"
		if isJSON {
			name += ".json"
		}
		write(t, map[string]string{filepath.Join(dir, name): content, filepath.Join(dir, "modules", "modules.json"): installed})
		constraints := ReadConstraints(cliconfig.Terraform, dir, dir)
		for _, provider := range slices.AppendSeq(slices.Collect(maps.Keys(constraints)), maps.Keys(UsedProviders(cliconfig.Terraform, dir, dir))) {
			_ = constraints.Check(Lock{Provider: provider, Version: goversion.Must(goversion.NewSemver("1.0.0"))})
			if parts := strings.Split(provider.String(), "/"); len(parts) != 3 || slices.Contains(parts, "") {
				t.Errorf("the address is %q", provider)
			}
		}
	})
}

// FuzzParse checks that no lock leads out of the folder of the installed providers.
func FuzzParse(f *testing.F) {
	f.Add(example)
	f.Add(`provider "../a/b" { version = "1" }`)
	f.Fuzz(func(t *testing.T, content string) {
		locks, _ := parse([]byte(content), Name)
		for _, lock := range locks {
			if dir := lock.Provider.String() + "/" + lock.Version.Original(); !filepath.IsLocal(dir) || strings.Count(filepath.Clean(dir), "/") != 3 {
				t.Errorf("the package would be in %s", dir)
			}
		}
	})
}
