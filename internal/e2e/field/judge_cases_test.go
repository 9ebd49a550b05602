package field_test

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/field"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestJudgeTellsRightFromWrong(t *testing.T) {
	const (
		role     = "vault_pki_secret_backend_role"
		group    = "aws_security_group"
		rule     = "aws_vpc_security_group_ingress_rule"
		claim    = "kubernetes_stateful_set_v1"
		settings = "kubernetes_config_map_v1"
		prefix   = "consul_key_prefix"
		requests = "spec[0].volume_claim_template[0].spec[0].resources[0].requests"
	)
	for _, test := range []struct {
		name, report, kind, resource, path, addresses, causedBy string
		want                                                    verdict
	}{
		{"the cause", "vault-1524", "respelt", role, "max_ttl", role + ".leaf", "", right},
		{"the cause with no address", "vault-1524", "respelt", role, "max_ttl", "", "", right},
		{"another kind", "vault-1524", "other-value", role, "max_ttl", role + ".leaf", "", wrong},
		{"no kind", "vault-1524", "", role, "max_ttl", "", "", wrong},
		{"nothing at all", "vault-1524", "", "", "", "", "", wrong},
		{"another type", "vault-1524", "respelt", "vault_mount", "max_ttl", "", "", wrong},
		{"another attribute", "vault-1524", "respelt", role, "ttl", role + ".leaf", "", wrong},
		{"a name that starts alike", "vault-1524", "respelt", role, "max_ttl_seconds", "", "", wrong},
		{"no attribute", "vault-1524", "respelt", role, "", role + ".leaf", "", vague},

		{"a key", "kubernetes-2049", "other-value", claim, requests + `["storage"]`, "", "", right},
		{"a hidden key", "kubernetes-2049", "other-value", claim, requests + "[*]", "", "", right},
		{"another key", "kubernetes-2049", "other-value", claim, requests + `["storage.class"]`, "", "", wrong},
		{"a block far above", "kubernetes-2049", "other-value", claim, "spec[0]", "", "", vague},
		{"inside the attribute", "aws-18311", "not-returned", "aws_vpc", `tags["team"]`, "", "", right},
		{"a missing object", "vault-883", "missing", "vault_auth_backend", "", "", "", right},

		{
			"the source", "kubernetes-1315", "stale-computed",
			settings, "metadata[0].resource_version", settings + ".settings", "", right,
		},
		{
			"its follower", "kubernetes-1315", "stale-computed",
			settings, "metadata[0].resource_version", settings + ".follower", "", wrong,
		},
		{
			"a further stale value", "helm-716", "stale-computed",
			"helm_release", "metadata[0].values", "", "", besideThePoint,
		},
		{"a value that is not stale", "helm-716", "stale-computed", "helm_release", "metadata[0].name", "", "", wrong},
		{"the same fault elsewhere", "helm-805", "unstable-plan", "helm_release", "resources[*]", "", "", right},
		{
			"a reader and its source", "kubernetes-2518", "changing-input",
			"local_file", "content", "", "data.kubernetes_secret_v1.source", right,
		},
		{"a reader alone", "kubernetes-2518", "changing-input", "local_file", "content", "", "", vague},

		{"a conflict", "aws-32379", "conflict", group, "ingress", group + ".gate", rule + ".web", right},
		{"its other side", "aws-32379", "conflict", rule, "", rule + ".web", group + ".gate", right},
		{"one side alone", "aws-32379", "conflict", group, "ingress", group + ".gate", "", vague},
		{
			"a bystander too", "aws-32379", "conflict",
			group, "ingress", group + ".gate", rule + ".web aws_vpc.net", wrong,
		},
		{"a bystander instead", "aws-32379", "conflict", group, "ingress", group + ".gate", "aws_vpc.net", wrong},
		{
			"a conflict over something else", "aws-32379", "conflict",
			group, "egress", group + ".gate", rule + ".web", wrong,
		},
		{"the server blamed", "aws-32379", "server-adds", group, "ingress", group + ".gate", "", wrong},
		{
			"both at fault", "consul-17", "conflict",
			prefix, "subkeys", prefix + ".first " + prefix + ".second", "", right,
		},
		{
			"a twin's other attribute", "consul-17", "conflict",
			prefix, "path_prefix", prefix + ".second", prefix + ".first", wrong,
		},
		{"the other side missing", "aws-41166", "missing", "aws_lambda_function", "", "", "", wrong},
	} {
		d := diagnosis{
			Kind: test.kind, Resource: test.resource, Path: test.path,
			Addresses: strings.Fields(test.addresses), CausedBy: strings.Fields(test.causedBy),
		}
		if got := judge(load(t, test.report), d); got != test.want {
			t.Errorf("%s, in %s: %s is judged %s, want %s", test.name, test.report, d, got, test.want)
		}
	}
}

func TestATrueDiagnosisDoesNotExcuseAFalseOne(t *testing.T) {
	c := load(t, "vault-1524")
	say := func(kind, path string, certain bool) diagnosis {
		return diagnosis{Kind: kind, Resource: c.Resource, Path: path, Certain: certain}
	}
	for want, diagnoses := range map[score][]diagnosis{
		{}:                                    {say("respelt", "", true)},
		{named: true, namedAsCertain: true}:   {say("respelt", "max_ttl", true)},
		{named: true, falseAndCertain: true}:  {say("drift", "max_ttl", true), say("respelt", "max_ttl", false)},
		{named: true, falseAndPossible: true}: {say("respelt", "max_ttl", false), say("drift", "max_ttl", false)},
	} {
		if got := scoreOf(c, diagnoses); got != want {
			t.Errorf("%v: got %q, want %q", diagnoses, got, want)
		}
	}
}

func TestEveryCaseIsPinnedAndNamesItsOwnResources(t *testing.T) {
	for _, c := range loadAll(t) {
		for _, versions := range []map[string]string{c.Providers, c.UpgradeFrom} {
			for source, version := range versions {
				if _, err := tools.Lookup("terraform-provider-"+path.Base(source), version); err != nil {
					t.Errorf("%s: %v", c.Name, err)
				}
			}
		}
		module, err := os.ReadFile(filepath.Join(c.Dir, "main.tf"))
		must(t, err)
		declares := func(address string) bool {
			name, _, _ := strings.Cut(strings.TrimPrefix(address, "data."), "[")
			return strings.Contains(string(module), `"`+strings.Replace(name, ".", `" "`, 1)+`" {`)
		}
		for _, f := range slices.Concat([]field.Fault{c.Fault}, c.AlsoRight, c.AlsoTrue) {
			if !declares(f.Address) || typeOf(f.Address) != f.Resource || f.Cause == "" {
				t.Errorf("%s: %+v needs a cause, and an address of its type in the module", c.Name, f)
			}
			if slices.Contains(f.Kinds, "conflict") != declares(f.ConflictsWith) {
				t.Errorf("%s: %+v needs another resource of the module if, and only if, it is a conflict", c.Name, f)
			}
		}
	}
}
