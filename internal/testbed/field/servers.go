package field

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"terraform.local/asplanned/internal/testbed/bind"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/consul"
	"terraform.local/asplanned/internal/testbed/moto"
	"terraform.local/asplanned/internal/testbed/postgres"
	"terraform.local/asplanned/internal/testbed/tools"
	"terraform.local/asplanned/internal/testbed/vault"
)

var (
	// scratch holds what the cases share: the servers' homes, and a cache folder.
	scratch string
	running struct {
		sync.Mutex
		servers []stopper
	}
)

type stopper interface{ Stop() }

// Main is clitest.Main for a package that plays cases. It also stops the servers that they started.
func Main(m *testing.M) int {
	var err error
	if scratch, err = os.MkdirTemp("", "asplanned-field-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(scratch)
	defer func() {
		for _, server := range running.servers {
			server.Stop()
		}
	}()
	return clitest.Main(m)
}

// shared returns a function that gives every case the same server, which it starts on first use.
func shared[S stopper](start func(ctx context.Context, dir string) (S, error)) func(testing.TB) S {
	once := sync.OnceValues(func() (server S, err error) {
		dir, err := os.MkdirTemp(scratch, "server-")
		if err != nil {
			return server, err
		}
		if server, err = start(context.Background(), dir); err != nil {
			return server, err
		}
		running.Lock()
		defer running.Unlock()
		running.servers = append(running.servers, server)
		return server, nil
	})
	return func(t testing.TB) S {
		t.Helper()
		server, err := once()
		must(t, err)
		return server
	}
}

var (
	sharedMoto     = shared(moto.Start)
	sharedVault    = shared(vault.Start)
	sharedConsul   = shared(consul.Start)
	sharedBIND     = shared(bind.Start)
	sharedPostgres = shared(func(ctx context.Context, _ string) (*postgres.Server, error) {
		return postgres.Start(ctx)
	})
)

// A connection leads a provider, and a case's shell commands, to a server.
type connection struct {
	arguments string   // for the provider's block
	env       []string // for every command
	shellEnv  []string // only for Between and Check, so that a provider depends on its block alone
	clientDir string   // for PATH, if a client comes with the server
}

// connect starts the server that a provider needs, unless it runs.
func connect(t testing.TB, provider, version string) connection {
	t.Helper()
	switch provider {
	case "aws":
		s := sharedMoto(t)
		return connection{arguments: s.Arguments(), env: s.Environment()}
	case "consul":
		s := sharedConsul(t)
		return connection{
			arguments: s.Arguments(), shellEnv: []string{"CONSUL_HTTP_ADDR=" + s.Address},
			clientDir: tools.Consul.BinDir(),
		}
	case "dns":
		s := sharedBIND(t)
		return connection{
			arguments: s.Arguments(), shellEnv: []string{"DNS_PORT=" + s.Port}, clientDir: tools.BIND.BinDir(),
		}
	case "postgresql":
		s := sharedPostgres(t)
		return connection{arguments: s.Arguments(), env: s.Environment(), clientDir: tools.PostgreSQL.BinDir()}
	case "vault":
		s := sharedVault(t)
		return connection{
			// Unlike s.Arguments, these suit every release of the provider.
			arguments: fmt.Sprintf("\n  address = %q\n  token   = %q\n", s.URL, vault.Token),
			shellEnv: []string{
				"VAULT_ADDR=" + s.URL, "VAULT_TOKEN=" + vault.Token, "DBUS_SESSION_BUS_ADDRESS=" + os.DevNull,
			},
			clientDir: tools.Vault.BinDir(),
		}
	case "helm", "kubectl", "kubernetes":
		kubeconfig := clitest.SharedCluster(t).Kubeconfig
		format := "\n  config_path = %q\n"
		switch {
		case provider == "helm" && strings.HasPrefix(version, "2."):
			format = "\n  kubernetes {\n    config_path = %q\n  }\n"
		case provider == "helm":
			format = "\n  kubernetes = { config_path = %q }\n"
		}
		return connection{arguments: fmt.Sprintf(format, kubeconfig), shellEnv: []string{"KUBECONFIG=" + kubeconfig}}
	case "cloudinit", "local", "null", "random", "time", "tls":
		return connection{arguments: "\n"}
	}
	t.Fatalf("the test bed has no server for the provider %q: add one to field.connect", provider)
	return connection{}
}
