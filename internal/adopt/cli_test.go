package adopt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/adopt"
	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/cluster"
	"terraform.local/asplanned/internal/testbed/tools"
)

// roundTrip applies a tree with the official provider, adopts it and leaves
// again. Each plan must be empty, and no switch may write to a server.
func roundTrip(t *testing.T, official tools.Tool, tree files, writes func() int) {
	t.Helper()
	m := clitest.NewModule(t)
	m.MirrorOurs()
	m.MirrorOfficial(official)
	tree.writeTo(t, m.Dir)
	m.Run("init")
	m.Apply()
	written := writes()

	for _, step := range []struct {
		command func(string, []string) (adopt.Result, error)
		gone    string
	}{{adopt.Adopt, "hashicorp/"}, {adopt.Undo, "asplanned/"}} {
		if result := run(t, step.command, m.Dir); len(result.Left)+len(result.Warnings) > 0 {
			t.Fatalf("%+v %+v", result.Left, result.Warnings)
		}
		m.Run("init")
		// One command plans and applies, since an official provider can take seconds to start.
		if applied := m.Apply(); !strings.Contains(applied.Stdout, "No changes.") || strings.Contains(applied.Output(), "Warning") {
			t.Fatalf("the plan is not empty and quiet:\n%s", applied.Output())
		}
		if state := clitest.ReadFile(t, filepath.Join(m.Dir, cli.StateFile)); strings.Contains(state, step.gone) {
			t.Fatalf("the state still names %s:\n%s", step.gone, state)
		}
	}
	if now := writes(); now != written {
		t.Errorf("switching wrote to the server %d times", now-written)
	}
	for name, content := range tree {
		if got := clitest.ReadFile(t, filepath.Join(m.Dir, name)); got != content {
			t.Errorf("%s is not restored:\n%s", name, got)
		}
	}
}

func TestCaseATimeTreeIsAdoptedAndLeft(t *testing.T) {
	t.Parallel()
	tree := files{
		"main.tf": `
provider "time" { alias = "other" }
resource "time_rotating" "key" { rotation_days = 30 }
resource "time_offset" "aliased" {
  provider    = time.other
  offset_days = 1
}
module "keys" {
  source    = "./keys"
  count     = 2
  providers = { time = time.other }
}
module "plain" { source = "./keys" }
`,
		"keys/main.tf": `
terraform {
  required_providers {
    time = { source = "hashicorp/time" }
  }
}
resource "time_static" "start" {}
resource "time_sleep" "wait" { create_duration = "1ms" }
`,
	}
	if clitest.CLI().Version != tools.OldestTerraform.Version { // it has no provider functions
		tree["keys/outputs.tf"] = `resource "terraform_data" "year" { input = provider::time::rfc3339_parse(time_static.start.id).year }`
	}
	roundTrip(t, tools.TimeProvider, tree, func() int { return 0 })
}

func TestCaseImportBlocksFollowTheirResources(t *testing.T) {
	t.Parallel()
	m := clitest.NewModule(t)
	m.MirrorOurs()
	files{
		"main.tf": `
import {
  to = time_static.implied
  id = "2020-01-01T00:00:00Z"
}
resource "time_static" "implied" {}
import {
  to       = time_static.named
  id       = "2020-01-01T00:00:00Z"
  provider = time
}
resource "time_static" "named" { provider = time }
import {
  to = module.child.time_static.x
  id = "2020-01-01T00:00:00Z"
}
module "child" { source = "./child" }
`,
		"child/main.tf": static,
	}.writeTo(t, m.Dir)
	run(t, adopt.Adopt, m.Dir)
	m.MirrorOfficial(tools.TimeProvider)
	m.Run("init")
	// The official provider would replace each one after the import.
	clitest.ExpectText(t, m.Apply(), "3 imported, 0 added, 0 changed, 0 destroyed")
}

