package report

import (
	"maps"
	"slices"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/diagnose"
)

// A topic tells an operator what a kind or a rule means, and what to do about it.
type topic struct{ Headline, Meaning, Action string }

const underRun = "Repeat the command as `asplanned run -- terraform apply`. " +
	"It names the resource, the attribute and the cure."

var kindTopics = map[diagnose.Kind]topic{
	diagnose.KindRespelt: {
		"the same value in another spelling",
		`The provider returns what you configured in other words, such as "86400" for "24h", or null for "".`,
		"Write the value as the provider returns it. Where you cannot edit it, use a mend with `equivalent`.",
	},
	diagnose.KindServerAdds: {
		"the object holds more than the configuration sets",
		"The provider reads an argument, a key, an element or a block that you did not write, and plans to remove it.",
		"If the value is right, configure it. " +
			"Otherwise use a mend with `server_adds` or `skip`, or ignore_changes, which also hides drift.",
	},
	diagnose.KindNotReturned: {
		"a configured value does not come back",
		"The provider reads nothing where you configured a value. The server may or may not hold it.",
		"Check on the server. If the value is there, a mend with `skip` ends the change. " +
			"If not, the difference is real: change the argument.",
	},
	diagnose.KindOtherValue: {
		"another value comes back than the configured one",
		"The server has changed or refused the value, or the provider reads something else into the attribute.",
		"Look at what the server holds, and configure a value that it keeps.",
	},
	diagnose.KindConflict: {
		"two resources undo each other",
		"Another resource of this configuration writes or deletes the same thing, as a standalone rule beside " +
			"inline ones does.",
		"Give the thing one owner. Where a replacement takes an object along, name the replaced resource in " +
			"replace_triggered_by.",
	},
	diagnose.KindDrift: {
		"the object was changed outside this configuration",
		"The refresh has changed a value, and no resource here explains that.",
		"Apply to undo the change, or write it into the configuration.",
	},
	diagnose.KindMissing: {
		"the object is gone",
		"The provider does not find the object. " +
			"It was deleted or has expired, the server is slow to show it, or it is there under another name.",
		"Check whether it exists. If it does, configure the name as the server spells it, and import it. " +
			"If it has expired as soon as it is created, give it a later start, or a route where `why` suggests one.",
	},
	diagnose.KindStaleComputed: {
		"a computed value was planned as known, and then changed",
		"Whatever refers to it was planned with the old value, so it fails or lags one apply behind.",
		"Apply again to catch up. A mend with `plan_unknown` prevents it.",
	},
	diagnose.KindUnknownMisread: {
		"an unknown value was planned as empty or unchanged",
		"An argument was (known after apply), and the provider planned something else once it was known.",
		"Apply again. To prevent it, make the argument known when planning, or use a mend with `plan_unknown`.",
	},
	diagnose.KindUnstablePlan: {
		"the provider plans something new although no input has changed",
		"Its plan depends on the clock, on chance or on the server, or it marks computed values as unknown every time.",
		"Remove what is random, such as a chart's generated password. " +
			"For values that are merely unknown, use a mend with `keep_known`.",
	},
	diagnose.KindChangingInput: {
		"an input gives another value each time",
		"An argument is made from timestamp(), uuid(), bcrypt(), a file or a data source.",
		"Take the value from a resource that keeps it, such as time_static, or put the argument under ignore_changes.",
	},
	diagnose.KindDeferredRead: {
		"a data source waits for the apply",
		"It depends on something with a pending change, often through a module's depends_on, so all that uses " +
			"it is unknown.",
		"Remove the depends_on, and pass in an attribute of the other resource where an order is needed.",
	},
	diagnose.KindDue: {
		"a rotation or a renewal is due", "The resource is made anew on purpose, because its time is up.",
		"Apply once.",
	},
	diagnose.KindKnownFault: {
		"a known fault of a type that has a route",
		"The provider does something wrong that shows as no error, or as an ordinary one.",
		"Follow the advice beside the warning, or add the route.",
	},
	diagnose.KindUntraced: {
		"an unknown value whose start was not found",
		"A plan's JSON leaves out locals and function calls.",
		"Run `asplanned why` in the configuration's folder, or on the saved plan.",
	},
	diagnose.KindOtherSettings: {
		"the saved plan was made with other settings",
		"A mend acted in the plan and not in the apply, or the reverse.",
		"Make the plan and apply it under `asplanned run`, with the same asplanned.hcl.",
	},
	diagnose.KindInvalidReply: {
		"the provider gave a reply that no CLI accepts",
		"For example, it left a value unknown after the apply.",
		"For a value that is left unknown, use a mend with `fill_unknown`. " +
			"Report the bug with `asplanned run --report report.md`.",
	},
}

var ruleActions = map[contract.Rule]string{
	contract.Crash:       "Check whether an object was created that is not in the state. " + underRun,
	contract.PlanValid:   "Run `asplanned why`. It names the attribute and the cure.",
	contract.FinalPlan:   "A second apply often passes. " + underRun,
	contract.ApplyResult: "After a create, `terraform untaint` keeps the object from being replaced. " + underRun,
	contract.Converge:    "Run `asplanned why` for the cause of each change, and `asplanned fix` for the cures.",
}

// KindNames lists the kinds that have a topic of their own.
func KindNames() (names []string) {
	for _, kind := range slices.Sorted(maps.Keys(kindTopics)) {
		names = append(names, string(kind))
	}
	return names
}

// TopicOf returns the topic of a kind or a rule, as text for Show.
func TopicOf(name string) (text string, ok bool) {
	about, ok := kindTopics[diagnose.Kind(name)]
	rule := contract.Rule(name)
	e := rule.Explanation()
	if rule.Exists() {
		about, ok = topic{e.Headline, e.Expected + " " + e.Meaning, ruleActions[rule]}, true
	}
	text = bold.Render(name) + ": " + about.Headline + "\n"
	for _, section := range [][2]string{
		{"What it means", about.Meaning},
		{"What to do", about.Action},
		{"The usual cause in the provider", e.Cause},
		{"The fix in terraform-plugin-framework", e.FrameworkFix},
		{"The fix in SDKv2", e.SDKFix},
	} {
		if section[1] != "" {
			const width = 80
			text += "\n" + bold.Render(section[0]) + "\n" + fold("  "+section[1], width) + "\n"
		}
	}
	return text, ok
}
