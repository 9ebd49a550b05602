package diagnose

import (
	"regexp"
	"slices"

	goversion "github.com/hashicorp/go-version"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/tracer"
	"terraform.local/asplanned/internal/values"
)

// A KnownFault is one that breaks no rule of the contract: it gives no sign, or only an ordinary
// error. These are the only diagnoses that name a provider, and each is of a type that has a route.
type KnownFault struct {
	Cause    Cause
	Provider string
	Types    []string
	// Versions are those that were seen to have it. In any other it is only possible.
	Versions string
	// Rule is the one whose call shows it: Converge for the plan, and ApplyResult for an error of any call.
	Rule contract.Rule

	// errorText matches the provider's error. Without it, shownBy returns what shows the fault in a plan.
	errorText *regexp.Regexp
	shownBy   func(o *timeline.Object, plan contract.PlanCall, config func() *tracer.Config) ([]Change, bool)
}

const (
	schedule  = "aws_autoscaling_schedule"
	lifecycle = "aws_s3_bucket_lifecycle_configuration"
	manifest  = "kubernetes_manifest"

	awsVersions        = ">= 4.8.0, <= 6.46.0"
	kubernetesVersions = ">= 2.38.0, <= 3.1.0"
	timeVersions       = ">= 0.9.1, <= 0.14.0"
)

// KnownFaults is the table.
var KnownFaults = []KnownFault{
	{
		Cause: Cause{
			KindKnownFault, "The schedule will still run once at its old time",
			"start_time is not configured, so the provider sends the start that the server computed for the " +
				"old recurrence.",
			"Apply this change with -replace, or set start_time to the first new occurrence.",
		},
		Provider: "hashicorp/aws", Types: []string{schedule}, Versions: awsVersions, Rule: contract.Converge,
		shownBy: keptStart,
	},
	{
		Cause: Cause{
			KindKnownFault, "An argument that is no longer configured stays in force",
			"The provider plans no change when this argument is removed, so the server keeps its value.",
			"Apply once with -replace.",
		},
		Provider: "hashicorp/aws", Types: []string{schedule}, Versions: awsVersions, Rule: contract.Converge,
		shownBy: keptArguments,
	},
	{
		Cause: Cause{
			KindKnownFault, "The schedule's start is in the past",
			"Auto Scaling removes an action that has run. " +
				"The provider then plans it again, and the server refuses its start.",
			"Remove the resource block if the action has run, and otherwise move start_time.",
		},
		Provider: "hashicorp/aws", Types: []string{schedule}, Versions: awsVersions, Rule: contract.ApplyResult,
		errorText: regexp.MustCompile(`(?i)start time is in the past`),
	},
	{
		Cause: Cause{
			Kind: KindKnownFault, Title: "S3 has refused the lifecycle rules as malformed",
			Explanation: "S3 does not say which rule. The provider can send a filter otherwise than it is written, " +
				"as after a rule is inserted.",
		},
		Provider: "hashicorp/aws", Types: []string{lifecycle}, Versions: awsVersions, Rule: contract.ApplyResult,
		errorText: regexp.MustCompile(`MalformedXML`),
	},
	{
		Cause: Cause{
			KindKnownFault, "The lifecycle rules did not come back as they were sent",
			"The provider waits until it reads exactly its own rules, which a store that drops or rewrites a field " +
				"never returns.",
			"Look at the bucket's rules: they are probably live, although the state lacks them.",
		},
		Provider: "hashicorp/aws", Types: []string{lifecycle}, Versions: awsVersions, Rule: contract.ApplyResult,
		errorText: regexp.MustCompile(`timeout\s+while\s+waiting\s+for\s+state`),
	},
	{
		Cause: Cause{
			KindKnownFault, "The manifest's kind must exist when it is planned",
			"The provider asks the cluster for the kind's schema, so a CRD cannot be created in the same run as " +
				"its objects.",
			"Check apiVersion and kind. If the CRD is new, apply it first with -target.",
		},
		Provider: "hashicorp/kubernetes", Types: []string{manifest}, Versions: kubernetesVersions,
		Rule:      contract.ApplyResult,
		errorText: regexp.MustCompile(`did not recognize GroupVersionKind|Failed to determine GroupVersionResource`),
	},
	{
		Cause: Cause{
			KindKnownFault, "The manifest's cluster must exist when it is planned",
			"The provider connects while it plans, so the cluster cannot be created in the same run.",
			"Check the provider block. If the cluster is new, apply it first with -target.",
		},
		Provider: "hashicorp/kubernetes", Types: []string{manifest}, Versions: kubernetesVersions,
		Rule:      contract.ApplyResult,
		errorText: regexp.MustCompile(`Failed to construct REST client`),
	},
	{
		Cause: Cause{
			Kind: KindKnownFault, Title: "A new apiVersion deletes the object",
			Explanation: "The provider plans a replacement, although the cluster serves the same object under " +
				"each version.",
		},
		Provider: "hashicorp/kubernetes", Types: []string{manifest}, Versions: kubernetesVersions,
		Rule: contract.Converge, shownBy: newAPIVersion,
	},
	{
		Cause: Cause{
			KindKnownFault, "The rotation will not fire replace_triggered_by",
			"The provider plans a rotation as a create, and only an update or a replacement fires the trigger.",
			"Apply with -replace for each resource that should rotate.",
		},
		Provider: "hashicorp/time", Types: []string{"time_rotating"}, Versions: timeVersions, Rule: contract.Converge,
		shownBy: missedTrigger,
	},
	{
		Cause: Cause{
			KindKnownFault, "The resource is replaced because it was imported",
			"The import stores empty triggers, and the configuration has none.",
			"Write triggers = {} in the resource.",
		},
		Provider: "hashicorp/time", Types: []string{"time_rotating", "time_offset", "time_static", "time_sleep"},
		Versions: ">= 0.14.0, <= 0.14.0", Rule: contract.Converge, shownBy: emptyTriggers,
	},
}

