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
	KindDue            Kind = "due"
	KindKnownFault     Kind = "known-fault"
	KindUntraced       Kind = "untraced"
	// KindIntended is no fault, so the JSON report lists it apart from the diagnoses.
	KindIntended Kind = "intended"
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
		"Add the value to the configuration, if it is right.",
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
	NotYetVisible = Cause{
		KindOtherValue, "The refresh still finds the old value",
		"The update reported success. The server may only be slow to show it, or may not have taken it.",
		"Plan again in a moment. If the change is still there, check on the server whether it has arrived.",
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
	StaleSuspected = Cause{
		KindStaleComputed, "A dependent lags one apply behind a computed value",
		"The computed value has probably changed in an apply that had planned it as unchanged. " +
			"A new reference would look the same.",
		"Apply to catch up. `asplanned run -- terraform apply` shows the stale value, with its mend, when the " +
			"source next changes.",
	}
	ComputedLate = Cause{
		KindStaleComputed, "A computed value was not yet final after its apply",
		"The refresh has changed it, so what refers to it changes now.",
		"Apply again.",
	}
	DynamicUnknown = Cause{
		KindUnknownMisread, "A dynamic block was unknown in the first plan",
		"Its for_each was unknown, and the provider planned a number of blocks that did not hold.",
		"Apply again: the for_each is known now. " +
			"To avoid it, iterate over something whose length is known when planning.",
	}
	UnknownProviderConfig = Cause{
		KindUnknownMisread, "An argument of the provider block was unknown in the first plan",
		"The provider planned as if it were not set, and planned something else once it was known.",
		"Apply again: the argument is known now.",
	}
	UnknownForces = Cause{
		KindUnstablePlan, "A computed value becomes unknown, and that forces a replacement",
		"No argument that needs a replacement changes. " +
			"The provider plans this value as unknown whenever anything else does.",
		"If the configuration can set it, set it to the value that it has.",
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
		Explanation: "The plan depends on the clock, on chance or on the server, and not only on the configuration " +
			"and the state.",
	}
	AlwaysUnknown = Cause{
		Kind: KindUnstablePlan, Title: "A computed value is planned anew although nothing has changed",
		Explanation: "No argument changes, and yet the provider plans a computed value as unknown, or as another " +
			"than it stores.",
	}
	InputChanged = Cause{
		KindChangingInput, "An argument changed between the plan and the apply",
		"Its expression gave another value during the apply, as when it reads a file that the apply rewrites.",
		"Refer to the resource that produces the value, so that it is unknown until the apply.",
	}
	NewEveryTime = Cause{
		KindChangingInput, "A function gives a new value in every plan",
		"Whatever is made from it changes with every apply. If that is on purpose, nothing is wrong.",
		"Take the value from a resource, which keeps it: time_static for a time, random_uuid for a UUID, or " +
			"random_password's bcrypt_hash.",
	}
	InputDiffers = Cause{
		KindChangingInput, "An input gives another value than before",
		"The argument is made from something that can change although the configuration does not.",
		"Pin the input to one value, or keep its first value with ignore_changes.",
	}
	SavedWithoutMends = Cause{
		KindOtherSettings, "The saved plan was not made with these settings",
		"The provider's own plan matches the saved one, and a mend changes it.",
		"Make the plan under `asplanned run` too, with the same asplanned.hcl.",
	}
	SavedWithMends = Cause{
		KindOtherSettings, "The saved plan was made with other settings",
		"The saved plan keeps a stored value in place of the configured one, as a mend does. " +
			"No mend does that in this run.",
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
		"The provider's refresh does not find the object, or takes it for expired. " +
			"The server may only be slow to show it.",
		"Plan again in a moment. If the plan still creates it, check whether the object exists.",
	}
	Drift = Cause{
		KindDrift, "The object is not as the state had it",
		"The refresh found another value, and no resource here explains that. " +
			"Someone has changed it, or an update has failed and left its value only in the state.",
		"Apply to set the configured value, or write the other into the configuration. " +
			"If it comes back, something else keeps writing it.",
	}
	SourceRefreshed = Cause{
		KindDrift, "The refresh has changed a value that others refer to",
		"The object itself needs no change, but what refers to it is planned with the new value.",
		"Apply to catch up. If the value keeps moving, refer to one that does not.",
	}
	Vanished = Cause{
		KindMissing, "The refresh does not find the object",
		"Either something has deleted it, or the provider cannot find it after creating it.",
		"Check whether the object exists. If it does, compare its name there with the configured one.",
	}
	VanishedAfterReplacement = Cause{
		KindMissing, "The refresh does not find the object",
		"It has create_before_destroy. If a replacement kept its name, deleting the old object has deleted " +
			"the new one.",
		"Remove create_before_destroy, or give each new object a new name.",
	}
	Due = Cause{
		Kind: KindDue, Title: "A rotation or a renewal is due",
		Explanation: "The object's time is up, so it is made anew on purpose. " +
			"If it is due again right after an apply, its period is too short.",
	}
	ExpiredAtCreate = Cause{
		KindMissing, "The object has expired as soon as it is created",
		"The time for its rotation is already in the past, so every plan creates it again.",
		"Configure a time that lies ahead.",
	}
	DueAtCreate = Cause{
		KindUnstablePlan, "A renewal is due as soon as the object is created",
		"The time for its renewal has come at once, so every plan replaces it.",
		"Configure a lifetime that is longer than the time by which it is renewed early.",
	}
)

