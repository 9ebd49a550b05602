package remote

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheWorkspaceIsTheOneThatTheCLIWouldUse(t *testing.T) {
	const (
		prefixed = `"remote", "config": {"hostname": "h.test", "organization": "o", "token": null, "workspaces": {"name": null, "prefix": "app-"}}`
		tagged   = `"cloud", "config": {"hostname": null, "organization": null, "workspaces": {"tags": ["a"]}}`
	)
	for _, test := range []struct{ backend, variable, want string }{
		{prefixed, "", "h.test/o/app-selected"},
		{prefixed, "TF_WORKSPACE=blue", "h.test/o/app-blue"},
		{prefixed, "TF_FORCE_LOCAL_BACKEND=1", ""},
		{tagged, "TF_CLOUD_ORGANIZATION=acme", "app.terraform.io/acme/selected"},
		{`"s3", "config": {"token": 1}`, "", ""},
	} {
		t.Run(test.want, func(t *testing.T) {
			if name, value, ok := strings.Cut(test.variable, "="); ok {
				t.Setenv(name, value)
			}
			dir := t.TempDir()
			err := errors.Join(
				os.WriteFile(filepath.Join(dir, "terraform.tfstate"), []byte(`{"backend": {"type": `+test.backend+`}}`), 0o600),
				os.WriteFile(filepath.Join(dir, "environment"), []byte("selected\n"), 0o600))
			if err != nil {
				t.Fatal(err)
			}
			if got, ok := FindWorkspace(dir); ok != (test.want != "") || ok && got.String() != test.want {
				t.Errorf("got %s, %t", got, ok)
			}
		})
	}
}