// Each configuration has a proxy of its own, which shows the way that a request took.
func TestAKubernetesTreeIsAdoptedAndLeft(t *testing.T) {
	t.Parallel()
	c := clitest.SharedCluster(t)
	proxies := []*cluster.Proxy{c.NewProxy(), c.NewProxy()}
	var providers strings.Builder
	for i, alias := range []string{"", `alias = "edge"`} {
		t.Cleanup(proxies[i].Close)
		fmt.Fprintf(&providers, "provider \"kubernetes\" {\n%s\nhost = %q\ntoken = local.token\ncluster_ca_certificate = <<EOT\n%sEOT\nignore_labels = [\"x\"]\n}\n",
			alias, proxies[i].URL, c.Certificate)
	}
	writes := 0
	roundTrip(t, tools.KubernetesProvider, files{
		"providers.tf": providers.String() + fmt.Sprintf("locals { token = %q }\n", cluster.AdminToken),
		"main.tf": `
module "home" {
  source = "./outer"
  name   = "home"
}
module "edge" {
  source    = "./outer"
  name      = "edge"
  providers = { kubernetes = kubernetes.edge }
}
`,
		"outer/main.tf": `
terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}
variable "name" {}
module "inner" {
  source = "../inner"
  name   = var.name
}
`,
		"inner/main.tf": `
variable "name" {}
resource "kubernetes_manifest" "x" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = var.name, namespace = "default" }, data = { a = "1" } }
}
`,
	}, func() int {
		for i, other := range []string{"/edge", "/home"} {
			for _, request := range proxies[i].TakeRequests() {
				if strings.HasSuffix(request.Path, other) {
					t.Errorf("%s went through the other configuration", request.Path)
				}
				if request.IsWrite() {
					writes++
				}
			}
		}
		return writes
	})
}

// An official resource that stays behind must still inherit its provider once
// the module call has gained a providers argument.
func TestCaseOtherProvidersAreStillInherited(t *testing.T) {
	t.Parallel()
	model := awsmodel.Start(awsmodel.Options{AnyName: true})
	t.Cleanup(model.Close)
	m := clitest.NewModule(t)
	m.MirrorOurs()
	m.MirrorOfficial(tools.TimeProvider)
	files{
		"main.tf":       "provider \"time\" {}\nmodule \"child\" { source = \"./child\" }\n",
		"aws.tf":        "provider \"aws\" {\n" + model.Arguments(awsmodel.Region) + "\n}\n",
		"child/main.tf": static + fmt.Sprintf(scheduledAction, `"group"`),
	}.writeTo(t, m.Dir)
	run(t, adopt.Adopt, m.Dir, "aws_*")
	// Without the official block, the test needs no official AWS provider.
	_, copied, _ := strings.Cut(clitest.ReadFile(t, filepath.Join(m.Dir, "aws.tf")), "\n}\n")
	must(t, os.WriteFile(filepath.Join(m.Dir, "aws.tf"), []byte(copied), 0o644))
	m.Run("init")
	if applied := m.Apply(); strings.Contains(applied.Output(), "Warning") {
		t.Error(applied.Output())
	}
	if state := m.Run("state", "pull").Stdout; !strings.Contains(state, `"provider[\"registry.`) {
		t.Errorf("time_static does not use the root's configuration:\n%s", state)
	}
}

const scheduledAction = `
resource "aws_autoscaling_schedule" "x" {
  autoscaling_group_name = %s
  scheduled_action_name  = "nightly"
  recurrence             = "0 3 * * *"
  min_size               = 0
  max_size               = 2
  desired_capacity       = 1
}
`

// awsRoundTrip plays one module in two regions. The model keeps each group and
// bucket in its own, so a resource sent to the other would plan a change.
func awsRoundTrip(t *testing.T, official tools.Tool, resources string) {
	t.Helper()
	model := awsmodel.Start(awsmodel.Options{})
	t.Cleanup(model.Close)
	regions := map[string]string{"home": awsmodel.Region, "west": "us-west-2"}
	for name, region := range regions {
		model.AddGroup(name, region)
		model.AddBucket(name, region)
	}
	roundTrip(t, official, files{
		"main.tf": fmt.Sprintf(`
provider "aws" {
%s
  default_tags { tags = { team = "a" } }
}
provider "aws" {
  alias = "west"
%s
}
module "home" {
  source = "./child"
  name   = "home"
}
module "west" {
  source = "./child"
  name   = "west"
  providers = {
    aws = aws.west
  }
}
`, model.Arguments(regions["home"]), model.Arguments(regions["west"])),
		"child/main.tf": "terraform {\n  required_providers {\n    aws = { source = \"hashicorp/aws\" }\n  }\n}\nvariable \"name\" {}\n" + resources,
	}, func() int { return len(model.Writes()) })
	if strayed := slices.DeleteFunc(model.Requests(), func(r awsmodel.Request) bool { return r.Target == "" || r.Region == regions[r.Target] }); len(strayed) > 0 {
		t.Errorf("requests went to the wrong region: %+v", strayed)
	}
}

// hashicorp/aws 4.8.0 cannot read today's lifecycle state, so the bucket's round
// trip is in the comparison with 6.46.0.
func TestAnAWSTreeIsAdoptedAndLeft(t *testing.T) {
	t.Parallel()
	awsRoundTrip(t, tools.OldAWSProvider, fmt.Sprintf(scheduledAction, "var.name"))
}
