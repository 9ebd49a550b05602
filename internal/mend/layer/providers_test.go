package layer_test

import (
	"net/http"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
	"terraform.local/asplanned/internal/testbed/vault"
)

const emptyPrefix = `resource "random_pet" "x" { prefix = "" }`

func TestSuggestionCuresAnEmptyPrefix(t *testing.T) {
	m := newModule(t, emptyPrefix, tools.RandomProvider)
	m.pasteSuggestions([]string{"random_pet prefix equivalent = empty"})
	clitest.ExpectText(t, m.converge(), `mend "random_pet" "prefix" acted once`)
}

// A create that failed without the mend has left null in the state, which no plan may keep for "".
func TestUntaintedPetIsKept(t *testing.T) {
	m := newModule(t, emptyPrefix, tools.RandomProvider)
	clitest.ExpectText(t, m.plain.Fail("apply", "-auto-approve"), `.prefix: was cty.StringVal(""), but now null`)
	m.plain.Run("untaint", "random_pet.x")
	name := m.Instance("random_pet.x").Attributes["id"].(string)
	m.paste(`mend "random_pet" "prefix" { equivalent = "empty" }`)
	clitest.ExpectText(t, m.Fail("plan"), "a change of spelling alone would replace this object")
	m.paste(`mend "random_pet" "prefix" { skip = { from = null, to = "" } }`)
	m.converge()
	m.ExpectAttributes("random_pet.x", map[string]string{"id": name})
}

func TestSuggestionCuresAnUnknownValidity(t *testing.T) {
	m := newModule(t, `
		resource "terraform_data" "u" { input = var.step }
		resource "tls_private_key" "k" { algorithm = "ED25519" }
		resource "tls_self_signed_cert" "x" {
			private_key_pem       = tls_private_key.k.private_key_pem
			validity_period_hours = 100 + terraform_data.u.output
			allowed_uses          = []
		}
		resource "terraform_data" "ca" { count = tls_self_signed_cert.x.is_ca_certificate ? 1 : 0 }`, tools.TLSProvider)
	failed := m.pasteSuggestions([]string{
		"tls_self_signed_cert ready_for_renewal plan_unknown = true",
		"tls_self_signed_cert ready_for_renewal when_changed = [private_key_pem, validity_period_hours]",
	})
	clitest.ExpectText(t, failed, ".ready_for_renewal: was cty.True, but now cty.False")
	m.converge("-var=step=2")
	m.converge("-var=step=3")
}

func TestSuggestionCuresADurationInVault(t *testing.T) {
	server := vault.New(t)
	m := newModule(t, `provider "vault" {`+server.Arguments()+`}
		resource "vault_mount" "m" {
			path = "pki"
			type = "pki"
		}
		resource "vault_pki_secret_backend_role" "r" {
			backend    = vault_mount.m.path
			name       = "web"
			max_ttl    = var.step < 3 ? "24h" : "48h"
			allow_any_name = var.step == 2
		}`, tools.VaultProvider)
	m.pasteSuggestions([]string{"vault_pki_secret_backend_role max_ttl equivalent = duration"})
	m.ExpectEmptyPlan()
	m.converge("-var=step=2")
	m.converge("-var=step=3")
	m.ExpectAttributes("vault_pki_secret_backend_role.r", map[string]string{"max_ttl": "48h"})

	if err := server.Request(t.Context(), http.MethodPost, "pki/roles/web", `{"max_ttl": "1h"}`); err != nil {
		t.Fatal(err)
	}
	clitest.ExpectText(t, m.Run("plan", "-var=step=3"), `max_ttl = "3600" -> "48h"`)
}

func TestFaultsOfRealProvidersThatNoMendCuresStayVisible(t *testing.T) {
	m := newModule(t, `
		resource "cloudinit_config" "x" {
			gzip          = false
			base64_encode = false
			dynamic "part" {
				for_each = var.step == 1 ? ["one", "two"] : ["one"]
				content { content = part.value }
			}
		}
		resource "random_shuffle" "x" {
			count        = var.step - 1
			input        = ["a", "b"]
			result_count = 0
		}
		resource "terraform_data" "u" { input = { k = "v${var.step}" } }
		resource "null_resource" "x" { triggers = var.step == 1 ? null : terraform_data.u.output }`,
		tools.CloudInitProvider, tools.RandomProviderWithShuffle, tools.NullProvider)
	// Not even mends that are written by hand hide them.
	m.paste(`
		mend "random_shuffle" "result_count" { equivalent = "empty" }
		mend "cloudinit_config" "part" { equivalent = "empty" }
		mend "cloudinit_config" "part" { equivalent = "order" }
		mend "null_resource" "triggers" { plan_unknown = true }`)
	m.Apply()
	m.expectNoSuggestion([]string{"cloudinit_config", "null_resource", "random_shuffle"}, "-var=step=2")
}

func providerCase(t *testing.T, file string) string {
	t.Helper()
	return clitest.ReadFile(t, "../../provider/"+file)
}

