//go:build compare

package checker

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/bind"
	"terraform.local/asplanned/internal/testbed/consul"
	"terraform.local/asplanned/internal/testbed/moto"
	"terraform.local/asplanned/internal/testbed/postgres"
	"terraform.local/asplanned/internal/testbed/tools"
)

// Each case is one healthy example, on a provider that has misled the checker. moto and awsmodel are models of AWS.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// logFully is for labelling the findings.
func logFully(t *testing.T, result *report.Report) {
	t.Helper()
	var full strings.Builder
	if err := report.FullText(&full, result); err != nil {
		t.Fatal(err)
	}
	t.Log(full.String())
}

// checkCase searches the example in testdata/cases.
func checkCase(t *testing.T, provider, version, arguments string, budget time.Duration, env ...string) *report.Report {
	t.Helper()
	tool := must(tools.Lookup("terraform-provider-"+provider, version))
	block := fmt.Sprintf("provider %q {%s}\n", provider, arguments)
	target := disposable(t, tool, filepath.Join("cases", filepath.Base(t.Name())), block)
	target.Env = slices.Concat(target.Env, fakeAWSEnvironment, env)
	result := run(t, Options{Target: target, Seed: 1, Budget: cmp.Or(budget, *typeBudget), ConfirmLimit: *confirmLimit})
	logFully(t, result)
	for _, f := range result.Findings {
		if confirmation(f) == "refuted" || f.Flaky {
			t.Errorf("%s %s is false: %s", f.Title(), f.Rule, f.Confirmation)
		}
	}
	return result
}

func at(rule contract.Rule, attribute string) func(finding.Finding) bool {
	return func(f finding.Finding) bool { return f.Rule == rule && f.Attribute == attribute }
}

func onBIND(t *testing.T) *report.Report {
	server := must(bind.Start(t.Context(), t.TempDir()))
	t.Cleanup(server.Stop)
	return checkCase(t, "dns", "3.5.0", server.Arguments(), 0)
}

func onConsul(t *testing.T) (*report.Report, *consul.Server) {
	server := must(consul.Start(t.Context(), t.TempDir()))
	t.Cleanup(server.Stop)
	return checkCase(t, "consul", "2.23.0", server.Arguments(), 0), server
}

func onPostgreSQL(t *testing.T) *report.Report {
	server := must(postgres.Start(t.Context()))
	t.Cleanup(server.Stop)
	psql := exec.CommandContext(t.Context(), filepath.Join(tools.PostgreSQL.BinDir(), "psql"), "-c", "create role app")
	psql.Env = server.Environment()
	must(psql.Output())
	return checkCase(t, "postgresql", "1.26.0", server.Arguments(), 0)
}

func onMoto(t *testing.T, budget time.Duration) *report.Report {
	server := moto.New(t)
	return checkCase(t, "aws", "6.46.0", server.Arguments()+"max_retries = 1\n", budget, server.Environment()...)
}

func expectHalfOfTheErrorsConfirmed(t *testing.T, result *report.Report) {
	t.Helper()
	confirmed := 0
	for _, f := range result.Findings {
		if f.Fails() && confirmation(f) == "confirmed" {
			confirmed++
		}
	}
	if errors := result.Count(contract.Error); 2*confirmed < errors {
		t.Errorf("%d of %d errors are confirmed", confirmed, errors)
	}
}

