package manifest_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/testbed/cluster"
)

// What servers and webhooks say, and what of it may be shown.

// answering is a fault that gives a Status. It stands in for servers that the test bed lacks.
func answering(code int, fields string) cluster.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(code)
		fmt.Fprintf(w, `{"kind":"Status",%s}`, fields)
	}
}

func TestAWebhooksDenialOfADryRunIsAWarningWhateverItsCode(t *testing.T) {
	p := newProbe(t, nil)
	details := cluster.Object{"name": "x", "kind": "configmaps", "causes": []any{cluster.Object{"field": "data", "reason": "FieldValueInvalid"}}}
	for code, reason := range map[int]string{400: "BadRequest", 404: "NotFound", 409: "Conflict", 422: "Invalid", 500: "InternalError"} {
		shared.SetHook(p.namespace, func(_, _ cluster.Object) error {
			return cluster.Denial{"code": code, "reason": reason, "message": "the host is taken", "details": details}
		})
		p.plan(snapshot{}, p.resource(configMapKind, "metadata: {labels: {hook: NS}}")).messages.
			expect(t, "Warning", "the host is taken", fmt.Sprint("HTTP ", code)).expectNot(t, "Error", "already exists")
	}
}

func TestNoMessageQuotesAValue(t *testing.T) {
	p := newProbe(t, nil)
	job := func(password string) cty.Value {
		return p.resource("batch/v1 Job",
			"spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: db, env: [{name: P, value: "+password+"}]}]}}}")
	}
	p.settle(job("first-secret"))
	said := p.run(job("second-secret")).expect(t, "Change cannot be made in place", "spec.template: Invalid value: field is immutable")
	said.expectNot(t, "first-secret", "second-secret")
	if len(said[0].Detail) > 600 {
		t.Errorf("the warning is long: %s", said[0].Detail)
	}

	for _, kind := range []string{secretKind, configMapKind} {
		for _, field := range []string{"reason", "message"} {
			shared.SetHook(p.namespace, func(_, _ cluster.Object) error {
				return cluster.Denial{"code": 400, field: "weak: Sup3rS3cret " + encoded("Sup3rS3cret")}
			})
			section := map[string]string{secretKind: "stringData", configMapKind: "data"}[kind]
			p.plan(snapshot{}, p.resource(kind, "metadata: {labels: {hook: NS}}, "+section+": {p: Sup3rS3cret}")).messages.
				expect(t, `admission webhook "hooks.example.test"`).expectNot(t, "Sup3rS3cret", encoded("Sup3rS3cret"))
		}
	}
}

func TestAFailedReadQuotesNoValue(t *testing.T) {
	p := newProbe(t, nil)
	config := p.resource(configMapKind, "data: {p: Sup3rS3cret}")
	p.settle(config)
	p.proxy.Inject(cluster.Always, func(r cluster.Request) bool { return r.Path == p.expand(configMaps+"/x") },
		answering(http.StatusInternalServerError, `"message":"conversion webhook failed: cannot parse Sup3rS3cret"`))
	p.plan(p.state, config).messages.expect(t, "Error: Cannot read the object", "conversion webhook failed").expectNot(t, "Sup3rS3cret")
}

func TestTheServersWarningsAreShown(t *testing.T) {
	p := newProbe(t, nil)
	p.patch("/api/v1/namespaces/NS", `{"metadata":{"labels":{"pod-security.kubernetes.io/warn":"baseline"}}}`)
	config := p.resource(deploymentKind, pods("hostNetwork: true, containers: [{name: c, image: c}]"))
	p.eventually("the label counts", func() bool { return len(p.plan(snapshot{}, config).messages) > 0 })
	_, said := p.apply(p.plan(snapshot{}, config))
	said.expect(t, "Warning from Kubernetes", `PodSecurity "baseline:latest"`, "hostNetwork=true")
}

func TestOne401IsTriedAgainAndASecondIsNot(t *testing.T) {
	p := newProbe(t, nil)
	isObject := func(r cluster.Request) bool { return r.Path == p.expand(configMaps+"/x") }
	unauthorized := answering(http.StatusUnauthorized, `"reason":"Unauthorized","message":"Unauthorized"`)
	p.proxy.Inject(1, writeTo("/x"), after(func() {
		p.patch(configMaps+"/x", `{"data":{"ready":"yes"}}`)
		p.proxy.Inject(1, isObject, unauthorized)
	}))
	config := p.resource(configMapKind, "data: {a: b}", `wait: [{condition: [], fields: {data.ready: "yes"}}]`)
	p.settle(config)
	p.proxy.Inject(2, isObject, unauthorized)
	p.plan(p.state, config).messages.expect(t, "Error: Cannot read the object", "Unauthorized")
}

