package bucketlifecycle_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

func TestFiltersAndActionsGoOutInTheirSmallestForm(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	var rules, want []string
	for i, c := range []struct{ written, filter, actions string }{
		{expireAfter(1), "", daysXML(1)},
		{"filter {}\n" + expireAfter(1), "", daysXML(1)},
		{"prefix = \"\"\nfilter { prefix = \"\" }\n" + expireAfter(1), "", daysXML(1)},
		{block("filter", block("and", `prefix = ""`, "tags = {}")) + expireAfter(1), "", daysXML(1)},
		{block("filter", `and { prefix = "p" }`) + expireAfter(1), "<Prefix>p</Prefix>", daysXML(1)},
		{block("filter", `prefix = ""`, "and {}", block("tag", `key = "k"`, `value = "v"`)) + expireAfter(1), tagXML, daysXML(1)},
		{block("filter", `and { tags = { k = "v", a = "" } }`) + expireAfter(1), "<And><Tag><Key>a</Key><Value></Value></Tag>" + tagXML + "</And>", daysXML(1)},
		{block("filter", block("and", `prefix = "p"`, "object_size_greater_than = 0")) + expireAfter(1),
			"<And><Prefix>p</Prefix><ObjectSizeGreaterThan>0</ObjectSizeGreaterThan></And>", daysXML(1)},
		{"filter { object_size_less_than = 5000000000000 }\n" + expireAfter(1), "<ObjectSizeLessThan>5000000000000</ObjectSizeLessThan>", daysXML(1)},
		{`filter { prefix = " <é&> " }` + "\n" + expireAfter(1), "<Prefix> &lt;é&amp;&gt; </Prefix>", daysXML(1)},
		{block("expiration", "days = 1", `date = ""`, "expired_object_delete_marker = false"), "", daysXML(1)},
		{"expiration {}", "", nothingXML},
		{block("expiration", "days = 0", "expired_object_delete_marker = true"), "", strings.Replace(nothingXML, "false", "true", 1)},
		{"expiration {}\nabort_incomplete_multipart_upload {}\ntransition { storage_class = \"GLACIER\" }", "",
			"<Transition><Days>0</Days><StorageClass>GLACIER</StorageClass></Transition>"},
		{block("transition", `storage_class = "GLACIER"`, "days = 0", `date = "2039-12-31T19:00:00-05:00"`), "",
			"<Transition><Date>2040-01-01T00:00:00Z</Date><StorageClass>GLACIER</StorageClass></Transition>"},
	} {
		rules, want = append(rules, rule(fmt.Sprint(i), c.written)), append(want, ruleXML(fmt.Sprint(i), c.filter, c.actions))
	}
	b.Converge(configuration(rules...))
	expectRules(t, b, want...)
	if header := b.LastWrite().Header.Get(awsmodel.MinimumSizeHeader); header != "" {
		t.Errorf("sent the minimum size %q, which nobody wrote", header)
	}
}

func TestAnotherSpellingOfTheSameRulesWritesNothing(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	dated := func(date string, more ...string) string {
		return rule("dated", append(more, `expiration { date = "`+date+`" }`,
			block("transition", `storage_class = "GLACIER"`, `date = "`+strings.Replace(date, "2040", "2035", 1)+`"`))...)
	}
	b.Converge(configuration(dated("2040-01-01T00:00:00Z", "filter {}"), logs(30)))
	b.Write("main.tf", configuration(
		`transition_default_minimum_object_size = "all_storage_classes_128K"`,
		dated("2040-01-01T01:00:00+01:00", `filter { prefix = "" }`),
		rule("logs", `prefix = ""`, `filter { prefix = "logs/" }`, block("expiration", "days = 30", "expired_object_delete_marker = false")),
	))
	b.ExpectEmptyPlan()

	// Terraform itself calls another number of blocks a change.
	b.ExpectNoWrite(func() {
		b.Converge(configuration(dated("2040-01-01T00:00:00Z"), rule("logs", block("filter", `and { prefix = "logs/" }`), expireAfter(30))))
	})
}

func TestRemovedArgumentsLeaveTheServer(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Converge(configuration(`transition_default_minimum_object_size = "varies_by_storage_class"`, rule("r",
		block("filter", block("and", `prefix = "p"`, "object_size_greater_than = 0")), block("transition", `storage_class = "GLACIER"`, "days = 9"))))
	if header := b.LastWrite().Header.Get(awsmodel.MinimumSizeHeader); header != "varies_by_storage_class" {
		t.Errorf("sent the minimum size %q", header)
	}
	b.Converge(configuration(rule("r", block("filter", `and { prefix = "p" }`), `transition { storage_class = "GLACIER" }`)))
	expectRules(t, b, ruleXML("r", "<Prefix>p</Prefix>", "<Transition><Days>0</Days><StorageClass>GLACIER</StorageClass></Transition>"))
	b.ExpectAttributes(address, map[string]string{"transition_default_minimum_object_size": "all_storage_classes_128K"})
}