func TestCompareCheckerCases(t *testing.T) {
	// Scenarios without a name share the zone's own records.
	t.Run("dns_mx_record_set", func(t *testing.T) { expectConfirmed(t, onBIND(t), at(contract.ApplyResult, "mx")) })
	// Only a name that ends in a dot gets past validation.
	t.Run("dns_cname_record", func(t *testing.T) { expectConfirmed(t, onBIND(t), at(contract.ApplyResult, "cname")) })
	// A create with an overlong name fails, and returns a state all the same.
	t.Run("dns_a_record_set", func(t *testing.T) {
		result := onBIND(t)
		if len(result.Leftovers) > 0 || result.Resources[0].Reason != "" {
			t.Error("want a whole search, and no leftover")
		}
		if slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.Rule == contract.Recovery && !f.UnusualInput }) {
			t.Error("an overlong name should be unusual")
		}
	})
	t.Run("consul_keys", func(t *testing.T) {
		result, server := onConsul(t)
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+server.Address+"/v1/kv/?keys", nil))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		keys := strings.Count(string(must(io.ReadAll(response.Body))), "\n") - 2
		t.Logf("the server holds %d keys", keys)
		if keys <= 0 || len(result.Leftovers) == 0 {
			t.Error("the provider keeps a key unless delete is set, and the report should say so")
		}
	})
	t.Run("postgresql_schema", func(t *testing.T) {
		// Any change in an unknown block breaks the rule, so no mend of one argument cures it.
		expectConfirmed(t, onPostgreSQL(t), func(f finding.Finding) bool {
			return at(contract.FinalPlan, "policy")(f) && !f.UnusualInput && !strings.Contains(f.Workaround, `"policy.`)
		})
	})
	t.Run("aws_ssm_parameter", func(t *testing.T) {
		result := onMoto(t, 0)
		expectHalfOfTheErrorsConfirmed(t, result)
		if len(result.Findings) == 0 || result.Findings[0].Rule != contract.FinalPlan {
			t.Error("a final-plan error should lead")
		}
		for _, f := range result.Findings {
			if (mentions(f, "tags_all = ") || mentions(f, "arn = ")) && !f.UnusualInput || at(contract.History, "version")(f) ||
				mentions(f, `"but"`) || mentions(f, "value,value") {
				t.Errorf("%s %s is noise", f.Title(), f.Rule)
			}
		}
	})
	t.Run("aws_iam_user", func(t *testing.T) {
		const restarting = 48
		result := onMoto(t, 0)
		expectHalfOfTheErrorsConfirmed(t, result)
		if result.Resources[0].Scenarios <= restarting+1 {
			t.Error("the scenario that restarts the provider has held up the search")
		}
	})
	// These have no known fault. They show whether findings on other types are true, and worth reading.
	t.Run("dns_txt_record_set", func(t *testing.T) { expectNothingFalse(t, onBIND(t)) })
	t.Run("consul_key_prefix", func(t *testing.T) {
		result, _ := onConsul(t)
		expectNothingFalse(t, result)
	})
	t.Run("postgresql_role", func(t *testing.T) { expectNothingFalse(t, onPostgreSQL(t)) })
	t.Run("aws_iam_role", func(t *testing.T) { expectHalfOfTheErrorsConfirmed(t, onMoto(t, 0)) })
	// No heuristic was tuned on these four.
	t.Run("dns_srv_record_set", func(t *testing.T) { expectNothingFalse(t, onBIND(t)) })
	t.Run("consul_node", func(t *testing.T) {
		result, _ := onConsul(t)
		expectNothingFalse(t, result)
	})
	t.Run("postgresql_database", func(t *testing.T) { expectNothingFalse(t, onPostgreSQL(t)) })
	t.Run("aws_sns_topic", func(t *testing.T) { expectHalfOfTheErrorsConfirmed(t, onMoto(t, 0)) })
	// Each create waits for five seconds.
	t.Run("aws_launch_template", func(t *testing.T) {
		result := onMoto(t, 3*time.Minute)
		if !slices.ContainsFunc(result.Findings, at(contract.ApplyResult, "default_version")) {
			t.Error("the stale default_version was missed")
		}
		if r := result.Resources[0]; r.Status == report.Passed || !strings.Contains(string(r.Reason), "--budget") {
			t.Errorf("the search is too thin to pass, and should say what it needs: %s", r.Summary())
		}
	})
	// Only one bucket exists, each write waits half a minute, and one to a missing bucket is retried for two.
	t.Run("aws_s3_bucket_lifecycle_configuration", func(t *testing.T) {
		model := awsmodel.Start(awsmodel.Options{})
		t.Cleanup(model.Close)
		model.AddBucket("bucket", awsmodel.Region)
		expectConfirmed(t, checkCase(t, "aws", "4.8.0", model.Arguments(awsmodel.Region), fullBudget), func(f finding.Finding) bool {
			return f.Rule == contract.History && mentions(f, "MalformedXML")
		})
	})
}