// The causes in which one resource undoes another.
var (
	InlineAndStandalone = Cause{
		KindConflict, "Two resources undo each other",
		"One decides a whole list, and the other adds to it, so each apply takes back the last.",
		"Keep all of the list in one of the two places.",
	}
	TwoOwners = Cause{
		KindConflict, "Two resources manage the same thing",
		"They ask for different values, so each overwrites the other.",
		"Keep one of the two, and move the other's values into it. " +
			"A `removed` block takes the other out of the state without deleting the object.",
	}
	ChangedByLater = Cause{
		KindConflict, "Another resource's apply has changed or deleted it",
		"The object was as planned until that resource was applied, and is not afterwards.",
		"Let only one of the two write this, or order them the other way round with depends_on.",
	}
	TakenAlong = Cause{
		KindConflict, "A replacement took this along",
		"Deleting the other resource's old object also deleted this, which the plan did not show.",
		"Apply again. So that one apply is enough, name the other resource in this one's replace_triggered_by.",
	}
	DeletedWithOld = Cause{
		KindConflict, "Deleting the old object has deleted the new one",
		"Both have the same id, and the delete came last, as it does under create_before_destroy or in a rename.",
		"Apply again. Then remove create_before_destroy, or rename with a moved block.",
	}
)

// The causes of a value that is unknown in a plan.
var (
	DeferredByDependsOn = Cause{
		KindDeferredRead, "A depends_on makes a data source wait for the apply",
		"While what it waits for has any change, all that is made from the data source is unknown.",
		"Remove the depends_on. Where an order is needed, pass in an attribute of the other resource instead.",
	}
	Deferred = Cause{
		KindDeferredRead, "A data source waits for the apply",
		"It depends on a resource with a pending change, so all that is made from it is unknown. " +
			"The values may turn out the same.",
		"Refer to that resource's attributes in place of the data source, or pass its known values through a local.",
	}
	UntracedUnknown = Cause{
		KindUntraced, "An argument is unknown, and it was not found why",
		"A function such as timestamp() or another resource's change may be behind it.",
		"Run `asplanned why` in the configuration's folder, or on the saved plan.",
	}
)

// The changes that the configuration or the command asks for.
var (
	Added            = Cause{Kind: KindIntended, Title: "New in the configuration"}
	Removed          = Cause{Kind: KindIntended, Title: "No longer in the configuration"}
	Moved            = Cause{Kind: KindIntended, Title: "Moved to a new address"}
	Imported         = Cause{Kind: KindIntended, Title: "Imported"}
	Invoked          = Cause{Kind: KindIntended, Title: "An action is invoked"}
	LeftOver         = Cause{Kind: KindIntended, Title: "Left over from a replacement that did not finish"}
	ReplaceRequested = Cause{Kind: KindIntended, Title: "Replaced because of -replace"}
	Triggered        = Cause{Kind: KindIntended, Title: "Replaced because of replace_triggered_by"}
	OutputChanges    = Cause{Kind: KindIntended, Title: "Only outputs change"}
	ReadLater        = Cause{Kind: KindIntended, Title: "Read during the apply"}
	Checked          = Cause{Kind: KindIntended, Title: "Read during the apply for a check block"}
	NothingVisible   = Cause{Kind: KindIntended, Title: "Updated with no new value, as when one becomes sensitive"}
	IsTainted        = Cause{
		Kind: KindIntended, Title: "Replaced because it is tainted",
		Remedy: "If the object is sound, `terraform untaint` with its address keeps it.",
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
