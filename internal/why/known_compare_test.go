//go:build compare

package why

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// A knownCase shows one entry of the table on the official provider. AWS is our model of it.
type knownCase struct {
	title     string
	providers []tools.Tool
	// file is below internal/provider, or else the configuration itself.
	file string
	// steps are the values of var.step to apply before the last, which shows the fault.
	steps []int
	// command shows it, with the exit code.
	command  string
	exitCode int
}

const pastStart = `resource "aws_autoscaling_schedule" "x" {
  autoscaling_group_name = "group"
  scheduled_action_name  = "action"
  start_time             = "2020-01-01T10:00:00Z"
  desired_capacity       = 0
}`

const droppedFilter = `resource "aws_s3_bucket_lifecycle_configuration" "x" {
  bucket = "bucket"
  rule {
    id     = "big"
    status = "Enabled"
    expiration { days = 93 }
    filter {
      and {
        prefix                   = "logs/"
        object_size_greater_than = 131072
      }
    }
  }
  timeouts { create = "15s" }
}`

const manifestOf = `resource "kubernetes_manifest" "x" {
  manifest = { apiVersion = "%s", kind = "%s", metadata = { name = "x", namespace = "default" } }
}`

const missedTrigger = `resource "time_rotating" "r" {
  rfc3339       = "2020-01-01T00:00:00Z"
  rotation_days = 1
}
resource "terraform_data" "key" {
  lifecycle { replace_triggered_by = [time_rotating.r] }
}`

var (
	bothAWS        = []tools.Tool{tools.OldAWSProvider, tools.AWSProvider}
	bothKubernetes = []tools.Tool{tools.OldKubernetesProvider, tools.KubernetesProvider}
)

var knownCases = []knownCase{
	{"The schedule will still run once at its old time", bothAWS, "schedule/testdata/recurrence-change.tf", []int{1, 2},
		"plan", 0},
	{"An argument that is no longer configured stays in force", bothAWS, "schedule/testdata/removed-arguments.tf",
		[]int{1, 2}, "why", 0},
	{"The schedule's start is in the past", bothAWS, pastStart, nil, "apply", 1},
	{"S3 has refused the lifecycle rules as malformed", bothAWS[:1], "bucketlifecycle/testdata/rule-insertion.tf",
		[]int{1, 2}, "apply", 1},
	{"The lifecycle rules did not come back as they were sent", bothAWS[1:], droppedFilter, nil, "apply", 1},
	{"The manifest's kind must exist when it is planned", bothKubernetes,
		fmt.Sprintf(manifestOf, "none.example.test/v1", "None"), nil, "why", 1},
	{"The manifest's cluster must exist when it is planned", bothKubernetes, fmt.Sprintf(manifestOf, "v1", "ConfigMap"),
		nil, "plan", 1},
	{"A new apiVersion deletes the object", bothKubernetes, "manifest/testdata/cases/version-bump/main.tf", []int{1, 2},
		"why", 0},
	{"The rotation will not fire replace_triggered_by", []tools.Tool{tools.OldTimeProvider, tools.TimeProvider},
		missedTrigger, []int{1, 2}, "why", 0},
	{"The resource is replaced because it was imported", []tools.Tool{tools.TimeProvider},
		"times/testdata/cases/import.tf", nil, "why", 0},
}

func TestCompareKnownFaultsShowOnTheOfficialProviders(t *testing.T) {
	for _, fault := range diagnose.KnownFaults {
		i := slices.IndexFunc(knownCases, func(c knownCase) bool { return c.title == fault.Cause.Title })
		if i < 0 {
			t.Fatalf("no case shows that %s", fault.Cause.Title)
		}
		for _, provider := range knownCases[i].providers {
			t.Run(fault.Cause.Title+"/"+provider.Version, func(t *testing.T) { knownCases[i].play(t, provider) })
		}
	}
}

func (c knownCase) play(t *testing.T, provider tools.Tool) {
	config, connection := c.file, ""
	if strings.HasSuffix(c.file, ".tf") {
		config = clitest.ReadFile(t, "../provider/"+c.file)
	}
	switch {
	case strings.Contains(config, `"aws_`):
		options := awsmodel.Options{AnyName: true}
		if config == droppedFilter {
			options.Drops = []string{"ObjectSizeGreaterThan"}
		}
		model := awsmodel.Start(options)
		t.Cleanup(model.Close)
		connection = `provider "aws" {` + model.Arguments(awsmodel.Region) + "}"
	case strings.Contains(config, `"kubernetes_`) && !strings.Contains(c.title, "cluster"):
		config = strings.Replace(config, `name = "x"`, `name = "x`+provider.Version+`"`, 1)
		connection = fmt.Sprintf(`provider "kubernetes" { config_path = %q }`, clitest.SharedCluster(t).Kubeconfig)
	}
	m := newModule(t, []tools.Tool{provider}, "main.tf", config, "provider.tf", connection)
	for i, step := range c.steps {
		if m.Env = append(m.Env, fmt.Sprint("TF_VAR_step=", step)); i < len(c.steps)-1 {
			m.Apply()
		}
	}
	// A plan without changes shows only what the text leaves out, and not what an expression sets to null.
	m.Write("main.tf", regexp.MustCompile(`(?m)^.* : null$`).ReplaceAllStringFunc(config, func(line string) string {
		if strings.Contains(line, "var.step") {
			return ""
		}
		return line
	}))
	args := map[string][]string{
		"why":   {"why"},
		"plan":  {"run", "--", clitest.CLI().Program, "plan"},
		"apply": {"run", "--", clitest.CLI().Program, "apply", "-auto-approve"},
	}[c.command]
	result := m.asplanned(c.exitCode, args...)
	clitest.ExpectText(t, result, ". "+c.title)
	// Under hashicorp/aws 4.8.0, lifecycle rules cannot be routed.
	if provider.Version != tools.OldAWSProvider.Version || !strings.Contains(config, "lifecycle_configuration") {
		clitest.ExpectText(t, result, `route "`)
	}
}
