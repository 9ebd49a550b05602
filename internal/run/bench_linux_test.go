package run

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/faulty/mock"
	"terraform.local/asplanned/internal/testbed/moto"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// inMemory is a backend that starts empty. The local one writes the whole state after each resource, which would hide our part.
const inMemory = "terraform {\n  backend \"inmem\" {}\n}\n"

var applyAtOnce = []string{"apply", "-auto-approve"}

// newBenchModule returns an initialised module, with the CLI as a user runs it.
func newBenchModule(b *testing.B, tool tools.Tool, configuration string, official ...tools.Tool) *clitest.Module {
	m := clitest.NewUntunedModule(b)
	m.Workspace = runtest.Must(cli.NewWorkspace(b.TempDir(), tool))
	runtest.MirrorBuilt(b, m, mock.Source, mock.Package)
	for _, provider := range official {
		m.MirrorOfficial(provider)
	}
	m.Write("main.tf", configuration)
	m.Run("init")
	return m
}

func underEachCLI(b *testing.B, configuration string, provider tools.Tool, run func(*testing.B, *clitest.Module)) {
	for _, tool := range []tools.Tool{tools.Terraform, tools.OpenTofu} {
		b.Run(tool.Program, func(b *testing.B) { run(b, newBenchModule(b, tool, configuration, provider)) })
	}
}

// rounds is small, since one turn of all the benchmarks takes minutes.
func rounds(m *clitest.Module) int {
	if m.CLI.Program == tools.OpenTofu.Program {
		return 1
	}
	return 3
}

// takeTurns runs a command plainly and under `asplanned run`, so that both meet the same load.
func takeTurns(b *testing.B, plain *clitest.Module, args ...string) {
	wrapped := runtest.Wrap(b, plain)
	var all turns
	for range rounds(plain) {
		all.add(measure(b, plain, 0, args...), measure(b, wrapped, 0, args...))
	}
	all.reportAgainstPlain(b)
}

const tenAWSResources = `
variable "tag" { default = "first" }
resource "aws_ssm_parameter" "p" {
  count = 4
  name  = "parameter-${count.index}"
  type  = "String"
  value = var.tag
}
resource "aws_sns_topic" "t" {
  count = 3
  name  = "topic-${count.index}"
  tags  = { tag = var.tag }
}
resource "aws_cloudwatch_log_group" "g" {
  count = 3
  name  = "group-${count.index}"
  tags  = { tag = var.tag }
}`

// BenchmarkRunOfAWS has the four rows in one, since they share their objects and the plain plan.
func BenchmarkRunOfAWS(b *testing.B) {
	underEachCLI(b, tenAWSResources, tools.AWSProvider, func(b *testing.B, plain *clitest.Module) {
		server := moto.New(b)
		plain.Env = append(plain.Env, server.Environment()...)
		plain.Write("provider.tf", `provider "aws" {`+server.Arguments()+"}")
		wrapped, why := runtest.Wrap(b, plain), runtest.Wrap(b, plain)
		why.Wrapper[1] = "why"
		wrapped.Apply()

		var warm, cold, update, explained turns
		for round := range rounds(plain) {
			change := []string{"plan", "-var=tag=planned"}
			peer := measure(b, plain, 0, change...)
			must(b, os.RemoveAll(filepath.Join(plain.Home, ".cache")))
			cold.add(peer, measure(b, wrapped, 0, change...))
			warm.add(peer, measure(b, wrapped, 0, change...))
			explained.add(peer, measure(b, why, 0, change...))
			update.add(
				measure(b, plain, 0, append(applyAtOnce, fmt.Sprint("-var=tag=plain", round))...),
				measure(b, wrapped, 0, append(applyAtOnce, fmt.Sprint("-var=tag=wrapped", round))...))
		}
		b.Run("plan-warm", warm.reportAgainstPlain)
		b.Run("plan-cold", cold.reportAgainstPlain)
		b.Run("update", update.reportAgainstPlain)
		b.Run("why", explained.reportAgainstPlain)
	})
}

func BenchmarkRunOf2000Creates(b *testing.B) {
	configuration := inMemory + `resource "time_static" "t" { count = 2000 }`
	underEachCLI(b, configuration, tools.TimeProvider, func(b *testing.B, plain *clitest.Module) {
		takeTurns(b, plain, applyAtOnce...)
	})
}

