package contract

import (
	"maps"
	"slices"
)

// An Explanation describes a rule to the author of a provider.
type Explanation struct {
	// Headline says in a few words what goes wrong, and Expected what should happen.
	Headline, Expected string
	// Meaning says what the user of Terraform sees, and Cause what usually leads to it.
	Meaning, Cause string
	// FrameworkFix is for terraform-plugin-framework, and SDKFix for SDKv2.
	FrameworkFix, SDKFix string
	// WantLabel and GotLabel go before the two values of a Mismatch, as in
	// `planned "a", applied "A"`. They are empty if the rule compares no values.
	WantLabel, GotLabel string
}

// Rules lists the rules in alphabetical order.
func Rules() []Rule { return slices.Sorted(maps.Keys(explanations)) }

// RuleNames is Rules as strings, for messages.
func RuleNames() []string {
	var names []string
	for _, rule := range Rules() {
		names = append(names, string(rule))
	}
	return names
}

// Exists reports whether r is one of Rules.
func (r Rule) Exists() bool { return slices.Contains(Rules(), r) }

// Explanation is empty for a rule that does not exist.
func (r Rule) Explanation() Explanation { return explanations[r] }

var explanations = map[Rule]Explanation{
	Crash: {
		Headline: "the provider crashes",
		Expected: "The provider accepts the configuration, or rejects it with an error.",
		Meaning: `The provider panicked or exited during a call. Terraform says "Plugin did not respond", ` +
			"and loses whatever the provider was creating at that moment.",
		Cause: "A value that nothing validated: a negative size, an empty list, a null element, or an unknown that is read as if it were known.",
		FrameworkFix: "Add a validator, such as int64validator.AtLeast or listvalidator.NoNullValues. Test IsNull and IsUnknown before using a value, " +
			"and return after each Diagnostics.HasError.",
		SDKFix: "Add a ValidateDiagFunc. Use the two-value form of type assertions: an empty block and a null element both arrive as nil.",
	},
	Hang: {
		Headline: "a call never returns",
		Expected: "Every call returns, with an error if need be.",
		Meaning: "A call outlasted its limit. Time that the resource is configured to sleep is added to the limit. " +
			"If the call is merely slow, raise --call-timeout.",
		Cause:        "A retry loop without a deadline, a wait for a state that this input never reaches, or a lock that is taken twice.",
		FrameworkFix: "Give each wait a deadline with context.WithTimeout and the timeouts module, and return when ctx.Done is closed.",
		SDKFix:       "Use the Context variants of the CRUD functions, set Timeouts on the resource, and wait with retry.RetryContext.",
	},
	PlanValid: {
		WantLabel: "configured", GotLabel: "planned",
		Headline: "the plan contradicts the configuration",
		Expected: "Each configured argument is planned as it is written, or keeps its prior value. An unknown one stays unknown.",
		Meaning: `Terraform says "Provider produced invalid plan". A provider may choose a value only for an attribute that is computed and not configured. ` +
			"From the legacy SDK, Terraform only logs this, so it is a warning.",
		Cause: "The plan normalises an argument, gives a default to one that is not computed, or overwrites one that is unknown.",
		FrameworkFix: "In plan modifiers and ModifyPlan, return early unless the configuration's value is null. Mark attributes with a Default as Computed. " +
			"For values with several spellings, use a custom type with semantic equality.",
		SDKFix: "Prefer DiffSuppressFunc to StateFunc. A Default always gives this warning; it is harmless until the resource moves to the framework, " +
			"where the attribute must be Computed.",
	},
	FinalPlan: {
		WantLabel: "planned", GotLabel: "then",
		Headline: "the plan changes between plan and apply",
		Expected: "The plan that is made during apply keeps the action and every known value of the plan that the user approved.",
		Meaning: `Terraform says "Provider produced inconsistent final plan". It plans each resource a second time during apply, in a new process, ` +
			"once all arguments are known. Only unknown values may change, and only an update may turn into no change.",
		Cause: "An unknown argument is read as zero or empty, or the plan looks at the clock, a random source or the server.",
		FrameworkFix: "If an argument IsUnknown, plan everything that derives from it as unknown, and ask for a replacement if it might need one. " +
			"Read the clock and the server in Read, Create and Update only.",
		SDKFix: "In CustomizeDiff, test NewValueKnown before Get, and call SetNewComputed for whatever derives from an unknown argument.",
	},
	ApplyResult: {
		WantLabel: "planned", GotLabel: "applied",
		Headline: "the result of apply contradicts the plan",
		Expected: "Apply returns every known planned value unchanged, and a known value for each unknown one.",
		Meaning: `Terraform says "Provider produced inconsistent result after apply", and taints an object that was just created. ` +
			"From the legacy SDK, Terraform only logs a changed value, so that is a warning.",
		Cause: "The server's spelling replaces the user's, null and empty are mixed up, or a value that was planned to stay is changed by the update.",
		FrameworkFix: "Start the new state from the plan and fill in only the unknown values. Keep null and empty apart. " +
			"Use UseStateForUnknown only for values that an update never changes.",
		SDKFix: "Do not Set an argument to another spelling of its value. In CustomizeDiff, call SetNewComputed for computed attributes that the update will change.",
	},
	Converge: {
		WantLabel: "refreshed", GotLabel: "planned",
		Headline: "the plan after an apply is not empty",
		Expected: "After an apply, the next plan for the same configuration is empty.",
		Meaning: "Terraform reports no error, but each run changes or replaces the object again. " +
			"If a second apply settles it, this is a warning.",
		Cause: "Read returns another spelling, another order or a server default, or it drops an object that exists.",
		FrameworkFix: "In Read, keep the prior value if it means the same as the server's, for instance by a custom type with semantic equality. " +
			"Make attributes with server defaults Computed, and use a set where order means nothing. Call RemoveResource only for an object that is gone.",
		SDKFix: "Add a DiffSuppressFunc with DiffSuppressOnRefresh, make attributes with server defaults Computed, and use TypeSet where order means nothing. " +
			`Call SetId("") only for an object that is gone.`,
	},
	Recovery: {
		Headline: "a failed apply leaves a state that cannot be used",
		Expected: "After a create or an update has failed, the object can still be refreshed, planned and destroyed.",
		Meaning:  "Terraform stores what a failed apply returns. Every later command then fails, until the user edits the state by hand.",
		Cause: "A failed create returns an id without the identity or the attributes that Read needs, " +
			"or a failed update returns the values that were rejected.",
		FrameworkFix: "Store the id and the identity together, as soon as the object exists and before any wait. " +
			"In Update, set the new state only once the API has accepted it.",
		SDKFix: "Set the identity where you call SetId, before any wait. " +
			"In Update, call Partial(true) before returning an error, so that the prior state is kept.",
	},
	History: {
		WantLabel: "a create gives", GotLabel: "the update",
		Headline: "an update ends elsewhere than a create",
		Expected: "Updating an object to a configuration gives what creating it from that configuration gives.",
		Meaning: "Terraform reports no error and the next plan is empty, but the object depends on its past: a computed value is stale, " +
			"a removed argument stays, a value has moved between list elements, or the update fails although a create succeeds. " +
			"What differs between two fresh creates is left out, and so is what is merely kept from creation, such as an id.",
		Cause: "An attribute is both optional and computed, so the prior value stands in for one that is not set, and is sent back to the API. " +
			"In a list, the prior value is that of whichever element had the position before.",
		FrameworkFix: "Build requests from what is configured. Use UseStateForUnknown only for values that no update changes, and never by position in a list. " +
			"Give an optional argument a Default, or no Computed, so that removing it is a change. Add RequiresReplace where the API cannot update.",
		SDKFix: "Use GetRawConfig to tell a configured value from a computed one, and send only the first. " +
			"In CustomizeDiff, call SetNewComputed when what a value derives from changes. Set ForceNew where the API cannot update.",
	},
	Upgrade: {
		WantLabel: "upgraded", GotLabel: "planned",
		Headline: "an upgrade of the provider disturbs existing objects",
		Expected: "State that the old version wrote opens, and plans no change under the same configuration.",
		Meaning: "It is checked with --from. If the state does not open, or the object would be replaced, this is an error. " +
			"An update in place is a warning.",
		Cause: "A new attribute has a default that old states lack, a type has changed without a new schema version, " +
			"or a move from SDKv2 to the framework has left zero values where the configuration has null.",
		FrameworkFix: "Raise the schema's Version, and add a StateUpgrader from each earlier one that sets every attribute. " +
			"Fill a new default in Read if the state holds null, or use RequiresReplaceIf to pass over a prior null.",
		SDKFix: "Raise SchemaVersion and add a StateUpgrader. Set a new attribute with a Default in Read, above all if it is ForceNew.",
	},
	Import: {
		WantLabel: "imported", GotLabel: "planned",
		Headline: "an object cannot be imported as it is",
		Expected: "An object that was just created can be imported, and the same configuration then plans no replacement.",
		Meaning: "The import uses import_id from the settings, or else the identity, or else the id. " +
			"If the id is not what the importer wants, the rule is not checked. An update after an import is not a fault.",
		Cause: "Read relies on the prior state for an argument that forces replacement, or the importer splits the ID at a character that names may hold.",
		FrameworkFix: "Set every argument in Read from the API's answer, and keep null apart from empty. " +
			"For one that the API never returns, use RequiresReplaceIf to pass over a prior null.",
		SDKFix: "Set every argument in Read, and defaults that the API does not know in the importer. " +
			"For one that the API never returns, suppress the diff while the old value is empty.",
	},
}
