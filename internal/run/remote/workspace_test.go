package remote

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func newDataDir(t *testing.T, backendState, selected string) string {
	t.Helper()
	dir := t.TempDir()
	err := errors.Join(
		os.WriteFile(filepath.Join(dir, "terraform.tfstate"), []byte(backendState), 0o600),
		os.WriteFile(filepath.Join(dir, "environment"), []byte(selected), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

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
			dir := newDataDir(t, `{"backend": {"type": `+test.backend+`}}`, "selected\n")
			if got, ok := FindWorkspace(dir); ok != (test.want != "") || ok && got.String() != test.want {
				t.Errorf("got %s, %t", got, ok)
			}
		})
	}
}

// FuzzFindWorkspace checks that a workspace is either not found, or has a host and a name to ask for.
func FuzzFindWorkspace(f *testing.F) {
	f.Add(`{"backend": {"type": "remote", "config": {"workspaces": {"prefix": "app-"}}}}`, "app-\r\n")
	f.Add(`{"backend": {"type": "cloud", "config": {"hostname": 1, "workspaces": []}}}`, " ")
	f.Fuzz(func(t *testing.T, backendState, selected string) {
		if w, ok := FindWorkspace(newDataDir(t, backendState, selected)); ok && (w.host == "" || w.name == "") {
			t.Errorf("found %s", w)
		}
	})
}