// BenchmarkRunOf1000Mends is an empty plan of 1,000 resources, each with a mend of its own.
func BenchmarkRunOf1000Mends(b *testing.B) {
	const count = 1000
	configuration := fmt.Sprintf(`resource "time_offset" "t" {
		count       = %d
		offset_days = count.index + 1
	}`, count)
	var settings strings.Builder
	var instances []string
	for i := range count {
		fmt.Fprintf(&settings, "mend \"time_offset\" \"base_rfc3339\" {\n equivalent = \"timestamp\"\n where = { offset_days = %d }\n}\n", i+1)
		instances = append(instances, fmt.Sprintf(`{"index_key": %d, "attributes": {"offset_days": %d,
			"id": %[3]q, "base_rfc3339": %[3]q, "rfc3339": %[3]q}}`, i, i+1, "2030-01-01T00:00:00Z"))
	}
	underEachCLI(b, configuration, tools.TimeProvider, func(b *testing.B, plain *clitest.Module) {
		// An apply would take longer than all the plans.
		plain.Write(cli.StateFile, `{"version": 4, "resources": [{"mode": "managed", "type": "time_offset", "name": "t",
			"provider": "provider[\"registry.terraform.io/hashicorp/time\"]", "instances": [`+strings.Join(instances, ",")+`]}]}`)
		plain.Write("asplanned.hcl", settings.String())
		takeTurns(b, plain, "plan", "-detailed-exitcode")
	})
}

func BenchmarkRunOf30Aliases(b *testing.B) {
	configuration := inMemory
	for i := range 30 {
		configuration += fmt.Sprintf("provider \"time\" { alias = \"a%d\" }\nresource \"time_static\" \"a%[1]d\" { provider = time.a%[1]d }\n", i)
	}
	underEachCLI(b, configuration, tools.TimeProvider, func(b *testing.B, plain *clitest.Module) {
		takeTurns(b, plain, applyAtOnce...)
	})
}

func BenchmarkRunOf20Megabytes(b *testing.B) {
	configuration := inMemory + `resource "time_static" "t" { triggers = { large = sensitive(file("large")) } }`
	underEachCLI(b, configuration, tools.TimeProvider, func(b *testing.B, plain *clitest.Module) {
		plain.Write("large", strings.Repeat("twenty bytes a line\n", 1e6))
		takeTurns(b, plain, applyAtOnce...)
	})
}

// growing holds configurations that grow with var.hundreds.
var growing = []struct {
	name, configuration string
	hundreds            int
	flags               []string
	exitCode            int
}{
	{name: "resources", hundreds: 1, configuration: inMemory + `
		resource "terraform_data" "x" {}
		resource "mock_modal0" "a" {
			count = 100 * var.hundreds
			tags  = { "user-${count.index}" = terraform_data.x.id }
		}`},
	{name: "resources-failing", hundreds: 1, exitCode: 1, configuration: inMemory + `
		resource "mock_thing" "a" {
			count = 100 * var.hundreds
			name  = "Upper-${count.index}"
		}`},
	{name: "resources-never-empty", hundreds: 1, flags: []string{"--verify"}, exitCode: 2, configuration: `
		resource "mock_modal0" "a" {
			count = 100 * var.hundreds
			mode  = "upper"
			text  = "lower-${count.index}"
		}`},
	{name: "blocks", hundreds: 10, configuration: manyBlocks("")},
	{name: "blocks-reordered", hundreds: 10, flags: []string{"--verify"}, exitCode: 2, configuration: manyBlocks("reverse")},
}

func manyBlocks(mode string) string {
	return `resource "mock_modal0" "a" {
		mode = "` + mode + `"
		dynamic "rule" {
			for_each = flatten([for a in range(var.hundreds) : [for b in range(100) : "r${a}-${b}"]])
			content { name = rule.value }
		}
	}`
}

// BenchmarkRunOfTenTimesAsMuch gives the CPU time of asplanned's own processes in an apply, and its growth.
func BenchmarkRunOfTenTimesAsMuch(b *testing.B) {
	for _, g := range growing {
		b.Run(g.name, func(b *testing.B) {
			plain := newBenchModule(b, tools.Terraform, `variable "hundreds" {}`+"\n"+g.configuration)
			apply := func(hundreds int) cost {
				must(b, os.RemoveAll(filepath.Join(plain.Dir, cli.StateFile)))
				return measure(b, runtest.Wrap(b, plain, g.flags...), g.exitCode, append(applyAtOnce, fmt.Sprint("-var=hundreds=", hundreds))...)
			}
			var sizes turns
			sizes.add(apply(g.hundreds), apply(10*g.hundreds))
			sizes.report(b, "small-own-cpu-s", "x-own-cpu", func(c cost) float64 { return c.ownCPU.Seconds() })
		})
	}
}
