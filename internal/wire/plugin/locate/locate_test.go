package locate

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, name string, content []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, content, 0o600)); err != nil {
		t.Fatal(err)
	}
}

// zipped returns an archive in which each file holds its name.
func zipped(t *testing.T, names ...string) []byte {
	t.Helper()
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, name := range names {
		file, err := archive.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(file, name)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}

func TestAMirrorMayBePackedOrUnpacked(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("TF_CLI_CONFIG_FILE", "settings.tfrc")
	write(t, "settings.tfrc", []byte("provider_installation {\n  filesystem_mirror {\n    path = \"mirror\"\n  }\n}\n"))
	const folder = "mirror/example.test/acme/shop/"
	archive := func(version string) string {
		return folder + "terraform-provider-shop_" + version + "_" + Platform + ".zip"
	}
	write(t, folder+"1.9.0/"+Platform+"/terraform-provider-shop_v1.9.0", []byte("terraform-provider-shop_v1.9.0"))
	write(t, archive("1.10.0"), zipped(t, "LICENSE", "terraform-provider-shop_v1.10.0_x5"))
	write(t, folder+"terraform-provider-shop_2.0.0_plan9_arm.zip", nil)
	write(t, archive("0.1.0"), zipped(t, "terraform-provider-shop/../../outside"))
	write(t, archive("0.2.0"), []byte("cut off"))
	for argument, want := range map[string]string{
		"acme/shop":       "example.test/acme/shop 1.10.0 terraform-provider-shop_v1.10.0_x5",
		archive("1.10.0"): "example.test/acme/shop 1.10.0 terraform-provider-shop_v1.10.0_x5",
		"acme/shop@1.9.0": "example.test/acme/shop 1.9.0 terraform-provider-shop_v1.9.0",
		"acme/shop@2.0.0": "no provider of that name for " + Platform,
		"acme/shop@0.1.0": "is not a valid provider archive",
		"acme/shop@0.2.0": "not a valid zip file",
	} {
		p, err := Find(t.Context(), argument, t.TempDir())
		got := fmt.Sprint(err)
		if err == nil {
			content, _ := os.ReadFile(p.Binary)
			got = p.Source() + " " + p.Version + " " + string(content)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", argument, got, want)
		}
	}
}