func TestDriftIsMatchedByID(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	config := configuration(rule("tagged", block("filter", `and { tags = { k = "v" } }`), expireAfter(5)), logs(30))
	b.Converge(config)
	b.Must(b.Model.SetRules("bucket", logsXML(30), ruleXML("tagged", tagXML, daysXML(5))))
	b.ExpectEmptyPlan()

	b.Must(b.Model.SetRules("bucket", ruleXML("foreign", "", daysXML(1)), logsXML(30), ruleXML("tagged", tagXML, daysXML(6))))
	plan := b.ExpectPlan(update)
	clitest.ExpectText(t, plan.Result, "~ days = 6 -> 5", `- id = "foreign"`)
	if strings.Contains(plan.Text(), "and {") || strings.Contains(plan.Text(), "logs/") {
		t.Errorf("the diff touches what did not drift:\n%s", plan.Output())
	}
	b.Apply(cli.SavedPlan)
	expectRules(t, b, ruleXML("tagged", tagXML, daysXML(5)), logsXML(30))

	b.Clock.Advance(time.Hour)
	b.Must(b.Model.SetRules("bucket"))
	b.ExpectPlan(create)
	b.Model.RemoveBucket("bucket")
	b.ExpectPlan(create)
	b.Run("destroy", "-auto-approve", "-refresh=false")
}

func TestUnknownBlocksApplyAsPlanned(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	later := func(run int) string {
		return block(`resource "terraform_data" "later"`, fmt.Sprintf(`input = { run = %d, one = [1], none = [] }`, run))
	}
	dynamic := func(name, each string, content ...string) string {
		return block(`dynamic "`+name+`"`, "for_each = terraform_data.later.output."+each, block("content", content...))
	}
	inner := configuration(rule("logs",
		dynamic("filter", "one", `prefix = "logs/"`), dynamic("expiration", "one", "days = 30"), dynamic("transition", "none", `storage_class = "GLACIER"`)))
	outer := configuration(dynamic("rule", "one", `id = "logs"`, `status = "Enabled"`, `filter { prefix = "logs/" }`, expireAfter(30)))
	b.Converge(later(1) + inner)
	b.ExpectNoWrite(func() {
		b.Converge(later(2) + inner)
		b.Converge(later(3) + outer)
	})
	expectRules(t, b, logsXML(30))
}

func TestCreateRefusesABucketWithOtherRules(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Must(b.Model.SetRules("bucket", logsXML(45)))
	b.Model.ServeStale("bucket", 1)
	b.Write("main.tf", configuration(logs(30)))
	var printed string
	b.ExpectNoWrite(func() { printed = b.FailApply("The bucket already has lifecycle rules", `"logs"`).Stderr })
	b.ExpectResources()

	_, advice, _ := strings.Cut(printed, "import {")
	advice, _, _ = strings.Cut(advice, "}")
	b.Write("import.tf", "import {"+strings.Replace(advice, "NAME", "x", 1)+"}")
	clitest.ExpectText(t, b.Converge(configuration(logs(30))), "1 imported", "~ days = 45 -> 30")
}

func TestCreateTakesOverTheVerySameRules(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Must(b.Model.SetRules("bucket", logsXML(30)))
	clitest.ExpectText(t, b.Converge(configuration(logs(30))), "An existing object was taken over")
}

func TestTheOwnerChangesInPlaceAndTheBucketByReplacement(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Converge(configuration(logs(30)))
	b.ExpectNoWrite(func() { b.Converge(configuration(`expected_bucket_owner = "123456789012"`, logs(30))) })
	b.ExpectAttributes(address, map[string]string{"id": "bucket,123456789012"})
	b.Write("main.tf", configuration(`expected_bucket_owner = "999999999999"`, logs(30)))
	b.FailApply("Access was denied")

	b.Model.AddBucket("other", awsmodel.Region)
	b.Converge(strings.Replace(configuration(logs(30)), `"bucket"`, `"other"`, 1))
	expectRules(t, b)
	b.ExpectAttributes(address, map[string]string{"id": "other"})
}

func TestADirectoryBucketHasNoMinimumSize(t *testing.T) {
	t.Parallel()
	b := awstest.New(t, awsmodel.Options{AnyName: true})
	b.Converge(strings.Replace(configuration(logs(30, abort)), `"bucket"`, `"fast--use1-az4--x-s3"`, 1))
	b.ExpectAttributes(address, map[string]string{"transition_default_minimum_object_size": ""})
}