// knownFaultsOf looks an object up in the table.
func knownFaultsOf(o *timeline.Object, config func() *tracer.Config) (found []Diagnosis) {
	for _, fault := range KnownFaults {
		if !slices.Contains(fault.Types, o.Type) || fault.Provider != o.Provider.Name() {
			continue
		}
		d := Diagnosis{Cause: fault.Cause, Rule: fault.Rule, Objects: []*timeline.Object{o}}
		isShown := fault.errorText != nil && slices.ContainsFunc(o.Errors, fault.errorText.MatchString)
		if plan := o.Plan; fault.shownBy != nil && (plan != nil || o.FinalPlan != nil) {
			if plan == nil {
				plan = o.FinalPlan
			}
			d.Changes, isShown = fault.shownBy(o, *plan, config)
		}
		if isShown {
			version, err := goversion.NewVersion(o.Provider.Version)
			d.Certain = err == nil && goversion.MustConstraints(goversion.NewConstraint(fault.Versions)).Check(version)
			found = append(found, d)
		}
	}
	return found
}

func changeOf(plan contract.PlanCall, path cty.Path) Change {
	return Change{path, values.At(plan.Prior, path), values.At(plan.Planned, path)}
}

func (c Change) isChange() bool { return !values.Identical(c.Before, c.After) && isSubstantial(c) }

// isKept reports whether an argument is not configured, and is planned with the value that it has.
func isKept(plan contract.PlanCall, name string) bool {
	c := changeOf(plan, cty.GetAttrPath(name))
	return values.Attribute(plan.Config, name).IsNull() && !values.IsBlank(c.Before) && !c.isChange()
}

func keptStart(o *timeline.Object, plan contract.PlanCall, _ func() *tracer.Config) ([]Change, bool) {
	changes := slices.DeleteFunc([]Change{changeOf(plan, cty.GetAttrPath("recurrence")),
		changeOf(plan, cty.GetAttrPath("time_zone"))},
		func(c Change) bool { return !c.isChange() })
	return changes, o.Action() == contract.Update && len(changes) > 0 && isKept(plan, "start_time")
}

func keptArguments(o *timeline.Object, plan contract.PlanCall, _ func() *tracer.Config) (changes []Change, _ bool) {
	for _, name := range []string{"end_time", "recurrence", "time_zone"} {
		if isKept(plan, name) {
			changes = append(changes, changeOf(plan, cty.GetAttrPath(name)))
		}
	}
	return changes, len(changes) > 0 && o.Action() != contract.Replace
}

func newAPIVersion(o *timeline.Object, plan contract.PlanCall, _ func() *tracer.Config) ([]Change, bool) {
	manifest := cty.GetAttrPath("manifest")
	c := changeOf(plan, manifest.GetAttr("apiVersion"))
	group := func(v cty.Value) string { return regexp.MustCompile(`[^/]*$`).ReplaceAllString(values.Text(v), "") }
	isSameObject := group(c.Before) == group(c.After) && !slices.ContainsFunc(
		[]cty.Path{manifest.GetAttr("kind"), manifest.GetAttr("metadata").GetAttr("name"),
			manifest.GetAttr("metadata").GetAttr("namespace")},
		func(path cty.Path) bool { return changeOf(plan, path).isChange() })
	return []Change{c}, o.Action() == contract.Replace && c.isChange() && c.After.IsKnown() && isSameObject
}

func missedTrigger(o *timeline.Object, _ contract.PlanCall, config func() *tracer.Config) ([]Change, bool) {
	isTrigger := func(use tracer.Use) bool { return use.Argument == "replace_triggered_by" }
	return nil, o.Listing != nil && o.Read != nil && o.Read.Result.IsNull() && o.Action() == contract.Create &&
		slices.ContainsFunc(config().UsesOf(o.Address(), nil), isTrigger)
}

func emptyTriggers(o *timeline.Object, plan contract.PlanCall, _ func() *tracer.Config) ([]Change, bool) {
	c := changeOf(plan, cty.GetAttrPath("triggers"))
	return []Change{c}, o.Action() == contract.Replace && isSet(c.Before) && values.IsBlank(c.Before) &&
		c.After.IsNull()
}
