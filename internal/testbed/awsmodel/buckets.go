package awsmodel

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

// MinimumSizeHeader carries the minimum size of the objects that transition.
const MinimumSizeHeader = "X-Amz-Transition-Default-Minimum-Object-Size"

const defaultMinimumSize = "all_storage_classes_128K"

// StaleWindow is how long after a write Options.Alternate serves what it replaced.
const StaleWindow = 30 * time.Second

type bucket struct {
	region            string
	current, previous lifecycle
	// stale is how many more reads answer with previous; lag is what each write
	// sets it to.
	stale, lag int
	// replaced holds what each write replaced, and when.
	replaced []version
}

type version struct {
	lifecycle
	replacedAt time.Time
}

type lifecycle struct {
	XMLName     xml.Name `xml:"LifecycleConfiguration"`
	Rules       []rule   `xml:"Rule"`
	minimumSize string
}

// AddBucket creates a bucket with no rules, in place of any of that name.
func (m *Model) AddBucket(name, region string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.buckets[name] = &bucket{region: region}
}

// RemoveBucket deletes a bucket.
func (m *Model) RemoveBucket(name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.buckets, name)
}

// Rules returns the XML inside each Rule element of a bucket.
func (m *Model) Rules(name string) []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	var rules []string
	if b := m.buckets[name]; b != nil {
		for _, r := range b.current.Rules {
			encoded, _ := xml.Marshal(r) // a rule holds nothing that XML cannot
			rules = append(rules, strings.TrimSuffix(strings.TrimPrefix(string(encoded), "<Rule>"), "</Rule>"))
		}
	}
	return rules
}

// SetRules writes rules, in the form that Rules returns, as another client
// would. With none, it deletes the configuration.
func (m *Model) SetRules(name string, rules ...string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	b := m.buckets[name]
	if b == nil {
		return fmt.Errorf("there is no bucket %q", name)
	}
	if len(rules) == 0 {
		m.write(b, lifecycle{})
		return nil
	}
	body := "<LifecycleConfiguration><Rule>" + strings.Join(rules, "</Rule><Rule>") + "</Rule></LifecycleConfiguration>"
	return errorOf(m.putLifecycle(b, Request{Target: name, Body: body}))
}

// SetMinimumSize changes the minimum size for transitions of a bucket's rules.
func (m *Model) SetMinimumSize(name, size string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.buckets[name].current.minimumSize = size
}

func errorOf(answer reply) error {
	if refused, ok := answer.body.(refusal); ok {
		return fmt.Errorf("%s: %s", refused.Code, refused.Message)
	}
	return nil
}

// Lag makes so many reads after each write answer with what the write replaced.
func (m *Model) Lag(name string, reads int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.buckets[name].lag = reads
}

// ServeStale makes the next reads answer with what the last write replaced.
func (m *Model) ServeStale(name string, reads int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.buckets[name].stale = reads
}

func (m *Model) write(b *bucket, next lifecycle) {
	b.replaced = append(b.replaced, version{b.current, m.options.Now()})
	b.previous, b.current = b.current, next
	b.stale = b.lag
}

// visible returns the rules that one read gets.
func (m *Model) visible(b *bucket) lifecycle {
	if b.stale > 0 {
		b.stale--
		return b.previous
	}
	b.replaced = slices.DeleteFunc(b.replaced, func(v version) bool { return m.options.Now().Sub(v.replacedAt) >= StaleWindow })
	if random := m.options.Alternate; random != nil && len(b.replaced) > 0 && random.IntN(2) == 0 {
		return b.replaced[random.IntN(len(b.replaced))].lifecycle
	}
	return b.current
}

func (m *Model) serveLifecycle(request Request) reply {
	if m.options.AnyName && m.buckets[request.Target] == nil {
		m.buckets[request.Target] = &bucket{region: request.Region}
	}
	b := m.buckets[request.Target]
	switch {
	case b == nil:
		return refuse(http.StatusNotFound, "NoSuchBucket", "The specified bucket does not exist")
	case b.region != request.Region:
		moved := refuse(http.StatusMovedPermanently, "PermanentRedirect", "The bucket must be addressed using the specified endpoint")
		moved.header = map[string]string{"X-Amz-Bucket-Region": b.region}
		return moved
	case m.accountOf(request) != m.options.Account, cmp.Or(request.Header.Get("X-Amz-Expected-Bucket-Owner"), m.options.Account) != m.options.Account:
		return refuse(http.StatusForbidden, "AccessDenied", "Access Denied")
	case strings.HasSuffix(request.Target, "--x-s3") && request.Header.Get("X-Amz-Expected-Bucket-Owner") != "":
		return refuse(http.StatusNotImplemented, "NotImplemented", "A directory bucket takes no expected owner")
	case request.Operation == PutLifecycle:
		if request.Header.Get("Content-Md5") == "" && (m.options.NeedsMD5 || request.Header.Get("X-Amz-Checksum-Crc32") == "") {
			return refuse(http.StatusBadRequest, "InvalidRequest", "Missing required header for this request: Content-MD5")
		}
		return m.putLifecycle(b, request)
	case request.Operation == DeleteLifecycle:
		m.write(b, lifecycle{})
		return reply{status: http.StatusNoContent}
	}
	seen := m.visible(b)
	if len(seen.Rules) == 0 {
		return refuse(http.StatusNotFound, "NoSuchLifecycleConfiguration", "The lifecycle configuration does not exist")
	}
	return reply{header: seen.header(), body: seen}
}

func (l lifecycle) header() map[string]string {
	if l.minimumSize == "" {
		return nil
	}
	return map[string]string{MinimumSizeHeader: l.minimumSize}
}

func (m *Model) putLifecycle(b *bucket, request Request) reply {
	var sent, kept lifecycle
	if err := xml.Unmarshal([]byte(request.Body), &sent); err != nil {
		return refuse(http.StatusBadRequest, "MalformedXML", "%v", err)
	}
	directory := strings.HasSuffix(request.Target, "--x-s3")
	if refused := checkRules(sent.Rules, directory); refused != nil {
		return reply{status: http.StatusBadRequest, body: *refused}
	}
	body := request.Body
	for _, element := range m.options.Drops {
		body = regexp.MustCompile("<"+element+">.*?</"+element+">").ReplaceAllString(body, "")
	}
	if err := xml.Unmarshal([]byte(body), &kept); err != nil {
		return refuse(http.StatusInternalServerError, "InternalError", "%v", err)
	}
	if !m.options.NoMinimumSize && !directory {
		kept.minimumSize = cmp.Or(request.Header.Get(MinimumSizeHeader), defaultMinimumSize)
		if !slices.Contains([]string{defaultMinimumSize, "varies_by_storage_class"}, kept.minimumSize) {
			return refuse(http.StatusBadRequest, "InvalidRequest", "Invalid TransitionDefaultMinimumObjectSize found: %s", kept.minimumSize)
		}
	}
	for i := range kept.Rules {
		if kept.Rules[i].ID == "" {
			m.serial++
			kept.Rules[i].ID = fmt.Sprintf("made-up-%d", m.serial)
		}
	}
	m.write(b, kept)
	return reply{header: kept.header()}
}