func TestWithDryRunsOffAPlanSendsOnlyGets(t *testing.T) {
	p := newProbe(t, cluster.Object{"dry_run": false})
	p.settle(p.resource(configMapKind, "data: {a: b}"))
	p.patch(configMaps+"/x", `{"data":{"a":"theirs"}}`)
	p.plan(snapshot{}, p.resource(configMapKind, "")).messages.expect(t, "already exists")
	p.run(p.resource(configMapKind, "data: {'bad key': c}")).expect(t, "Error")
	p.settle(p.resource(configMapKind, "data: {a: c}", forced)).expectNot(t, "Warning")
	for _, request := range p.proxy.TakeRequests() {
		if request.DryRun {
			t.Errorf("sent %+v", request)
		}
	}
}

func TestAServerThatRefusesAVersionOnCreateGetsNone(t *testing.T) {
	p := newProbe(t, nil)
	p.proxy.Inject(cluster.Always, writeTo("/x"), func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte("resourceVersion")) {
			answering(500, `"message":"error with field Metadata.ResourceVersion = '1' (field must not be set for a Create request)"`)(w, r, upstream)
			return
		}
		upstream.ServeHTTP(w, r)
	})
	p.settle(p.resource(configMapKind, "data: {a: b}", "timeouts: [{create: 20s}]"))
}

func TestA404ThatNamesTheObjectUnderAnotherKindMeansGone(t *testing.T) {
	p := newProbe(t, nil)
	p.settle(p.resource(configMapKind, "", "timeouts: [{delete: 20s}]"))
	p.proxy.Inject(1, writeTo("/x"), after(func() {
		p.proxy.Inject(cluster.Always, func(r cluster.Request) bool { return r.Path == p.expand(configMaps+"/x") },
			answering(http.StatusNotFound, `"reason":"NotFound","details":{"name":"x","kind":"namespaces"}`))
	}))
	p.run(cty.NullVal(p.stateType)).expectNot(t, "Error")
}

func TestStrictDriftNamesWhatOthersAdded(t *testing.T) {
	p := newProbe(t, cluster.Object{"strict_drift": true})
	config := p.resource(deploymentKind, "metadata: {labels: {a: b}}, "+pods("containers: [{name: c, image: c}]"), `computed_fields: [metadata.labels.quiet]`)
	p.settle(config)
	p.expectEmpty(config).expectNot(t, "Warning")
	p.patch(deployments+"/x", `[{"op":"add","path":"/metadata/labels/extra","value":"canary"}, {"op":"add","path":"/metadata/labels/quiet","value":"1"},
		{"op":"add","path":"/spec/template/spec/containers/0","value":{"name":"miner","image":"canary"}}]`)
	p.expectEmpty(config).expect(t, `metadata.labels.extra, set by "outsider"`, `containers[{"name":"miner"}]`).expectNot(t, "canary", "quiet")
	p.driver = newDriver(t, p.proxy.URL, nil)
	p.expectEmpty(config).expectNot(t, "Warning")
}

// The proxy stands in for an aggregated API server, which the test cluster must not be given.
func TestByDefaultADryRunGoesOnlyWhereItIsKnownToBeHonoured(t *testing.T) {
	reply := func(body string) cluster.Fault {
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { fmt.Fprint(w, body) }
	}
	var (
		aggregated = reply(`{"kind":"APIService","spec":{"service":{"namespace":"a","name":"b"}}}`)
		forbidden  = answering(http.StatusForbidden, `"reason":"Forbidden"`)
	)
	for name, c := range map[string]struct {
		// A nil fault leaves the answer to the real server, where the kind is a custom resource.
		apiService, openAPI cluster.Fault
		options             cluster.Object
		wantsDryRun         bool
	}{
		"a custom resource":                     {wantsDryRun: true},
		"one with a forbidden APIService":       {apiService: forbidden, wantsDryRun: true},
		"an aggregated server":                  {apiService: aggregated},
		"an aggregated one that cannot be read": {apiService: forbidden, openAPI: reply(`{"info":{"title":"Kubernetes"}}`)},
		"a server that tells nothing":           {apiService: forbidden, openAPI: forbidden},
		"dry_run = true":                        {apiService: aggregated, options: cluster.Object{"dry_run": true}, wantsDryRun: true},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProbe(t, c.options)
			p.eventually("the schema is published", func() bool { return p.exists("/openapi/v3/apis/certs.example.test/v1") })
			for part, fault := range map[string]cluster.Fault{"/apiservices/": c.apiService, "/openapi/": c.openAPI} {
				p.proxy.Inject(cluster.Always, func(r cluster.Request) bool { return strings.Contains(r.Path, part) }, fault)
			}
			config := p.resource("certs.example.test/v1 Certificate", "spec: {duration: 1h}", forced)
			p.settle(config).expectNot(t, "Warning")
			p.patch(certificates+"/x", `{"spec":{"duration":"2h"}}`)
			p.expectDrift(config, "spec.duration", "2h")
			p.settle(config).expectNot(t, "Warning")
			sent := slices.ContainsFunc(p.proxy.TakeRequests(), func(r cluster.Request) bool { return r.DryRun })
			if sent != c.wantsDryRun {
				t.Errorf("a dry run was sent: %t", sent)
			}
		})
	}
}
