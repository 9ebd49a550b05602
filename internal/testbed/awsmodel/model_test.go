package awsmodel_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/clitest"
)

func start(t *testing.T) (*awsmodel.Model, *clitest.Clock) {
	clock := clitest.NewClock("2030-03-30T12:00:00Z")
	model := awsmodel.Start(awsmodel.Options{Now: clock.Now})
	t.Cleanup(model.Close)
	model.AddBucket("b", awsmodel.Region)
	model.AddGroup("g", awsmodel.Region)
	return model, clock
}

// A model that took everything would let every test of the provider pass.
func TestInvalidRulesAreRefused(t *testing.T) {
	model, _ := start(t)
	const (
		on      = "<Status>Enabled</Status>"
		all     = on + "<Filter/>"
		tag     = "<Tag><Key>k</Key><Value>v</Value></Tag>"
		expires = "<Expiration><Days>1</Days></Expiration>"
		glacier = "<Transition><Days>0</Days><StorageClass>GLACIER</StorageClass></Transition>"
	)
	for phrase, rules := range map[string][]string{
		"two or more":         {on + "<Filter><And>" + tag + "</And></Filter>" + expires},
		"at most one":         {on + "<Filter><Prefix></Prefix>" + tag + "</Filter>" + expires},
		"either a Filter":     {on + expires},
		"Lifecycle V2":        {all + expires, on + "<Prefix>p</Prefix>" + expires},
		"At least one action": {all},
		"must be unique":      {"<ID>a</ID>" + all + expires, "<ID>a</ID>" + all + expires},
		"exactly one":         {all + "<Expiration><Days>1</Days><ExpiredObjectDeleteMarker>false</ExpiredObjectDeleteMarker></Expiration>"},
		"positive integer":    {all + "<Expiration><Days>0</Days></Expiration>"},
		"midnight":            {all + "<Expiration><Date>2040-01-01T01:00:00Z</Date></Expiration>"},
		"mixed":               {all + glacier + "<Expiration><Date>2040-01-01T00:00:00Z</Date></Expiration>"},
		"must be different":   {all + glacier + glacier},
		"with tags": {on + "<Filter>" + tag + "</Filter><AbortIncompleteMultipartUpload><DaysAfterInitiation>1</DaysAfterInitiation>" +
			"</AbortIncompleteMultipartUpload>"},
		"must be less than": {on + "<Filter><And><ObjectSizeGreaterThan>5</ObjectSizeGreaterThan><ObjectSizeLessThan>5</ObjectSizeLessThan>" +
			"</And></Filter>" + expires},
		"holds 1 to 1000 rule": strings.Fields(strings.Repeat(all+expires+" ", 1001)),
	} {
		if err := model.SetRules("b", rules...); !strings.Contains(fmt.Sprint(err), phrase) {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
	if err := model.SetRules("b", all+expires); err != nil || !strings.HasPrefix(model.Rules("b")[0], "<ID>made-up") {
		t.Errorf("a rule with no id gave %v, %v", model.Rules("b"), err)
	}
}

func TestInvalidActionsAreRefused(t *testing.T) {
	model, _ := start(t)
	const daily = "0 10 * * *"
	for phrase, parameters := range map[string]map[string]string{
		"at least one":      {"Recurrence": daily},
		"must lie between":  {"Recurrence": daily, "MinSize": "2", "MaxSize": "1"},
		"MinSize":           {"Recurrence": daily, "MinSize": "-1"},
		"must be specified": {"MinSize": "1"},
		"start time is in":  {"Recurrence": daily, "MinSize": "1", "StartTime": "2029-01-01T00:00:00Z"},
		"end time is in":    {"Recurrence": daily, "MinSize": "1", "EndTime": "2029-01-01T00:00:00Z"},
		`part "?"`:          {"Recurrence": "0 10 ? * *", "MinSize": "1"},
		"zone Paris":        {"Recurrence": daily, "MinSize": "1", "TimeZone": "Paris"},
	} {
		if err := model.SetAction("g", "a", parameters); !strings.Contains(fmt.Sprint(err), phrase) {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
}

func TestAnActionMovesOnThroughDaylightSavingAndEnds(t *testing.T) {
	model, clock := start(t)
	if err := model.SetAction("g", "a", map[string]string{
		"Recurrence": "0 20 * * *", "TimeZone": "Europe/Paris", "MinSize": "1", "EndTime": "2030-04-01T00:00:00Z",
	}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"2030-03-30T19:00:00Z", "2030-03-31T18:00:00Z"} {
		if action, ok := model.Action("g", "a"); !ok || action.StartTime.Format(time.RFC3339) != want {
			t.Fatalf("the action starts at %v, want %s", action.StartTime, want)
		}
		clock.Advance(20 * time.Hour)
	}
	if _, ok := model.Action("g", "a"); ok {
		t.Error("the action outlived its end")
	}
}

func TestAFullGroupIsListedInPages(t *testing.T) {
	model, _ := start(t)
	for i := range 126 {
		err := model.SetAction("g", fmt.Sprint(i), map[string]string{"Recurrence": fmt.Sprintf("%d %d * * *", i%60, i/60), "MinSize": "1"})
		if (i == 125) != strings.Contains(fmt.Sprint(err), "LimitExceeded") {
			t.Fatalf("action %d: %v", i, err)
		}
	}
	client := autoscaling.New(autoscaling.Options{Region: awsmodel.Region,
		BaseEndpoint: &model.URL, Credentials: credentials.NewStaticCredentialsProvider("k", "s", "")})
	var sizes []int
	pages := autoscaling.NewDescribeScheduledActionsPaginator(client, &autoscaling.DescribeScheduledActionsInput{AutoScalingGroupName: new("g")})
	for pages.HasMorePages() {
		page, err := pages.NextPage(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		sizes = append(sizes, len(page.ScheduledUpdateGroupActions))
	}
	if fmt.Sprint(sizes) != "[50 50 25]" {
		t.Errorf("the pages hold %v", sizes)
	}
}

func TestReadsAlternateOnlyJustAfterAWrite(t *testing.T) {
	clock := clitest.NewClock("2030-01-01T00:00:00Z")
	model := awsmodel.Start(awsmodel.Options{Now: clock.Now, Alternate: rand.New(rand.NewPCG(1, 1))})
	defer model.Close()
	model.AddBucket("b", awsmodel.Region)
	if err := model.SetRules("b", "<Status>Enabled</Status><Filter/><Expiration><Days>1</Days></Expiration>"); err != nil {
		t.Fatal(err)
	}
	client := s3.New(s3.Options{Region: awsmodel.Region, BaseEndpoint: &model.URL, Credentials: credentials.NewStaticCredentialsProvider("k", "s", "")})
	countStale := func() (stale int) {
		for range 40 {
			if _, err := client.GetBucketLifecycleConfiguration(t.Context(), &s3.GetBucketLifecycleConfigurationInput{Bucket: new("b")}); err != nil {
				stale++
			}
		}
		return stale
	}
	if stale := countStale(); stale < 10 || stale > 30 {
		t.Errorf("%d of 40 reads were stale, want about half", stale)
	}
	clock.Advance(awsmodel.StaleWindow)
	if stale := countStale(); stale > 0 {
		t.Errorf("%d reads were stale after the window", stale)
	}
}
