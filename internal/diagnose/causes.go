package diagnose

// A Kind is a family of causes. It is the `kind` of the JSON report, so its text never changes.
type Kind string

// The kinds.
const (
	KindRespelt        Kind = "respelt"
	KindServerAdds     Kind = "server-adds"
	KindNotReturned    Kind = "not-returned"
	KindOtherValue     Kind = "other-value"
	KindConflict       Kind = "conflict"
	KindDrift          Kind = "drift"
	KindMissing        Kind = "missing"
	KindStaleComputed  Kind = "stale-computed"
	KindUnknownMisread Kind = "unknown-misread"
	KindUnstablePlan   Kind = "unstable-plan"
	KindChangingInput  Kind = "changing-input"
	KindDeferredRead   Kind = "deferred-read"
	KindOtherSettings  Kind = "other-settings"
	KindInvalidReply   Kind = "invalid-reply"
	KindCrash          Kind = "crash"
)

// A Cause is one row of the table of causes. Its words say what was seen, and blame nobody without evidence.
type Cause struct {
	Kind Kind
	// Title is a heading, without a full stop.
	Title string
	// Explanation is one or two whole sentences, and Remedy what a user can do if no setting cures it.
	Explanation, Remedy string
}

// The causes of a value that is not as it was configured.
var (
	Respelt = Cause{
		KindRespelt, "The same value in another spelling",
		"The provider returns a value that means the same as the configured one.",
		"Write the value as the provider returns it.",
	}
	ServerAdds = Cause{
		KindServerAdds, "The object holds more than the configuration sets",
		"The provider returns a value where the configuration has none.",
		"If the value is right, add it to the configuration.",
	}
	NotReturned = Cause{
		KindNotReturned, "A configured value does not come back",
		"The provider returns nothing where a value is configured. The server may or may not hold it.",
		"Check on the server whether the value has arrived.",
	}
	OtherValue = Cause{
		KindOtherValue, "Another value comes back than the configured one",
		"The provider returns a value that differs in meaning from the configured one.",
		"Look at what the server holds, and configure a value that it keeps.",
	}
	OldValueStays = Cause{
		KindOtherValue, "An update left the value as it was",
		"After the update, the provider still returns the old value.",
		"Check on the server whether the change has arrived. If not, replacing the resource may get it through.",
	}
	PlanRewrites = Cause{
		KindOtherValue, "The plan holds another value than the configured one",
		"The provider rewrites or drops a configured value while it plans.",
		"Write the value as the provider plans it.",
	}
	UndeclaredDefault = Cause{
		KindServerAdds, "The plan fills in an argument that is not set",
		"The provider gives a default to an argument that its schema does not mark as computed.",
		"Set the argument to that default.",
	}
)

// The causes of a plan that does not hold.
var (
	StaleComputed = Cause{
		KindStaleComputed, "A computed value was planned as known, and then changed",
		"The provider planned a value that the apply changes, so whatever refers to it was planned with the old one.",
		"Apply again: the new value is in the state now.",
	}
	UnknownIgnored = Cause{
		KindUnknownMisread, "An unknown value was planned as empty or unchanged",
		"An argument was still unknown in the first plan, and the provider planned something else once it was known.",
		"Apply again: the argument is known now.",
	}
	LateReplacement = Cause{
		KindUnknownMisread, "A replacement was asked for only during the apply",
		"The provider planned an update, and asked for a replacement once the arguments were known.",
		"Plan again: now that the arguments are known, the plan shows the replacement.",
	}
	UnstablePlan = Cause{
		Kind: KindUnstablePlan, Title: "The provider's plan changed although its input did not",
		Explanation: "The plan depends on the clock, on chance or on the server, and not only on the configuration and the state.",
	}
	AlwaysUnknown = Cause{
		Kind: KindUnstablePlan, Title: "A computed value is planned anew although nothing has changed",
		Explanation: "The provider plans a computed value as unknown, or as another than it stores.",
	}
	InputChanged = Cause{
		KindChangingInput, "An argument changed between the plan and the apply",
		"Its expression gave another value during the apply, as when it reads a file that the apply rewrites.",
		"Refer to the resource that produces the value, so that it is unknown until the apply.",
	}
	SavedWithoutMends = Cause{
		KindOtherSettings, "The saved plan was not made with these settings",
		"The provider's own plan matches the saved one, and a mend changes it.",
		"Make the plan under `asplanned run` too, with the same asplanned.hcl.",
	}
	SavedWithMends = Cause{
		KindOtherSettings, "The saved plan was made with other settings",
		"The saved plan keeps a stored value in place of the configured one, as a mend does. No mend does that in this run.",
		"Apply the plan with the asplanned.hcl that it was made with, or plan again.",
	}
)

// The causes of an object that is not there, or not as it was left.
var (
	ObjectLost = Cause{
		KindMissing, "The apply returned no object",
		"The provider did not find the object after it had written it.",
		"The object may exist although it is not in the state: look for it before you apply again, and import it.",
	}
	ObjectNotFound = Cause{
		KindMissing, "The object is gone right after its apply",
		"The provider's refresh does not find the object, or takes it for expired. The server may only be slow to show it.",
		"Plan again in a moment. If the plan still creates it, check whether the object exists.",
	}
	Drift = Cause{
		KindDrift, "The object was changed outside this configuration",
		"The refresh found it changed or gone, and no resource here explains that.",
		"Apply to undo the change, or write it into the configuration.",
	}
)

// The causes of a reply that no CLI accepts.
var (
	LeftUnknown = Cause{
		Kind: KindInvalidReply, Title: "A value is still unknown after the apply",
		Explanation: "The provider planned a computed value as unknown, and its apply never sets it.",
	}
	FailedHalfway = Cause{
		KindInvalidReply, "A failed apply returned an unfinished object",
		"The apply ended with an error of the provider's own, and left values unknown.",
		"Deal with that error first: this one only follows from it.",
	}
	ObjectKept = Cause{
		Kind: KindInvalidReply, Title: "A destroy returned the object",
		Explanation: "The provider returns an object where a destroy must return none.",
	}
	WriteOnlyReturned = Cause{
		Kind: KindInvalidReply, Title: "A write-only value was returned",
		Explanation: "The provider copies a write-only argument into its reply, where it must be null.",
	}
	InvalidReplacePath = Cause{
		Kind: KindInvalidReply, Title: "A replacement was asked for because of an attribute that does not exist",
		Explanation: "The provider names an attribute that is neither in the state nor in the plan.",
	}
	ProcessEnded = Cause{
		KindCrash, "The provider crashed",
		"Its process panicked or was killed. If several calls were under way, any of them may be the cause.",
		"After a crash in an apply, check whether an object was created that is not in the state.",
	}
)
