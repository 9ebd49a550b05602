// Package remote tells whether a root module's runs happen on the machines of HCP
// Terraform or a service with its API, where no provider can be wrapped.
package remote

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

// A Workspace is the selected one of a `cloud` block or a "remote" backend.
type Workspace struct {
	host, organization, name string
	// token is the backend's own, if it has one.
	token string
}

func (w Workspace) String() string { return w.host + "/" + w.organization + "/" + w.name }

// FindWorkspace reads what `init` has noted in a data folder. It reports false
// for every backend that only stores state, and before `init`.
func FindWorkspace(dataDir string) (Workspace, bool) {
	var noted struct {
		Backend struct {
			Type   string
			Config struct {
				Hostname, Organization, Token string
				Workspaces                    struct{ Name, Prefix string }
			}
		}
	}
	// The CLI reports a file that it cannot read, and other backends give these names other types.
	content, _ := os.ReadFile(filepath.Join(dataDir, "terraform.tfstate"))
	_ = json.Unmarshal(content, &noted)
	if noted.Backend.Type != "cloud" && noted.Backend.Type != "remote" || os.Getenv("TF_FORCE_LOCAL_BACKEND") != "" {
		return Workspace{}, false
	}
	config := noted.Backend.Config
	w := Workspace{host: config.Hostname, organization: config.Organization, name: config.Workspaces.Name, token: config.Token}
	if noted.Backend.Type == "cloud" {
		w.host = cmp.Or(w.host, os.Getenv("TF_CLOUD_HOSTNAME"))
		w.organization = cmp.Or(w.organization, os.Getenv("TF_CLOUD_ORGANIZATION"))
	}
	w.host = cmp.Or(w.host, "app.terraform.io")
	if w.name == "" {
		selected, _ := os.ReadFile(filepath.Join(dataDir, "environment"))
		name := cmp.Or(os.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default")
		w.name = config.Workspaces.Prefix + strings.TrimPrefix(name, config.Workspaces.Prefix)
	}
	return w, true
}
