package manifest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"sigs.k8s.io/yaml"

	"terraform.local/asplanned/internal/testbed/cluster"
)

// A probe is one resource named x on a driver, with a site's namespace and proxy but no CLI.
type probe struct {
	*site
	*driver
	t     *testing.T
	state snapshot
}

func newProbe(t *testing.T, options cluster.Object) *probe {
	t.Helper()
	t.Parallel()
	s := &site{t: t, namespace: newNamespace(t), proxy: shared.NewProxy()}
	t.Cleanup(s.proxy.Close)
	return &probe{site: s, driver: newDriver(t, s.proxy.URL, options), t: t}
}

// object completes YAML fields to the object x of a kind, such as "apps/v1 Deployment".
func (p *probe) object(kind, fields string) cluster.Object {
	p.t.Helper()
	object := cluster.Object{}
	must(p.t, yaml.Unmarshal([]byte(p.expand("{"+fields+"}")), &object))
	object["apiVersion"], object["kind"], _ = strings.Cut(kind, " ")
	metadata, _ := object["metadata"].(cluster.Object)
	if metadata == nil {
		metadata = cluster.Object{}
	}
	metadata["name"], metadata["namespace"], object["metadata"] = "x", p.namespace, metadata
	return object
}

// resource returns a configuration. arguments are YAML fields too.
func (p *probe) resource(kind, fields string, arguments ...string) cty.Value {
	p.t.Helper()
	parsed := cluster.Object{}
	must(p.t, yaml.Unmarshal([]byte("{"+strings.Join(arguments, ",")+"}"), &parsed))
	return p.config(p.object(kind, fields), parsed)
}

const (
	configMapKind  = "v1 ConfigMap"
	secretKind     = "v1 Secret"
	deploymentKind = "apps/v1 Deployment"
	forced         = "field_manager: [{force_conflicts: true}]"
)

// pods returns the fields of a Deployment with this pod spec.
func pods(spec string) string {
	return "spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {" + spec + "}}}"
}

// run plans and applies, and returns what both said.
func (p *probe) run(config cty.Value) messages {
	p.t.Helper()
	proposed := p.plan(p.state, config)
	p.state = proposed.prior
	if proposed.messages.failure() != "" || proposed.isEmpty() {
		return proposed.messages
	}
	var said messages
	p.state, said = p.apply(proposed)
	return append(proposed.messages, said...)
}

// settle applies, and requires success and an empty plan.
func (p *probe) settle(config cty.Value) messages {
	p.t.Helper()
	said := p.run(config)
	if said.failure() != "" {
		p.t.Fatal(said)
	}
	p.expectEmpty(config)
	return said
}

func (p *probe) expectEmpty(config cty.Value) messages {
	p.t.Helper()
	proposed := p.plan(p.state, config)
	if !proposed.isEmpty() || proposed.messages.failure() != "" {
		p.t.Fatalf("the plan is not empty, but starts from %s\n%s", jsonOf(p.t, plain(proposed.before)), proposed.messages)
	}
	return proposed.messages
}

// expectDrift requires an update, and a part of the manifest that it starts from.
func (p *probe) expectDrift(config cty.Value, path, want string) messages {
	p.t.Helper()
	proposed := p.plan(p.state, config)
	if got := fmt.Sprint(cluster.At(plain(proposed.before), "manifest."+path)); proposed.isEmpty() || got != want {
		p.t.Fatalf("the plan (empty: %v) starts from %s = %s, want %s\n%s", proposed.isEmpty(), path, got, want, proposed.messages)
	}
	return proposed.messages
}

// applyAs writes as another state or tool would.
func (p *probe) applyAs(manager, collection string, object cluster.Object) {
	p.t.Helper()
	_, err := shared.Apply(context.WithoutCancel(p.t.Context()), p.expand(collection)+"/x?fieldManager="+manager, jsonOf(p.t, object))
	must(p.t, err)
}

func (m messages) expect(t testing.TB, phrases ...string) messages {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(m.String(), phrase) {
			t.Errorf("the diagnostics lack %q:\n%s", phrase, m)
		}
	}
	return m
}

func (m messages) expectNot(t testing.TB, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(m.String(), phrase) {
			t.Errorf("the diagnostics have %q:\n%s", phrase, m)
		}
	}
}
