// Package awsmodel serves a strict model of S3's lifecycle API and of Auto
// Scaling's scheduled actions, with as much of STS as it takes to sign in.
//
// It follows the API models, the user guides and public reports. It has never
// been compared with AWS itself, and shares no code with the provider. It reads
// a request's signature for its key, region and service, but does not verify it.
package awsmodel

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// The default account, and the region of what names no other.
const (
	Account = "123456789012"
	Region  = "us-east-1"
)

// Options choose among behaviours. The zero value is a consistent AWS on the
// real clock.
type Options struct {
	Now func() time.Time
	// Account owns everything.
	Account string
	// AnyName makes each bucket and group exist from its first mention.
	AnyName bool
	// OmittedValuesStay makes a Put of an existing action keep what the request
	// leaves out, as older documentation says it does.
	OmittedValuesStay bool
	// SparsePages makes Describe look at one action for each page, so that a
	// search by name goes through empty pages.
	SparsePages bool
	// Drops names the XML elements that the store accepts and then forgets, as
	// S3-compatible stores do.
	Drops []string
	// NoMinimumSize makes the store ignore the header for the minimum size of
	// transitions, and never send it.
	NoMinimumSize bool
	// NeedsMD5 makes the store know no checksum but Content-MD5, as older ones do.
	NeedsMD5 bool
	// Alternate makes half of all reads of a bucket's rules answer with any that were
	// replaced within StaleWindow, as S3 is reported to. It is the source of chance.
	Alternate *rand.Rand
	// OnRequest is called before each request is served, and may hold it up.
	OnRequest func(Request)
}

// A Model is one running server. It is safe for concurrent use.
type Model struct {
	// URL is the endpoint of every service.
	URL string

	options Options
	server  *httptest.Server
	closing chan struct{}

	mu       sync.Mutex
	buckets  map[string]*bucket
	groups   map[string]*group
	sessions map[string]string // access key → account
	faults   []*Fault
	requests []Request
	serial   int
}

// Start serves a model on a loopback port.
func Start(options Options) *Model {
	if options.Now == nil {
		options.Now = time.Now
	}
	options.Account = cmp.Or(options.Account, Account)
	m := &Model{
		options: options, closing: make(chan struct{}),
		buckets: map[string]*bucket{}, groups: map[string]*group{}, sessions: map[string]string{},
	}
	m.server = httptest.NewServer(m)
	m.URL = m.server.URL
	return m
}

// Close stops the server.
func (m *Model) Close() {
	close(m.closing)
	m.server.Close()
}

// Arguments returns the HCL that leads a provider here and nowhere else, in a
// region. It suits both an official `provider "aws"` block and our `aws` block.
func (m *Model) Arguments(region string) string {
	return fmt.Sprintf(`
  region                  = %q
  s3_use_path_style       = true
  skip_metadata_api_check = true
  endpoints {
    autoscaling = %[2]q
    ec2         = %[2]q
    iam         = %[2]q
    s3          = %[2]q
    sts         = %[2]q
  }
`, region, m.URL)
}

// A Request is one call that the model received.
type Request struct {
	// Operation is the API's name for it, such as "DeleteBucketLifecycle".
	Operation string
	// Target is the bucket or the group.
	Target            string
	Region, AccessKey string
	Header            http.Header
	// Form holds the parameters of Auto Scaling and STS.
	Form url.Values
	Body string

	service string
}

// Requests lists the calls so far whose operation starts with one of the
// prefixes, or all of them.
func (m *Model) Requests(prefixes ...string) []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.requests), func(r Request) bool {
		return len(prefixes) > 0 && !slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(r.Operation, p) })
	})
}

// Writes lists the calls so far that would change a bucket or a group.
func (m *Model) Writes() []Request { return m.Requests("Put", "Delete") }

// A reply has a body that encoding/xml can write, or none.
type reply struct {
	status int
	header map[string]string
	body   any
}

// A refusal is an API error, which each protocol wraps in its own way.
type refusal struct {
	XMLName xml.Name `xml:"Error"`
	Code    string
	Message string
}

