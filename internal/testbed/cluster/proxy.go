package cluster

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync"
)

// A Proxy forwards requests to the API server. It records them, and can inject faults.
type Proxy struct {
	// URL takes the place of the cluster's.
	URL string

	server   *httptest.Server
	upstream http.Handler

	mu       sync.Mutex
	requests []Request
	rules    []*rule
}

// A Request is what a Proxy records of a request.
type Request struct {
	Method, Path string
	DryRun       bool
}

// IsWrite reports whether the request may change the cluster.
func (r Request) IsWrite() bool { return r.Method != http.MethodGet && !r.DryRun }

// A Fault answers in the API server's place. It may use upstream.
type Fault func(w http.ResponseWriter, r *http.Request, upstream http.Handler)

type rule struct {
	match func(Request) bool
	fault Fault
	left  int
}

// Always is the count of a fault that does not pass.
const Always = -1

// NewProxy starts a proxy, which the caller must close.
func (c *Cluster) NewProxy() *Proxy {
	p := &Proxy{upstream: &httputil.ReverseProxy{
		Transport: c.client.Transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, _ = strings.Cut(c.URL, "://")
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}}
	p.server = c.identity.serve(http.HandlerFunc(p.serve))
	p.URL = p.server.URL
	return p
}

// Close stops the proxy. Its address then refuses connections.
func (p *Proxy) Close() { p.server.Close() }

// Inject gives the fault to the next count requests that match. Of several rules
// that match, the earliest is used.
func (p *Proxy) Inject(count int, match func(Request) bool, fault Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = append(p.rules, &rule{match, fault, count})
}

// Heal removes every fault.
func (p *Proxy) Heal() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = nil
}

// TakeRequests returns the requests since it was last called.
func (p *Proxy) TakeRequests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := p.requests
	p.requests = nil
	return requests
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	if fault := p.note(Request{Method: r.Method, Path: r.URL.Path, DryRun: r.URL.Query().Has("dryRun")}); fault != nil {
		fault(w, r, p.upstream)
	} else {
		p.upstream.ServeHTTP(w, r)
	}
}

func (p *Proxy) note(request Request) Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, request)
	for _, rule := range p.rules {
		if rule.left != 0 && rule.match(request) {
			rule.left--
			return rule.fault
		}
	}
	return nil
}

// Page answers as a gateway would, with a page that is not a Kubernetes status.
func Page(code int) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(code)
		fmt.Fprintf(w, "<html><h1>%s</h1></html>", http.StatusText(code))
	}
}

// DropConnection hangs up before the request reaches the API server.
func DropConnection(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// LoseReply lets the request take effect, and then hangs up.
func LoseReply(_ http.ResponseWriter, r *http.Request, upstream http.Handler) {
	upstream.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}
