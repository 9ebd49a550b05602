package bucketlifecycle_test

import (
	"encoding/xml"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/google/go-cmp/cmp"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

// served reads a bucket's rules through the SDK, each as its fields in XML.
func served(t *testing.T, client *s3.Client, bucket string) []string {
	t.Helper()
	found, err := client.GetBucketLifecycleConfiguration(t.Context(), &s3.GetBucketLifecycleConfigurationInput{Bucket: &bucket})
	if err != nil {
		t.Fatal(err)
	}
	var rules []string
	for _, r := range found.Rules {
		encoded, err := xml.Marshal(r)
		if err != nil {
			t.Fatal(err)
		}
		rules = append(rules, strings.NewReplacer("<LifecycleRule>", "", "</LifecycleRule>", "").Replace(string(encoded)))
	}
	return rules
}

// settled is served, once the server has had time to tell every reader.
func settled(t *testing.T, a *awstest.Account, bucket string) []string {
	t.Helper()
	if a.Model == nil {
		time.Sleep(time.Minute)
	} else {
		a.Clock.Advance(awsmodel.StaleWindow)
	}
	return served(t, a.S3, bucket)
}

func servedXML(id, filter, expiration string) string {
	return "<Status>Enabled</Status>" + expiration + "<Filter>" + filter + "</Filter><ID>" + id + "</ID>"
}

func expectServed(t *testing.T, a *awstest.Account, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, settled(t, a, a.Bucket)); diff != "" {
		t.Errorf("the server's rules (-want +got):\n%s", diff)
	}
}

func TestCaseAndWithOneTagIsSentAsThatTag(t *testing.T) {
	t.Parallel()
	a := awstest.NewAccount(t)
	a.Converge(a.Case("and-with-one-tag"))
	expectServed(t, a, servedXML("r0", tagXML, daysXML(90)))
}

func TestCaseDateWithOffsetApplies(t *testing.T) {
	t.Parallel()
	a := awstest.NewAccount(t)
	a.Converge(a.Case("date-with-offset"))
	expectServed(t, a, servedXML("r0", "<Prefix>a</Prefix>", "<Expiration><Date>2040-01-01T00:00:00Z</Date></Expiration>"))
}

func TestCaseDaysAndMarkerFailsAtPlan(t *testing.T) {
	t.Parallel()
	a := awstest.NewAccount(t)
	a.Write("main.tf", a.Case("days-and-marker"))
	clitest.ExpectText(t, a.Fail("plan"), `Rule "r0" can have only one of days, date and expired_object_delete_marker`)
}

func TestCaseRuleInsertionMovesNoValue(t *testing.T) {
	t.Parallel()
	a := awstest.NewAccount(t)
	var (
		scratch    = servedXML("scratch", "<Tag><Key>scratch</Key><Value>yes</Value></Tag>", daysXML(2))
		everything = servedXML("everything", "", daysXML(900))
		idle       = servedXML("idle", "", nothingXML)
		logs       = servedXML("logs", "<Prefix>logs/</Prefix>", daysXML(30))
		media      = servedXML("media", "<And><ObjectSizeGreaterThan>65536</ObjectSizeGreaterThan><Prefix>media/</Prefix></And>", daysXML(700))
		large      = servedXML("large", "<ObjectSizeGreaterThan>524288</ObjectSizeGreaterThan>", daysXML(60))
	)
	config := a.Case("rule-insertion")
	a.Converge(config)
	a.Converge(config, "-var=step=2")
	expectServed(t, a, scratch, everything, idle, logs, media, large)
	a.Converge(config)
	expectServed(t, a, scratch, everything, logs, media)
}

// What ignore_changes hands to a provider has varied between releases of the CLI.
func TestCaseIgnoredRulesKeepTheLiveValues(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Converge(configuration(logs(30)))
	b.Must(b.Model.SetRules("bucket", logsXML(45)))

	b.Write("main.tf", configuration(rule("other", expireAfter(1)), "lifecycle { ignore_changes = all }"))
	b.ExpectEmptyPlan()
	b.Converge(configuration(logs(30), rule("all", expireAfter(900)), "lifecycle { ignore_changes = [rule[0].expiration[0].days] }"))
	expectRules(t, b, logsXML(45), ruleXML("all", "", daysXML(900)))
}

func TestCaseASavedPlanDeletesNoRuleThatItDidNotShow(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Write("main.tf", configuration(logs(30)))
	b.Apply()
	b.Write("main.tf", configuration(logs(60)))
	foreign := ruleXML("foreign", "", daysXML(1))
	for _, args := range [][]string{{"plan"}, {"plan", "-destroy"}} {
		b.Must(b.Model.SetRules("bucket", logsXML(30)))
		b.Run(append(args, "-out="+cli.SavedPlan)...)
		b.Must(b.Model.SetRules("bucket", logsXML(30), foreign))
		b.ExpectNoWrite(func() { clitest.ExpectText(t, b.Fail("apply", cli.SavedPlan), `"foreign"`, "plan again") })
	}
	clitest.ExpectText(t, b.Apply(), `- id = "foreign"`)
	expectRules(t, b, logsXML(60))
}

func TestCaseALoneRuleAddedAfterASavedPlanStopsTheCreate(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Write("main.tf", configuration(logs(30)))
	b.ExpectPlan(create)
	late := ruleXML("late", "", abortXML)
	b.Must(b.Model.SetRules("bucket", late))
	clitest.ExpectText(t, b.Fail("apply", cli.SavedPlan), `"late"`, "Nothing was written", "import {")
	expectRules(t, b, late)
	b.ExpectResources()
}

func TestCaseAStoresDefaultRuleIsReplacedWithAWarning(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Write("main.tf", configuration(logs(30)))
	// A rule for part of the bucket is the user's.
	b.Must(b.Model.SetRules("bucket", ruleXML("mine", "<Prefix>tmp/</Prefix>", abortXML)))
	b.FailApply("The bucket already has lifecycle rules")

	b.Must(b.Model.SetRules("bucket", ruleXML("Default Multipart Abort Rule", "", abortXML)))
	warning := []string{"existing rule will be replaced", `"Default Multipart Abort Rule"`}
	clitest.ExpectText(t, b.ExpectPlan(create).Result, warning...)
	clitest.ExpectText(t, b.Apply(cli.SavedPlan), warning...)
	expectRules(t, b, logsXML(30))
}
