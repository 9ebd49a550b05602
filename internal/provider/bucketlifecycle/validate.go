package bucketlifecycle

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform.local/asplanned/internal/provider/tfvalue"
)

const maxRules = 1000

// storageClasses lists the classes in the order in which an object can pass them.
func storageClasses() []string {
	return []string{"STANDARD_IA", "INTELLIGENT_TIERING", "ONEZONE_IA", "GLACIER_IR", "GLACIER", "DEEP_ARCHIVE"}
}

// ruleDiagnostics collects the diagnostics of one rule, each under the rule's name.
type ruleDiagnostics struct {
	diags *diag.Diagnostics
	at    path.Path
	name  string
}

func newRuleDiagnostics(diags *diag.Diagnostics, index int, block tfvalue.Value) ruleDiagnostics {
	name := fmt.Sprintf("Rule number %d", index+1)
	if id := block.Get("id").Text(); id != "" {
		name = fmt.Sprintf("Rule %q", id)
	}
	return ruleDiagnostics{diags: diags, at: path.Root("rule").AtListIndex(index), name: name}
}

// addError adds an error whose detail goes on from the rule's name. It appends
// directly, since Diagnostics.Append compares with every earlier one.
func (r ruleDiagnostics) addError(field, summary, detail string, args ...any) {
	*r.diags = append(*r.diags, diag.NewAttributeErrorDiagnostic(r.at.AtName(field), summary, r.name+" "+fmt.Sprintf(detail, args...)))
}

func (r ruleDiagnostics) addWarning(field, summary, detail string, args ...any) {
	*r.diags = append(*r.diags, diag.NewAttributeWarningDiagnostic(r.at.AtName(field), summary, r.name+" "+fmt.Sprintf(detail, args...)))
}

// validate reports values that are wrong by themselves. check reports
// wrong combinations.
func validate(config tfvalue.Value) (diags diag.Diagnostics) {
	if bucket := config.Get("bucket"); bucket.IsSet() && !isBucketName(bucket.Text()) {
		diags.AddAttributeError(path.Root("bucket"), "Invalid bucket name",
			fmt.Sprintf("%q is not a valid bucket name. Write the name alone, not an ARN or a URL.", bucket.Text()))
	}
	if owner := config.Get(ownerName).Text(); owner != "" && !isAccountID(owner) {
		diags.AddAttributeError(path.Root(ownerName), "Invalid account id", fmt.Sprintf("%q is not a valid account id. Write its twelve digits.", owner))
	}
	if size := config.Get(minimumSizeName); size.IsSet() && size.Text() != defaultMinimumSize && size.Text() != variedMinimumSize {
		diags.AddAttributeError(path.Root(minimumSizeName), "Invalid minimum object size",
			fmt.Sprintf("Write %q or %q, not %q.", defaultMinimumSize, variedMinimumSize, size.Text()))
	}
	rules := config.Get("rule").Items()
	if config.Get("rule").IsKnown() && (len(rules) == 0 || len(rules) > maxRules) {
		diags.AddAttributeError(path.Root("rule"), "Wrong number of rules",
			fmt.Sprintf("S3 takes 1 to %d rules, and there are %d. For a bucket with none, leave the resource out.", maxRules, len(rules)))
	}
	for i, block := range rules {
		newRuleDiagnostics(&diags, i, block).validateRule(block)
	}
	return diags
}

// isBucketName is lax, since old buckets and other stores have looser rules.
func isBucketName(name string) bool {
	return name != "" && len(name) <= 255 && !strings.ContainsAny(name, "/,@ ") && !strings.HasPrefix(name, "arn:")
}

func isAccountID(id string) bool { return len(id) == 12 && strings.Trim(id, "0123456789") == "" }

func (r ruleDiagnostics) validateRule(block tfvalue.Value) {
	if id := block.Get("id"); id.IsSet() && (id.Text() == "" || utf8.RuneCountInString(id.Text()) > 255) {
		r.addError("id", "Invalid rule id", "needs an id of 1 to 255 characters.")
	}
	if status := block.Get("status"); status.IsSet() && status.Text() != "Enabled" && status.Text() != "Disabled" {
		r.addError("status", "Invalid status", `has the status %q. Write "Enabled" or "Disabled".`, status.Text())
	}
	for _, name := range []string{"filter", "expiration", noncurrentExpirationName, abortName} {
		r.atMostOne(name, block, name)
	}
	filter := block.Block("filter")
	for _, name := range []string{"and", "tag"} {
		r.atMostOne("filter", filter, name)
	}
	for _, predicates := range []tfvalue.Value{filter, filter.Block("and")} {
		r.validateInteger("filter", predicates, aboveName, 0)
		r.validateInteger("filter", predicates, belowName, 1)
	}
	r.validateInteger("expiration", block.Block("expiration"), "days", 0)
	r.validateDate("expiration", block.Block("expiration"))
	r.validateInteger(noncurrentExpirationName, block.Block(noncurrentExpirationName), "noncurrent_days", 1)
	r.validateInteger(noncurrentExpirationName, block.Block(noncurrentExpirationName), newerName, 1)
	r.validateInteger(abortName, block.Block(abortName), "days_after_initiation", 1)
	for _, name := range []string{"transition", noncurrentTransitionName} {
		for _, move := range block.Get(name).Items() {
			r.validateInteger(name, move, "days", 0)
			r.validateInteger(name, move, "noncurrent_days", 0)
			r.validateInteger(name, move, newerName, 1)
			r.validateDate(name, move)
			if class := move.Get("storage_class"); class.IsSet() && !slices.Contains(storageClasses(), class.Text()) {
				r.addError(name, "Invalid storage class", "moves objects to %q. Write one of %s.", class.Text(), strings.Join(storageClasses(), ", "))
			}
		}
	}
}

func (r ruleDiagnostics) atMostOne(at string, parent tfvalue.Value, name string) {
	if n := len(parent.Get(name).Items()); n > 1 {
		r.addError(at, "Too many "+name+" blocks", "has %d %s blocks. Keep one.", n, name)
	}
}

func (r ruleDiagnostics) validateInteger(at string, block tfvalue.Value, name string, least int64) {
	most := int64(math.MaxInt32)
	if name == aboveName || name == belowName {
		most = math.MaxInt64
	}
	if given := block.Get(name); given.IsSet() {
		if n, accuracy := given.Number().Int64(); accuracy != big.Exact || !given.Number().IsInt() || n < least || n > most {
			r.addError(at, "Number out of range", "has %s = %s in its %s. Write a whole number from %d to %d.", name, given.Number().Text('g', 20), at, least, most)
		}
	}
}

func (r ruleDiagnostics) validateDate(at string, block tfvalue.Value) {
	written := block.Get("date").Text()
	if written == "" {
		return
	}
	switch date := dateOf(block.Get("date")); {
	case date.IsZero():
		r.addError(at, "Invalid date", `has the date %q. Write one such as "2040-01-31T00:00:00Z".`, written)
	case !date.Equal(date.Truncate(24 * time.Hour)):
		r.addError(at, "Date is not at midnight UTC",
			"has the date %q, and S3 takes only midnight UTC. Write %q.", written, date.Truncate(24*time.Hour).Format(time.RFC3339))
	}
}
