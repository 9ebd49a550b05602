package bucketlifecycle_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
)

var pairs = flag.Int("pairs", 25, "how many pairs of rule lists the property test draws")

// A ruleGenerator writes valid rules in every spelling, some with unknown values.
type ruleGenerator struct{ *rapid.T }

func (a ruleGenerator) chance(percent int) bool {
	return rapid.IntRange(0, 99).Draw(a.T, "chance") >= 100-percent
}

func (a ruleGenerator) oneOf(choices ...string) string {
	return rapid.SampledFrom(choices).Draw(a.T, "choice")
}

// argument writes one of the values, or nothing for "".
func (a ruleGenerator) argument(name string, values ...string) string {
	value := a.oneOf(values...)
	switch {
	case value == "":
		return ""
	case a.chance(15):
		return fmt.Sprintf("%s = jsondecode(terraform_data.later.id == \"\" ? \"0\" : jsonencode(%s))", name, value)
	}
	return name + " = " + value
}

// filter also reports whether it picks by more than a prefix.
func (a ruleGenerator) filter() (written string, narrowed bool) {
	noPrefix := a.argument("prefix", "", "null", `""`)
	switch a.oneOf("and", "prefix", "tag", "size", "and prefix", "none") {
	case "prefix":
		return block("filter", a.argument("prefix", "", `""`, `"a/"`, `"b/"`)), false
	case "and prefix":
		return block("filter", noPrefix, block("and", a.argument("prefix", "", `""`, `"a/"`), a.argument("tags", "", "{}"))), false
	case "tag":
		return block("filter", noPrefix, block("tag", a.argument("key", `"k"`), a.argument("value", `"v"`, `""`))), true
	case "size":
		return block("filter", noPrefix, a.argument(a.oneOf("object_size_greater_than", "object_size_less_than"), "5", "9")), true
	case "and":
		return block("filter", block("and", a.argument("prefix", "", `""`, `"a/"`), a.argument("tags", "", "{}", `{ k = "v" }`, `{ k = "v", l = "w" }`),
			a.argument("object_size_greater_than", "", "0", "5"), a.argument("object_size_less_than", "", "9"))), true
	}
	return noPrefix, false
}

func (a ruleGenerator) rule(id string, oldPrefix bool) string {
	filter, narrowed := a.argument("prefix", `"a/"`, `"b/"`), false
	newer := func() string { return "" }
	if !oldPrefix {
		filter, narrowed = a.filter()
		newer = func() string { return a.argument("newer_noncurrent_versions", "", "2") }
	}
	content := []string{a.argument("id", strconv.Quote(id)), a.argument("status", `"Enabled"`, `"Disabled"`), filter}
	expiry, move := a.argument("days", "400", "500"), func() string { return a.argument("days", "", "0", "200") }
	// S3 is reported to want the warmer class first.
	early, late := a.argument("days", "", "0"), a.argument("days", "200")
	if a.chance(30) {
		early = a.argument("date", `"2034-01-01T00:00:00Z"`, `"2033-12-31T23:00:00-01:00"`)
		expiry = a.argument("date", `"2040-01-01T00:00:00Z"`, `"2040-01-01T01:00:00+01:00"`) + "\n" + a.argument("days", "", "0")
		move = func() string { return a.argument("date", `"2035-01-01T00:00:00Z"`, `"2034-12-31T23:00:00-01:00"`) }
		late = move()
	}
	expiry += "\n" + a.argument("expired_object_delete_marker", "", "false")
	if !narrowed && a.chance(30) {
		expiry = a.argument("expired_object_delete_marker", "", "false", "true")
	}
	var actions []string
	if a.chance(20) {
		actions = append(actions, block("transition", move(), a.argument("storage_class", `"GLACIER"`)))
	} else if a.chance(25) {
		actions = append(actions, block("transition", late, a.argument("storage_class", `"GLACIER"`)),
			block("transition", early, a.argument("storage_class", `"INTELLIGENT_TIERING"`)))
	}
	if a.chance(30) {
		actions = append(actions, block("noncurrent_version_expiration", a.argument("noncurrent_days", "400", "500"), newer()))
	}
	if a.chance(30) {
		actions = append(actions, block("noncurrent_version_transition", a.argument("noncurrent_days", "0", "30"), newer(), a.argument("storage_class", `"GLACIER"`)))
	}
	if !narrowed && a.chance(30) {
		actions = append(actions, block("abort_incomplete_multipart_upload", a.argument("days_after_initiation", "1", "7")))
	}
	if len(actions) == 0 || a.chance(60) {
		actions = append(actions, block("expiration", expiry))
	}
	return block("rule", slices.Concat(content, actions)...)
}

