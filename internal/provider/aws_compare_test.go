//go:build compare && linux

package provider_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// The official provider has no clock to move, so these run on the real one.
func liveModel(t *testing.T) *awsmodel.Model {
	model := awsmodel.Start(awsmodel.Options{AnyName: true})
	t.Cleanup(model.Close)
	return model
}

func useOfficial(m *clitest.Module, model *awsmodel.Model) {
	m.Write("provider.tf", `provider "aws" {`+model.Arguments(awsmodel.Region)+"}\n")
	m.Run("init")
}

func useOurs(m *clitest.Module, model *awsmodel.Model) {
	m.Write("provider.tf", awstest.Ours(model.Arguments(awsmodel.Region)))
	m.Run("init")
}

func everyShape(t *testing.T) string {
	start := fmt.Sprintf(`"%d-01-01T00:00:00Z"`, time.Now().Year()+2)
	return regexp.MustCompile(`(start_time += )\S+`).ReplaceAllString(officialConfig(t, "bucket"), "${1}"+start)
}

func TestCompareAWSRoundTripPlansEmpty(t *testing.T) {
	t.Parallel()
	model, m := liveModel(t), clitest.NewUntunedModule(t)
	m.MirrorOfficial(tools.AWSProvider)
	m.MirrorOurs()
	m.Write("main.tf", everyShape(t))
	useOfficial(m, model)
	m.Apply()
	writes := len(model.Writes())

	useOurs(m, model)
	m.ExpectEmptyPlan()
	m.Apply()
	if state := clitest.ReadFile(t, filepath.Join(m.Dir, cli.StateFile)); strings.Contains(state, "hashicorp/aws") {
		t.Fatalf("the state did not change hands:\n%s", state)
	}
	useOfficial(m, model)
	m.ExpectEmptyPlan()
	if extra := model.Writes()[writes:]; len(extra) > 0 {
		t.Errorf("switching wrote %+v", extra)
	}
}

// The official provider reads each form of filter as one spelling, so a rule
// that we sent in a smaller form is a change to it.
func TestCompareAWSOfficialTakesOverWhatWeWrote(t *testing.T) {
	t.Parallel()
	model, m := liveModel(t), clitest.NewUntunedModule(t)
	m.MirrorOfficial(tools.AWSProvider)
	m.MirrorOurs()
	m.Write("main.tf", strings.Replace(everyShape(t), "filter {}", `filter { prefix = "e/" }`, 1)+
		oneRule("empty", "filter {}")+oneRule("and", "filter {\nand { tags = { k = \"v\" } }\n}"))
	useOurs(m, model)
	m.Apply()
	useOfficial(m, model)
	m.ExpectPlan(map[string]string{
		"aws_s3_bucket_lifecycle_configuration.empty": "update",
		"aws_s3_bucket_lifecycle_configuration.and":   "update",
	})
}

// The resources' pages say these things of the official provider.
func TestCompareAWSOfficialReplacesAndRefusesWhereWeDoNot(t *testing.T) {
	t.Parallel()
	model, m := officialBed(t, "st6460", false).Model, clitest.NewUntunedModule(t)
	m.MirrorOfficial(tools.AWSProvider)
	m.Write(cli.StateFile, clitest.ReadFile(t, "testdata/aws/state-6.46.0.tfstate"))
	config := officialConfig(t, "st6460")
	m.Write("main.tf", strings.Replace(config, "123456789012", "999999999999", 1))
	useOfficial(m, model)
	m.ExpectPlan(map[string]string{"aws_s3_bucket_lifecycle_configuration.legacy": "delete,create"})

	m.Write("main.tf", config)
	m.Write("provider.tf", `provider "aws" {`+model.Arguments("eu-west-1")+"}\n")
	m.ExpectEmptyPlan()

	m.Write("main.tf", strings.NewReplacer(
		`"2035-01-01T00:00:00Z"`, `""`,
		`date          = "2030-01-01T00:00:00Z"`, "date = \"2030-01-01T00:00:00Z\"\ndays = 0",
		`start_time             = "2030-01-01T00:00:00Z"`, `start_time = "2030-01-01T01:00:00+01:00"`,
	).Replace(config))
	clitest.ExpectText(t, m.Fail("validate"), `date = ""`, "2 attributes specified", `start_time = "2030-01-01T01:00:00+01:00"`)
}

func oneRule(name, filter string) string {
	return fmt.Sprintf(`
resource "aws_s3_bucket_lifecycle_configuration" %[1]q {
  bucket = "bucket-%[1]s"
  rule {
    id     = "r"
    status = "Enabled"
    %s
    expiration { days = 30 }
  }
}
`, name, filter)
}