func refuse(status int, code, format string, args ...any) reply {
	return reply{status: status, body: refusal{Code: code, Message: fmt.Sprintf(format, args...)}}
}

// ServeHTTP lets a test put the model behind a server of its own, such as one
// with TLS.
func (m *Model) ServeHTTP(w http.ResponseWriter, raw *http.Request) {
	body, err := io.ReadAll(raw.Body)
	if err != nil {
		return
	}
	request := parseRequest(raw, string(body))
	if m.options.OnRequest != nil {
		m.options.OnRequest(request)
	}
	answer, hang := m.answer(request)
	if hang {
		select {
		case <-raw.Context().Done():
		case <-m.closing:
		}
		return
	}
	if refused, ok := answer.body.(refusal); ok && request.service != "s3" {
		answer.body = struct {
			XMLName xml.Name `xml:"ErrorResponse"`
			Error   refusal
		}{Error: refused}
	}
	var encoded bytes.Buffer
	if err := xml.NewEncoder(&encoded).Encode(answer.body); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	for name, value := range answer.header {
		w.Header().Set(name, value)
	}
	w.Header().Set("Content-Type", "text/xml")
	w.WriteHeader(cmp.Or(answer.status, http.StatusOK))
	_, _ = encoded.WriteTo(w) // a client that has left needs no answer
}

func parseRequest(raw *http.Request, body string) Request {
	request := Request{Header: raw.Header, Body: body}
	// Credential=KEY/DATE/REGION/SERVICE/aws4_request
	_, credential, _ := strings.Cut(raw.Header.Get("Authorization"), "Credential=")
	if scope := strings.Split(credential, "/"); len(scope) > 4 {
		request.AccessKey, request.Region, request.service = scope[0], scope[2], strings.TrimSuffix(scope[3], "express")
	}
	if request.service != "s3" {
		request.Form, _ = url.ParseQuery(body) // a malformed form names no operation
		request.Operation, request.Target = request.Form.Get("Action"), request.Form.Get("AutoScalingGroupName")
		return request
	}
	request.Target, request.Operation = strings.Trim(raw.URL.Path, "/"), raw.Method+" "+raw.URL.RequestURI()
	if raw.URL.Query().Has("lifecycle") {
		request.Operation = map[string]string{
			http.MethodGet:    GetLifecycle,
			http.MethodPut:    PutLifecycle,
			http.MethodDelete: DeleteLifecycle,
		}[raw.Method]
	}
	return request
}

func (m *Model) answer(request Request) (answer reply, hang bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	fault := m.faultFor(request)
	if fault == nil || fault.TakesEffect {
		answer = m.dispatch(request)
	}
	if fault != nil && fault.Empty {
		return queryReply(request.Operation, struct{}{}), false
	}
	if fault != nil {
		return refuse(fault.Status, fault.Code, "injected fault"), fault.Hang
	}
	return answer, false
}

func (m *Model) dispatch(request Request) reply {
	switch request.Operation {
	case GetLifecycle, PutLifecycle, DeleteLifecycle:
		return m.serveLifecycle(request)
	case DescribeActions, PutAction, DeleteAction:
		return m.serveActions(request)
	case GetCallerIdentity, AssumeRole, AssumeRoleWithWebIdentity:
		return m.serveSTS(request)
	case "DescribeAccountAttributes":
		// Version 4 of the official provider asks EC2 this when it starts, and
		// retries for minutes if it cannot read the answer.
		return queryReply(request.Operation, struct{}{})
	}
	return refuse(http.StatusBadRequest, "InvalidAction", "the model has no operation %q", request.Operation)
}

// queryReply wraps a result as the query protocol does.
func queryReply(operation string, result any) reply {
	return reply{body: queryResponse{operation, result}}
}

type queryResponse struct {
	operation string
	result    any
}

func (q queryResponse) MarshalXML(e *xml.Encoder, start xml.StartElement) error {
	start.Name.Local = q.operation + "Response"
	if err := e.EncodeToken(start); err != nil {
		return err
	}
	if err := e.EncodeElement(q.result, xml.StartElement{Name: xml.Name{Local: q.operation + "Result"}}); err != nil {
		return err
	}
	return e.EncodeToken(start.End())
}