// pair draws two rule lists that share some ids and some whole rules.
func pair(t *rapid.T) (lists [2][]string) {
	a := ruleGenerator{t}
	written := map[string]string{}
	for i := range lists {
		oldPrefix := a.chance(10)
		ids := rapid.Permutation([]string{"a", "b", "c", "d"}).Draw(t, "ids")
		for _, id := range ids[:rapid.IntRange(1, 4).Draw(t, "rules")] {
			key := fmt.Sprint(id, oldPrefix)
			if written[key] == "" || a.chance(50) {
				written[key] = a.rule(id, oldPrefix)
			}
			lists[i] = append(lists[i], written[key])
		}
		lists[i] = append(lists[i], a.argument("transition_default_minimum_object_size", "", `"varies_by_storage_class"`))
	}
	return lists
}

// The pairs go side by side through a few runs of the CLI, which also holds each
// apply to its plan. A pair's seed is the number in its resource's name. The
// model's reads alternate between old and new rules, as S3's do.
func TestApplyingAThenBLeavesTheServerAsCreatingBDoes(t *testing.T) {
	t.Parallel()
	a := awstest.NewAccountWith(t, awsmodel.Options{Alternate: rand.New(rand.NewPCG(1, 1))})
	first, err := strconv.Atoi(flag.Lookup("rapid.seed").Value.String())
	a.Must(err)
	buckets := []string{a.Bucket}
	for i := 1; a.Model != nil && i < *pairs; i++ {
		buckets = append(buckets, fmt.Sprint("bucket-", i))
	}
	for end := first + *pairs; first < end; first += len(buckets) {
		var configs [2]string
		for step := range configs {
			configs[step] = block(`resource "terraform_data" "later"`, fmt.Sprint("triggers_replace = ", step))
			for i, bucket := range buckets {
				configs[step] += block(fmt.Sprintf(`resource "aws_s3_bucket_lifecycle_configuration" "seed_%d"`, first+i),
					append(rapid.Custom(pair).Example(first + i)[step], fmt.Sprintf("bucket = %q", bucket))...)
			}
		}
		outcome := func() (rules [][]string) {
			for _, bucket := range buckets {
				rules = append(rules, settled(t, a, bucket))
			}
			return rules
		}
		a.Write("main.tf", configs[0])
		a.Apply()
		a.Converge(configs[1])
		// Once more with every unknown value coming out as it was.
		a.Apply("-replace=terraform_data.later")
		updated := outcome()
		// B is now created by a replacement, among stale reads of A.
		a.Write("main.tf", configs[0])
		a.Apply()
		a.Write("main.tf", configs[1])
		var replace []string
		for i := range buckets {
			replace = append(replace, fmt.Sprintf("-replace=%s.seed_%d", typeName, first+i))
		}
		if result := a.Apply(replace...); strings.Contains(result.Text(), "dropped") {
			t.Errorf("a stale read was taken for a drop:\n%s", result.Output())
		}
		if diff := cmp.Diff(outcome(), updated); diff != "" {
			t.Fatalf("from seed %d on (-created +updated):\n%s", first, diff)
		}
		a.Run("destroy", "-auto-approve", "-refresh=false")
		if a.Model != nil {
			a.Clock.Advance(awsmodel.StaleWindow)
		}
	}
}
