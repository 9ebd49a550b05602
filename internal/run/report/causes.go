package report

import (
	"slices"

	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/run/record"
)

// wording puts a cause into words.
type wording struct {
	// headline follows the provider's name. Its verb takes the attribute, or the
	// resource type if no attribute is at fault.
	headline string
	likely   string
	// remedy is what a user can try, if settings do not cure it.
	remedy string
}

var wordings = map[record.Cause]wording{
	record.Respelt: {headline: "respelt %s"},
	record.ValueNotKept: {
		"did not keep the value of %s",
		"The server holds another value than the configured one: it has limited, replaced or rewritten it.",
		"Look at what the server holds, and configure a value that it keeps.",
	},
	record.ValueNotReturned: {
		"lost the value of %s",
		"The server did not take the value, or the provider does not read it back.",
		"Check on the server whether the value has arrived.",
	},
	record.OldValueStays: {
		"kept the old value of %s",
		"The provider did not send the change, or the server ignored it.",
		"Replacing the resource may get the change through.",
	},
	record.UndeclaredDefault: {
		"filled in %s",
		"The provider gives a default to an argument that is not set, and that its schema does not mark as computed.",
		"Setting the argument to that default avoids this.",
	},
	record.StaleComputed: {
		headline: "planned a stale value for %s",
		likely:   "The provider planned a computed value as known, although the apply changes it.",
	},
	record.LeftUnknown: {
		headline: "left %s unknown",
		likely:   "The provider planned a computed value as unknown, and its apply never sets it.",
	},
	record.FailedHalfway: {
		"left %s unknown in a failed apply",
		"The apply ended with an error of the provider's own, and the provider returned an unfinished object.",
		"Deal with that error first: this one only follows from it.",
	},
	record.AlwaysUnknown: {
		headline: "plans %s as unknown every time",
		likely:   "The provider marks a computed value as unknown although nothing has changed.",
	},
	record.AlwaysRecomputed: {
		headline: "plans another value for %s than it stores",
		likely:   "The provider's plan computes a value, or has a default for it, that differs from what its refresh returns.",
	},
	record.AlwaysReplaced: {
		headline: "replaces %s in every plan",
		likely:   "The provider asks for a replacement although nothing has changed.",
	},
	record.UnknownIgnored: {
		"changed its plan for %s",
		"An argument was still unknown in the first plan, and the provider read it as empty or as unchanged.",
		"Applying again often succeeds, since the argument is known by then.",
	},
	record.LateReplacement: {
		"changed the action because of %s",
		"The provider planned an update, and asked for a replacement only once the arguments were known.",
		"Plan again: now that the arguments are known, the plan shows the replacement.",
	},
	record.UnstablePlan: {
		headline: "changed its plan for %s",
		likely:   "The provider's plan depends on the clock, on chance or on the server, and not only on the configuration and the state.",
	},
	record.PlanRewrites: {
		"planned another value for %s than the configured one",
		"The provider rewrites or drops a configured value while it plans.",
		"Writing the value as the provider plans it avoids this.",
	},
	record.ObjectLost: {
		"returned no object for %s",
		"The provider read the object before the server could show it, and took it for deleted.",
		"The object may exist although it is not in the state: look for it before you apply again, and import it.",
	},
	record.ObjectNotFound: {
		"reports %s as gone right after the apply",
		"The provider's refresh does not find the object or takes it for expired, so the next plan creates it again.",
		"Before you apply again, check whether the object exists.",
	},
	record.ObjectKept: {
		headline: "kept %s in a destroy",
		likely:   "The provider returns an object where a destroy must return none.",
	},
	record.WriteOnlyReturned: {
		headline: "returned the write-only %s",
		likely:   "The provider copies a write-only argument into its reply, where it must be null.",
	},
	record.InvalidReplacePath: {
		headline: "asked for a replacement because of %s",
		likely:   "The provider names an attribute that is neither in the state nor in the plan.",
	},
	record.ProcessEnded: {
		"crashed in a call about %s",
		"The provider's process panicked or was killed. If several calls were under way, any of them may be the cause.",
		"After a crash in an apply, check whether an object was created that is not in the state.",
	},
}

var respellings = map[mend.Equivalence]string{
	mend.Empty:       "one kind of empty value for another, such as null for \"\"",
	mend.Order:       "the same elements in another order",
	mend.Case:        "the same text in another case",
	mend.Whitespace:  "the same text with other spacing",
	mend.Number:      "the same number in another spelling",
	mend.JSON:        "the same JSON in another spelling",
	mend.YAML:        "the same YAML in another spelling",
	mend.Duration:    "the same duration in another spelling",
	mend.Quantity:    "the same quantity in another spelling",
	mend.Timestamp:   "the same time in another spelling",
	mend.CIDR:        "the same network in another spelling",
	mend.TrailingDot: "the same name with or without its trailing dot",
}

// likelyCause is one sentence or two.
func likelyCause(d record.Diagnosis) string {
	if d.Cause != record.Respelt {
		return wordings[d.Cause].likely
	}
	var returned []string
	for _, m := range d.Mends {
		if text := respellings[m.Equivalent]; !slices.Contains(returned, text) {
			returned = append(returned, text)
		}
	}
	return "The provider returned " + joinWords(returned) + "."
}