func medianOf(samples []float64) float64 {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

func expectRatio(t *testing.T, what string, official, ours, least float64) {
	t.Helper()
	t.Logf("%s: official %.2f, ours %.2f, ratio %.1f", what, official, ours, official/ours)
	if official/ours < least {
		t.Errorf("%s: want a ratio of at least %v", what, least)
	}
}

// rivals returns a module on each provider, with one rule for a bucket of its own.
func rivals(t *testing.T, model *awsmodel.Model) (official, ours *clitest.Module) {
	official, ours = clitest.NewUntunedModule(t), clitest.NewUntunedModule(t)
	official.MirrorOfficial(tools.AWSProvider)
	official.Write("main.tf", oneRule("official", `filter { prefix = "a" }`))
	useOfficial(official, model)
	ours.MirrorOurs()
	ours.Write("main.tf", oneRule("ours", `filter { prefix = "a" }`))
	useOurs(ours, model)
	return official, ours
}

func TestCompareAWSSpeedOfAWrite(t *testing.T) {
	official, ours := rivals(t, liveModel(t))
	expectRatio(t, "seconds to apply one lifecycle configuration", official.Apply().Wall.Seconds(), ours.Apply().Wall.Seconds(), 10)
}

func TestCompareAWSSpeedOfAnEmptyPlan(t *testing.T) {
	model := liveModel(t)
	official, ours := rivals(t, model)
	ours.Apply()
	// An import spares the official provider's wait.
	model.AddBucket("bucket-official", awsmodel.Region)
	if err := model.SetRules("bucket-official", model.Rules("bucket-ours")...); err != nil {
		t.Fatal(err)
	}
	official.Run("import", "aws_s3_bucket_lifecycle_configuration.official", "bucket-official")

	var wall, cpu [2][]float64
	for range 3 {
		for i, m := range []*clitest.Module{official, ours} {
			result := m.ExpectEmptyPlan()
			wall[i], cpu[i] = append(wall[i], result.Wall.Seconds()), append(cpu[i], result.CPU.Seconds())
		}
	}
	expectRatio(t, "seconds for an empty plan", medianOf(wall[0]), medianOf(wall[1]), 10)
	expectRatio(t, "CPU seconds for an empty plan", medianOf(cpu[0]), medianOf(cpu[1]), 10)

	officialCLI, officialProvider := peakMemory(t, official)
	ourCLI, ourProvider := peakMemory(t, ours)
	expectRatio(t, "MB of the provider in an empty plan", officialProvider, ourProvider, 10)
	expectRatio(t, "MB of the provider and the CLI together", officialCLI+officialProvider, ourCLI+ourProvider, 1)
}

// peakMemory watches the resident memory of a plan's processes, in MB.
func peakMemory(t *testing.T, m *clitest.Module) (ofCLI, ofProvider float64) {
	cmd := m.Command(t.Context(), "plan")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	pattern := regexp.MustCompile(`(?s)^Name:\s+(\S+).*VmHWM:\s+(\d+)`)
	peak := func(pid, name string) float64 {
		status, _ := os.ReadFile("/proc/" + pid + "/status") // empty once the process has gone
		match := pattern.FindStringSubmatch(string(status))
		if match == nil || !strings.HasPrefix(match[1], name) {
			return 0
		}
		kilobytes, _ := strconv.ParseFloat(match[2], 64)
		return kilobytes / 1024
	}
	for pid := strconv.Itoa(cmd.Process.Pid); ; {
		ofCLI = max(ofCLI, peak(pid, ""))
		processes, _ := filepath.Glob("/proc/[0-9]*/stat")
		for _, stat := range processes {
			content, _ := os.ReadFile(stat)
			// pid (name) state parent
			if fields := strings.Fields(string(content)); len(fields) > 3 && fields[3] == pid {
				ofProvider = max(ofProvider, peak(fields[0], "terraform-prov"))
			}
		}
		select {
		case err := <-exited:
			if err != nil || ofProvider == 0 {
				t.Fatalf("the plan ended with %v, and its provider was seen with %v MB", err, ofProvider)
			}
			return ofCLI, ofProvider
		case <-time.After(2 * time.Millisecond):
		}
	}
}

func TestCompareAWSThousandRulesPlanInLinearTime(t *testing.T) {
	model := liveModel(t)
	providerSeconds := func(rules, plans int) float64 {
		// The shell adds up the CPU time of each run of the provider.
		dir := t.TempDir()
		wrapper, log := filepath.Join(dir, "wrapper"), filepath.Join(dir, "times")
		script := fmt.Sprintf("#!/usr/bin/env bash\nTIMEFORMAT='%%U %%S'\n{ time %q 2>&3; } 3>&2 2>>%q\n", clitest.Build(t, cli.ProviderPackage), log)
		m := clitest.NewUntunedModule(t)
		if err := errors.Join(os.WriteFile(wrapper, []byte(script), 0o755), m.Mirror(release.Address, release.Version, wrapper)); err != nil {
			t.Fatal(err)
		}
		m.Write("main.tf", fmt.Sprintf(`
resource "aws_s3_bucket_lifecycle_configuration" "x" {
  bucket = "bucket-%[1]d"
  dynamic "rule" {
    for_each = range(%[1]d)
    content {
      id     = "rule-${rule.value}"
      status = "Enabled"
      filter { prefix = "${rule.value}/" }
      expiration { days = 365 }
      transition {
        days          = 30
        storage_class = "GLACIER"
      }
    }
  }
}`, rules))
		useOurs(m, model)
		m.Apply()
		var samples []float64
		for range plans {
			if err := os.Remove(log); err != nil {
				t.Fatal(err)
			}
			m.ExpectEmptyPlan()
			var total float64
			for _, field := range strings.Fields(clitest.ReadFile(t, log)) {
				seconds, err := strconv.ParseFloat(field, 64)
				if err != nil {
					t.Fatal(err)
				}
				total += seconds
			}
			samples = append(samples, total)
		}
		return medianOf(samples)
	}
	// One long plan is as steady as the median of three short ones.
	hundred, thousand := providerSeconds(100, 3), providerSeconds(1000, 1)
	t.Logf("the provider's CPU seconds in an empty plan: %.2f for 100 rules, %.2f for 1,000, ratio %.1f", hundred, thousand, thousand/hundred)
	if thousand > 12*hundred {
		t.Error("want a ratio of at most 12")
	}
}
