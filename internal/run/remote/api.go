package remote

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"time"

	svchost "github.com/hashicorp/terraform-svchost"
	"github.com/hashicorp/terraform-svchost/auth"
	"github.com/hashicorp/terraform-svchost/disco"

	"terraform.local/asplanned/internal/files/cliconfig"
)

// RunsRemotely asks the service what the CLI is about to ask it, with the same
// credentials. It only reads.
func (w Workspace) RunsRemotely(cli cliconfig.CLI, config cliconfig.Config) (bool, error) {
	host, err := svchost.ForComparison(w.host)
	if err != nil {
		return false, err
	}
	token := cmp.Or(w.token, config.Token(host))
	if token == "" {
		if token, err = askHelper(cli, config, host); err != nil {
			return false, err
		}
	}
	api, err := discover(host, token, config)
	if err != nil {
		return false, err
	}
	organization := api.JoinPath("organizations", url.PathEscape(w.organization))
	workspace, err := get(organization.JoinPath("workspaces", url.PathEscape(w.name)), token)
	if err != nil || workspace.ExecutionMode == "local" {
		return false, err
	}
	// An organization may not be entitled to remote runs at all.
	entitlements, err := get(organization.JoinPath("entitlement-set"), token)
	return entitlements.Operations, err
}

func askHelper(cli cliconfig.CLI, config cliconfig.Config, host svchost.Hostname) (string, error) {
	name, args := config.CredentialsHelper()
	dir, err := cli.Dir()
	if name == "" || err != nil {
		return "", err
	}
	for _, folder := range []string{"plugins", "plugins/" + runtime.GOOS + "_" + runtime.GOARCH} {
		// Glob fails only on a malformed pattern.
		programs, _ := fs.Glob(os.DirFS(dir), folder+"/terraform-credentials-"+name+"*")
		if len(programs) == 0 {
			continue
		}
		program, err := filepath.Abs(filepath.Join(dir, programs[len(programs)-1]))
		if err != nil {
			return "", err
		}
		credentials, err := auth.HelperProgramCredentialsSource(program, args...).ForHost(host)
		if credentials == nil {
			return "", err
		}
		return credentials.Token(), nil
	}
	return "", nil
}

func discover(host svchost.Hostname, token string, config cliconfig.Config) (*url.URL, error) {
	// The library writes debug lines to the standard logger.
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard)

	services := disco.New()
	if token != "" {
		services.SetCredentialsSource(auth.StaticCredentialsSource(map[svchost.Hostname]map[string]any{host: {"token": token}}))
	}
	if fixed := config.Services(host); fixed != nil {
		urls := map[string]any{}
		for id, address := range fixed {
			urls[id] = address
		}
		services.ForceHostServices(host, urls)
	}
	// The remote backend asks for the first, and the cloud block for the second.
	if api, err := services.DiscoverServiceURL(host, "tfe.v2.1"); !errors.As(err, new(*disco.ErrVersionNotSupported)) {
		return api, err
	}
	return services.DiscoverServiceURL(host, "tfe.v2")
}

// attributes are those that we need of a workspace and of an entitlement set.
type attributes struct {
	ExecutionMode string `json:"execution-mode"`
	Operations    bool   `json:"operations"`
}

func get(address *url.URL, token string) (attributes, error) {
	request, err := http.NewRequest(http.MethodGet, address.String(), nil)
	if err != nil {
		return attributes{}, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Accept", "application/vnd.api+json")
	response, err := (&http.Client{Timeout: 30 * time.Second}).Do(request)
	if err != nil {
		return attributes{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return attributes{}, fmt.Errorf("%s answered %s", address.Redacted(), response.Status)
	}
	var document struct {
		Data struct{ Attributes attributes }
	}
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&document)
	return document.Data.Attributes, err
}
