// Package cluster runs a real etcd and kube-apiserver on loopback, with a
// mutating webhook and a proxy that injects faults.
//
// No controller runs, so nothing writes a status, empties a namespace or removes
// a finalizer. Never give the cluster an APIService, or a webhook that points at
// a Service: the API server would dial a cluster address.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"terraform.local/asplanned/internal/testbed/daemon"
	"terraform.local/asplanned/internal/testbed/tools"
)

// The bearer tokens that the API server accepts.
const (
	AdminToken = "fake-admin-token"
	// GuestToken belongs to the user "guest", who may use discovery and no more.
	GuestToken = "fake-guest-token"
)

const startTimeout = 2 * time.Minute

// A Cluster is a running API server.
type Cluster struct {
	// URL is the API server's address.
	URL string
	// Certificate and Key are PEM. The one self-signed certificate is that of
	// every server here, and also an administrator's client certificate.
	Certificate, Key string
	// Kubeconfig is the path of a file that leads to the cluster as an administrator.
	Kubeconfig string

	dir       string
	identity  identity
	client    *http.Client
	processes []*daemon.Process
	webhook   *httptest.Server
	hooks     sync.Map // label value → Hook
}

// Start returns a cluster that is ready and empty but for the webhook. The
// context bounds only the start; the caller must call Stop.
func Start(ctx context.Context) (*Cluster, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	dir, err := os.MkdirTemp("", "asplanned-cluster-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir}
	if err := c.start(ctx); err != nil {
		c.Stop()
		return nil, fmt.Errorf("starting the test cluster: %w", err)
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context) (err error) {
	if c.identity, err = newIdentity(); err != nil {
		return err
	}
	addresses, err := daemon.FreeAddresses(3)
	if err != nil {
		return err
	}
	etcd, peer := "http://"+addresses[0], "http://"+addresses[1]
	_, port, _ := strings.Cut(addresses[2], ":")
	c.URL, c.Certificate, c.Key = "https://"+addresses[2], string(c.identity.certificate), string(c.identity.key)
	c.client = &http.Client{Transport: c.identity.transport()}
	file := func(name, content string) string {
		path := filepath.Join(c.dir, name)
		err = errors.Join(err, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	certificate, key := file("tls.crt", c.Certificate), file("tls.key", c.Key)
	tokens := file("tokens.csv", AdminToken+",admin,1,system:masters\n"+GuestToken+",guest,2\n")
	c.Kubeconfig = file("kubeconfig", c.KubeconfigFor(c.URL, AdminToken))
	if err != nil {
		return err
	}

	if err := c.run(tools.Etcd, "--data-dir="+filepath.Join(c.dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer); err != nil {
		return err
	}
	if err := c.run(tools.KubeAPIServer, "--etcd-servers="+etcd,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+port,
		"--tls-cert-file="+certificate, "--tls-private-key-file="+key, "--client-ca-file="+certificate,
		"--token-auth-file="+tokens, "--authorization-mode=RBAC",
		"--service-account-issuer=https://cluster.invalid", "--service-account-key-file="+key, "--service-account-signing-key-file="+key,
		"--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged",
		"--enable-priority-and-fairness=false", "--endpoint-reconciler-type=none", "--disable-admission-plugins=ServiceAccount"); err != nil {
		return err
	}
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
		if err := c.eventually(ctx, func() error { return c.expectOK(ctx, path) }); err != nil {
			return err
		}
	}
	return c.installWebhook(ctx)
}

func (c *Cluster) run(tool tools.Tool, args ...string) error {
	binary, err := tool.Path()
	if err != nil {
		return err
	}
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = c.dir, []string{"HOME=" + c.dir, "GOGC=300"} // collecting garbage is much of their work
	server, err := daemon.Launch(cmd, c.dir)
	if err == nil {
		c.processes = append(c.processes, server)
	}
	return err
}

// eventually repeats a check until it passes, or a server or the context ends.
func (c *Cluster) eventually(ctx context.Context, check func() error) error {
	return daemon.Await(ctx, check, c.processes...)
}

// Stop ends the servers and removes their files.
func (c *Cluster) Stop() {
	for _, p := range slices.Backward(c.processes) {
		p.Stop()
	}
	if c.webhook != nil {
		c.webhook.Close()
	}
	os.RemoveAll(c.dir)
}

// KubeconfigFor returns a kubeconfig for the cluster, or for a Proxy of it.
func (c *Cluster) KubeconfigFor(url, token string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority-data: %s}}]
users: [{name: test, user: {token: %q}}]
`, url, c.identity.bundle(), token)
}
