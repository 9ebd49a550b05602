package oracle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"terraform.local/asplanned/internal/testbed/awsmodel"
)

// A request is what decides whom a call acts as, and where.
type request struct {
	Operation string
	Endpoint  string
	Region    string
	AccessKey string
	// Parameters are those of a call that asks for credentials.
	Parameters string
}

func (r request) fetchesCredentials() bool { return r.Parameters != "" }

// A network stands in for all of AWS on loopback. It is a proxy that forwards
// nothing: it records each request, whatever its host, and answers it itself. Its
// STS is the model's.
type network struct {
	proxyURL string
	// metadataURLs lead to three instances, each with a role and a region of its own.
	metadataURLs [3]string
	containerURL string

	model *awsmodel.Model

	mu       sync.Mutex
	requests []request
}

var instanceRegions = [3]string{"ap-south-1", "ap-east-1", "sa-east-1"}

func startNetwork(t *testing.T) *network {
	forbidLookups(t)
	n := &network{model: awsmodel.Start(awsmodel.Options{})}
	t.Cleanup(n.model.Close)
	serve := func(handler http.Handler) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	secure := httptest.NewTLSServer(http.HandlerFunc(n.answer))
	t.Cleanup(secure.Close)
	n.proxyURL = serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			n.tunnel(w, secure.Listener.Addr().String())
		} else {
			n.answer(w, r)
		}
	}))
	for i, region := range instanceRegions {
		n.metadataURLs[i] = serve(metadataService(region))
	}
	n.containerURL = serve(credentialsOf("container-key"))
	return n
}

// forbidLookups makes a client that passes the proxy by fail before it asks for an address.
func forbidLookups(t *testing.T) {
	resolver := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = resolver })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		t.Error("a client did not use the proxy")
		return nil, errors.New("the tests look up no names")
	}}
}

// tunnel joins the client to our own TLS server, whichever host it asked for.
func (n *network) tunnel(w http.ResponseWriter, address string) {
	server, err := net.Dial("tcp", address)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(server, client) }() // either copy ends when a side hangs up
	_, _ = io.Copy(client, server)
}

var (
	credentialScope = regexp.MustCompile(`Credential=([^/]+)/\d+/([^/]+)/`)
	// The SDK names a session after the time if nothing else names it.
	timedSessionName = regexp.MustCompile(`RoleSessionName=[a-z-]*\d{10,}`)
)

func (n *network) answer(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Connection", "close") // each run has clients of its own, which would leave theirs open
	body, _ := io.ReadAll(r.Body)         // the model refuses a body that was cut short
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	form, _ := url.ParseQuery(string(body))
	seen := request{Operation: form.Get("Action"), Endpoint: r.Host + r.URL.Path}
	if scope := credentialScope.FindStringSubmatch(r.Header.Get("Authorization")); scope != nil {
		seen.AccessKey, seen.Region = scope[1], scope[2]
	}
	switch token := r.Header.Get("X-Amz-Sso_bearer_token"); {
	case token != "":
		seen.Operation, seen.Parameters = "GetRoleCredentials", token+" "+r.URL.RawQuery
		n.record(seen)
		fmt.Fprintf(w, `{"roleCredentials": {"accessKeyId": %q, "secretAccessKey": "s", "sessionToken": "t", "expiration": 4102444800000}}`,
			"sso-"+r.URL.Query().Get("role_name"))
	case r.URL.Query().Has("lifecycle"):
		seen.Operation = awsmodel.DeleteLifecycle
		n.record(seen)
		w.WriteHeader(http.StatusNoContent)
	case seen.Operation == awsmodel.DescribeActions:
		n.record(seen)
		fmt.Fprintf(w, "<%[1]sResponse><%[1]sResult/></%[1]sResponse>", seen.Operation)
	default:
		if form.Has("RoleArn") {
			seen.Parameters = timedSessionName.ReplaceAllString(form.Encode(), "RoleSessionName=")
		}
		n.record(seen)
		n.model.ServeHTTP(w, r)
	}
}

// record keeps the first of equal requests: the library fetches some credentials twice.
func (n *network) record(r request) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Contains(n.requests, r) {
		n.requests = append(n.requests, r)
	}
}

// takeRequests returns the requests since it was last called.
func (n *network) takeRequests() []request {
	n.mu.Lock()
	defer n.mu.Unlock()
	requests := n.requests
	n.requests = nil
	return requests
}

func credentialsOf(accessKey string) http.Handler {
	return text(fmt.Sprintf(`{"Code": "Success", "AccessKeyId": %q, "SecretAccessKey": "s", "Token": "t", "Expiration": "2100-01-01T00:00:00Z"}`, accessKey))
}

func metadataService(region string) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/latest/api/token", text("token"))
	mux.Handle("/latest/dynamic/instance-identity/document", text(fmt.Sprintf(`{"region": %q}`, region)))
	mux.Handle("/latest/meta-data/iam/security-credentials/{$}", text("role"))
	mux.Handle("/latest/meta-data/iam/security-credentials/role", credentialsOf("instance-in-"+region))
	return mux
}

func text(body string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Connection", "close")
		w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "300")
		fmt.Fprint(w, body)
	})
}