func TestMendsCureManifests(t *testing.T) {
	c := clitest.SharedCluster(t)
	plain := clitest.NewModule(t)
	plain.Env = append(plain.Env, "KUBE_CONFIG_PATH="+c.Kubeconfig)
	plain.MirrorOfficial(tools.KubernetesProvider)
	plain.Write("certificate/main.tf", providerCase(t, "manifest/testdata/cases/certificate/main.tf"))
	quantities := providerCase(t, "manifest/testdata/cases/quantities/main.tf")
	plain.Write("quantities/main.tf", quantities)
	m := initialise(t, plain, `
		module "certificate" { source = "./certificate" }
		module "quantities" { source = "./quantities" }`)
	m.paste(`
		mend "kubernetes_manifest" "object.spec.duration" { equivalent = "duration" }
		mend "kubernetes_manifest" "object.spec.renewBefore" { equivalent = "duration" }
		mend "kubernetes_manifest" "object.spec.isCA" { equivalent = "empty" }
		mend "kubernetes_manifest" "object.spec.template.spec.containers.resources" { equivalent = "quantity" }`)
	m.converge()
	m.plain.Apply("-refresh-only")
	m.ExpectEmptyPlan()
	plain.Write("quantities/main.tf", strings.Replace(quantities, `"0.5"`, `"0.25"`, 1))
	m.converge()

	runtest.Must(c.Patch(t.Context(), "/apis/certs.example.test/v1/namespaces/default/certificates/x", `{"spec":{"duration":"999h"}}`))
	clitest.ExpectText(t, m.Run("plan"), `duration = "999h0m0s" -> "24h"`, "1 to change")
}

const unknownPeriodMends = `
	mend "time_rotating" "rotation_rfc3339" { plan_unknown = true }
	mend "time_rotating" "year" { plan_unknown = true }
	mend "time_rotating" "month" { plan_unknown = true }
	mend "time_rotating" "day" { plan_unknown = true }
	mend "time_rotating" "hour" { plan_unknown = true }
	mend "time_rotating" "minute" { plan_unknown = true }
	mend "time_rotating" "second" { plan_unknown = true }
	mend "time_rotating" "unix" { plan_unknown = true }`

func TestMendsCureAnUnknownPeriod(t *testing.T) {
	m := newModule(t, `
		resource "terraform_data" "u" { input = 5 * var.step }
		resource "time_rotating" "r" { rotation_minutes = terraform_data.u.output }`, tools.TimeProvider)
	m.Apply()
	id := m.Instance("time_rotating.r").Attributes["id"].(string)
	clitest.ExpectText(t, m.plain.Fail("apply", "-auto-approve", "-var=step=2"), "inconsistent final plan")
	m.paste(unknownPeriodMends)
	m.converge("-var=step=3")
	// The period is unknown in the plan, and then turns out to be the same.
	m.Apply("-var=step=3", "-replace=terraform_data.u")
	m.ExpectAttributes("time_rotating.r", map[string]string{"id": id, "rotation_minutes": "15"})
}

func TestMendsCureAnUnknownDeadline(t *testing.T) {
	m := newModule(t, `
		resource "terraform_data" "u" { input = "210${var.step}-01-01T00:00:00Z" }
		resource "time_rotating" "r" { rotation_rfc3339 = terraform_data.u.output }`, tools.TimeProvider)
	m.Apply()
	clitest.ExpectText(t, m.plain.Fail("plan", "-var=step=2"), "Provider produced invalid plan", "time_rotating.r.rotation_rfc3339")
	m.paste(unknownPeriodMends)
	m.converge("-var=step=2")
	m.ExpectAttributes("time_rotating.r", map[string]string{"year": "2102"})
}

func TestMendCuresARecurrenceChangeUnderVersion4(t *testing.T) {
	testRecurrenceChange(t, tools.OldAWSProvider)
}

// testRecurrenceChange runs on the model of AWS.
func testRecurrenceChange(t *testing.T, provider tools.Tool) {
	model := awsmodel.Start(awsmodel.Options{AnyName: true})
	t.Cleanup(model.Close)
	m := newModule(t, `provider "aws" {`+model.Arguments(awsmodel.Region)+`}
		resource "aws_autoscaling_schedule" "x" {
			autoscaling_group_name = "group"
			scheduled_action_name  = "action"
			recurrence             = var.step == 1 ? "0 10 * * SAT" : "0 8 * * SAT"
			min_size               = 0
			max_size               = 0
			desired_capacity       = 0
		}`, provider)
	m.paste(`mend "aws_autoscaling_schedule" "start_time" { recompute_when = ["recurrence"] }`)
	m.Apply()
	m.converge("-var=step=2")
	if action, _ := model.Action("group", "action"); action.StartTime.Format("Monday 15:04") != "Saturday 08:00" {
		t.Errorf("the next run is at %s", action.StartTime)
	}
}
