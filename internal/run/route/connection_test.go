package route

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/wire/schema"
)

// evaluate evaluates an expression. Nested blocks are written as list([{...}]).
func evaluate(t *testing.T, source string, variables map[string]cty.Value) cty.Value {
	t.Helper()
	expression, diags := hclsyntax.ParseExpression([]byte(source), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	value, diags := expression.Value(&hcl.EvalContext{
		Variables: variables,
		Functions: map[string]function.Function{
			"list": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
			"set":  stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
		},
	})
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return value
}

func TestOurConfigurationReachesWhatTheLockedVersionWould(t *testing.T) {
	ours := runtest.Must(start(t, clitest.Build(t, cli.ProviderPackage)).catalog(t.Context())).Provider
	profiles := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(profiles, []byte("[default]\r\nendpoint_url=http://127.0.0.1:1\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const (
		keysAndRole = `access_key = "k", assume_role_with_web_identity = list([{role_arn = "r"}])`
		endpoints   = `endpoints = set([{autoscaling = "a", sts = "s", worklink = "w"}])`
	)
	// want is a condition on our block, and refusal a part of the error.
	for name, c := range map[string]struct{ locked, block, env, want, refusal string }{
		"options and ignored arguments": {
			locked: "kubernetes 3.1.0", block: `host = "h", ignore_labels = list(["x"]), exec = list([{command = "c"}])`,
			want: `ours.host == "h" && ours.exec[0].command == "c" && ours.object_fields == list(["spec"]) && ours.dry_run == null`,
		},
		"3.x keeps the argument": {locked: "kubernetes 3.0.0", block: `host = "h"`, env: "KUBE_HOST=v", want: `ours.host == "h"`},
		"2.x takes the variable": {locked: "kubernetes 2.38.0", block: `host = "h"`, env: "KUBE_HOST=v", want: `ours.host == "v"`},
		"2.x skips an empty one": {locked: "kubernetes 2.38.0", block: `host = "h"`, env: "KUBE_HOST=", want: `ours.host == "h"`},
		"2.x splits paths": {
			locked: "kubernetes 2.38.0", block: `config_paths = list(["p"])`, env: "KUBE_CONFIG_PATHS=a" + string(filepath.ListSeparator) + "b",
			want: `ours.config_paths == list(["a", "b"])`,
		},
		"2.x parses a bool":        {locked: "kubernetes 2.38.0", block: `insecure = true`, env: "KUBE_INSECURE=0", want: `ours.insecure == false`},
		"2.x refuses another word": {locked: "kubernetes 2.38.0", env: "KUBE_INSECURE=maybe", refusal: "KUBE_INSECURE must be true or false"},
		"no version, no conflict":  {locked: "kubernetes ", block: `host = "h"`, env: "KUBE_HOST=h", want: `ours.host == "h"`},
		"no version, a conflict":   {locked: "kubernetes ", block: `host = "secret"`, env: "KUBE_HOST=v", refusal: "host and the variable KUBE_HOST differ"},

		"an argument that ours lacks": {locked: "kubernetes 3.1.0", block: `impersonate = "secret"`, refusal: "sets impersonate,"},
		"an unknown one":              {locked: "kubernetes 3.1.0", block: `impersonate = unknown`, refusal: "sets impersonate,"},
		"a nested one": {
			locked: "aws 4.8.0", block: `assume_role = list([{role_arn = "r", duration_seconds = 900}])`, refusal: "sets assume_role.duration_seconds,",
		},
		"an unset one":           {locked: "aws 4.8.0", block: `shared_credentials_file = "", s3_force_path_style = null`, want: `ours.profile == null`},
		"one of the time family": {locked: "time 1.0.0", block: `zone = "secret"`, refusal: "sets zone,"},

		"a bool that became a string": {locked: "aws 4.8.0", block: `skip_metadata_api_check = true`, want: `ours.skip_metadata_api_check == "true"`},
		"its false was unset":         {locked: "aws 4.8.0", block: `skip_metadata_api_check = false`, want: `ours.skip_metadata_api_check == null`},
		"version 3":                   {locked: "aws 3.76.1", refusal: "Upgrade it to version 4"},
		"keys and a role, early":      {locked: "aws 5.0.0", block: keysAndRole, refusal: "both access_key and assume_role_with_web_identity"},
		"keys and a role, today":      {locked: "aws 5.100.0", block: keysAndRole, want: `ours.assume_role_with_web_identity[0].role_arn == "r"`},
		"an endpoint variable, early": {locked: "aws 4.8.0", env: "AWS_ENDPOINT_URL=secret", refusal: "the variable AWS_ENDPOINT_URL names an endpoint"},
		"an endpoint variable, today": {locked: "aws 5.100.0", env: "AWS_ENDPOINT_URL=u", want: `ours.region == null`},
		"a profile's endpoint, early": {locked: "aws 4.8.0", env: "AWS_CONFIG_FILE=" + profiles, refusal: "endpoint_url in the shared AWS configuration"},
		"endpoints in the block":      {locked: "aws 4.8.0", block: endpoints, env: "AWS_ENDPOINT_URL=u", want: `[for e in ours.endpoints : e.sts] == ["s"]`},
	} {
		t.Run(name, func(t *testing.T) {
			provider, version, _ := strings.Cut(c.locked, " ")
			variable, value, _ := strings.Cut(c.env, "=")
			official := evaluate(t, "{"+c.block+"}", map[string]cty.Value{"unknown": cty.UnknownVal(cty.String)})
			config, err := ourConfiguration(official, Locked{Address: "registry.terraform.io/hashicorp/" + provider, Version: version},
				[]settings.Route{{Pattern: "*", Options: map[string]json.RawMessage{"object_fields": []byte(`["spec"]`)}}},
				ours, func(name string) string { return map[string]string{variable: value}[name] })
			if c.refusal != "" {
				if err == nil || !strings.Contains(err.Error(), c.refusal) || strings.Contains(err.Error(), "secret") {
					t.Errorf("got %v, want a refusal with %q and no value", err, c.refusal)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if block := config.GetAttr(provider); !evaluate(t, c.want, map[string]cty.Value{"ours": block}).RawEquals(cty.True) {
				t.Errorf("%s does not hold for %#v", c.want, block)
			}
		})
	}
}

func TestReshapeGoesByNameAtEveryDepth(t *testing.T) {
	object := func(names ...string) *schema.Object {
		var fields []*schema.Field
		for _, name := range names {
			fields = append(fields, &schema.Field{Name: name, Type: cty.String})
		}
		return schema.NewObject(fields...)
	}
	resource := func(inner *schema.Object, further ...*schema.Field) *schema.Object {
		return schema.NewObject(append(further,
			&schema.Field{Name: "list", Block: true, Nesting: schema.List, Nested: inner},
			&schema.Field{Name: "none", Block: true, Nesting: schema.Set, Nested: inner},
			&schema.Field{Name: "single", Block: true, Nesting: schema.Single, Nested: inner},
			&schema.Field{Name: "manifest", Type: cty.DynamicPseudoType},
		)...)
	}
	narrow := resource(object("a"))
	wide := resource(object("a", "b"), &schema.Field{Name: "wait", Block: true, Nesting: schema.List, Nested: object("c")})
	values := attributes(evaluate(t, `{list = list([{a = "1"}, {a = unknown}]), single = {a = "2"}, manifest = {kind = ["k", 3]}}`,
		map[string]cty.Value{"unknown": cty.UnknownVal(cty.String)}))
	values["none"] = narrow.Field("none").Empty()
	original := cty.ObjectVal(values)

	widened := runtest.Must(reshape(original, wide))
	if mismatches := widened.Type().TestConformance(wide.Type); len(mismatches) > 0 || widened.GetAttr("wait").LengthInt() != 0 {
		t.Errorf("%#v does not have the wide schema: %v", widened, mismatches)
	}
	if back := runtest.Must(reshape(widened, narrow)); !back.RawEquals(original) {
		t.Errorf("came back as %#v", back)
	}
}
