package kube

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"

	"terraform.local/asplanned/internal/release"
)

const (
	// requestTimeout is a little over the API server's own limit on a request.
	requestTimeout = 65 * time.Second
	// readAttempts bounds the tries of a GET that meets a passing fault.
	readAttempts = 4
	// throttledAttempts bounds the tries of any request that the server turns
	// away with 429, which means that it did nothing.
	throttledAttempts = 10
	maxRedirects      = 10
)

// A Client talks to one API server. It sets no rate limit of its own:
// Terraform's parallelism bounds it, and it obeys a 429.
type Client struct {
	http    atomic.Pointer[http.Client]
	base    string
	dryRuns DryRunPolicy
	// connect reads the credentials again.
	connect func() (client *http.Client, base string, err error)
	kinds   cache[map[string]resource]
	schemas cache[map[string]*openAPISchema]
	// local says of each apiVersion whether kube-apiserver serves it itself.
	local cache[bool]
}

// NewClient reads the credentials that the settings and the environment name.
// It opens no connection.
func NewClient(settings Settings, getenv func(string) string) (*Client, error) {
	c := &Client{connect: func() (*http.Client, string, error) { return newHTTPClient(settings, getenv) }}
	client, base, err := c.connect()
	if err != nil {
		return nil, errors.New(withoutUserInfo(err.Error()))
	}
	c.http.Store(client)
	c.base = base
	return c, nil
}

// Server returns the API server's address, less any credentials.
func (c *Client) Server() string { return withoutUserInfo(c.base) }

// renewCredentials reads the kubeconfig and the token file again, unless they now
// lead to another server. client-go itself runs an exec plugin again after a 401.
func (c *Client) renewCredentials() {
	if client, base, err := c.connect(); err == nil && base == c.base {
		c.http.Store(client)
	}
}

func newHTTPClient(settings Settings, getenv func(string) string) (*http.Client, string, error) {
	config, err := settings.restConfig(getenv)
	if err != nil {
		return nil, "", err
	}
	config.UserAgent = "terraform-provider-" + release.Name + "/" + release.Version
	config.Timeout = requestTimeout
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, "", err
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, "", fmt.Errorf("loading the cluster's credentials: %w", err)
	}
	// A redirect that turns a write into a GET would pass for a success.
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if next.Method != via[0].Method || len(via) >= maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return client, strings.TrimSuffix(base.String(), "/"), nil
}

type request struct {
	method, path string
	query        url.Values
	contentType  string
	body         []byte
}

func (c *Client) get(ctx context.Context, path string) ([]byte, error) {
	return c.do(ctx, request{method: http.MethodGet, path: path})
}

// do sends a request, and repeats it only where that cannot repeat an effect.
func (c *Client) do(ctx context.Context, r request) ([]byte, error) {
	var pause Backoff
	renewed := false
	for attempt := 1; ; attempt++ {
		body, err := c.send(ctx, r)
		if StatusOf(err).Code == http.StatusUnauthorized && !renewed {
			renewed = true
			c.renewCredentials()
			body, err = c.send(ctx, r)
		}
		status := StatusOf(err)
		again := status.Code == http.StatusTooManyRequests && attempt < throttledAttempts ||
			r.method == http.MethodGet && IsTransient(err) && attempt < readAttempts
		if !again || !pause.Wait(ctx, status.retryAfter) {
			return body, err
		}
	}
}

func (c *Client) send(ctx context.Context, r request) ([]byte, error) {
	address := c.base + r.path
	if len(r.query) > 0 {
		address += "?" + r.query.Encode()
	}
	req, err := http.NewRequestWithContext(ctx, r.method, address, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/json")
	if r.contentType != "" {
		req.Header.Set("Content-Type", r.contentType)
	}
	resp, err := c.http.Load().Do(req)
	if err != nil {
		return nil, &transportError{err}
	}
	defer resp.Body.Close()
	noteWarnings(ctx, resp.Header)
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, &transportError{fmt.Errorf("reading the reply to %s %s: %w", r.method, r.path, err)}
	}
	if resp.StatusCode/100 != 2 {
		return nil, newStatusError(r, resp, body)
	}
	return body, nil
}

// A Backoff spaces out the tries of one operation. Its zero value is ready.
type Backoff struct{ last time.Duration }

// Wait sleeps twice as long as before, up to a second, but at least atLeast. It
// reports false if the context ended first.
func (b *Backoff) Wait(ctx context.Context, atLeast time.Duration) bool {
	b.last = min(max(2*b.last, 50*time.Millisecond), time.Second)
	timer := time.NewTimer(max(b.last, atLeast))
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
