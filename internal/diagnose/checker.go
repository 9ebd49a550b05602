package diagnose

import (
	"regexp"
	"slices"
	"time"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/values"
)

// The causes that only the checker can show, because it replays, compares objects, imports, upgrades and moves the
// clock. No report of `run` or `why` has them, so they have no kind, no title and no remedy.
var (
	NoDeadline       = Cause{Explanation: "The provider waits for something without a deadline."}
	UncheckedValue   = Cause{Explanation: "The provider uses a value that it has not validated."}
	UncheckedUnknown = Cause{Explanation: "The provider uses an unknown value as if it were known."}
	WrongType        = Cause{Explanation: "The reply is encoded with another type than the schema's."}
	UnknownIdentity  = Cause{Explanation: "The identity is copied from a value that is still unknown, or is not set."}
	UnusableState    = Cause{Explanation: "The apply returns a state or an identity that Read or the plan cannot use."}
	OneObjectForTwo  = Cause{Explanation: "The old and the new object are one, so deleting the old deletes the new."}
	DependsOnDate    = Cause{Explanation: "The outcome depends on whether a date has passed."}
	DependsOnChance  = Cause{Explanation: "The value depends on the clock, on chance or on the provider's memory."}
	UnknownNotSent   = Cause{Explanation: "An argument that is unknown at plan counts as unchanged, and is not sent."}

	RemovedStays     = Cause{Explanation: "The argument is also computed, so leaving it out is read as keeping it."}
	CarriedByIndex   = Cause{Explanation: "Computed values are carried over by position, and the elements have moved."}
	NotRecomputed    = Cause{Explanation: "A computed value is kept although what it derives from has changed."}
	ComputedTwoWays  = Cause{Explanation: "Create and Update work the value out in different ways."}
	UpdateSendsPrior = Cause{Explanation: "The update sends something from the prior state, or needs a replacement."}

	NoStateUpgrader = Cause{Explanation: "The schema or the meaning of the state has changed without a state upgrader."}
	UpgradeLosesKey = Cause{Explanation: "The state's upgrade loses the attribute that Read needs to find the object."}
	NewDefault      = Cause{Explanation: "An attribute has a new default or form, and the old state is not upgraded."}
	ImportFails     = Cause{Explanation: "The importer cannot take this ID apart, or does not set what Read needs."}
	ImportPartial   = Cause{Explanation: "Neither the importer nor Read sets an argument that forces replacement."}
)

// bookkeeping matches the names of values that a server changes with every write.
var bookkeeping = regexp.MustCompile(`(^|[._])(resource_version|generation|etag|(last_)?(modified|updated)(_[a-z]+)?)$`)

// LikelyUsed narrows StaleValues for a caller that has no configuration in which to look for dependents. It keeps the
// values that the plan showed as staying, but for the times and counters of the write itself, which few refer to.
func LikelyUsed(call contract.ApplyCall, stale []contract.Mismatch) []contract.Mismatch {
	return slices.DeleteFunc(stale, func(m contract.Mismatch) bool {
		_, notATime := time.Parse(time.RFC3339, values.Text(m.Got))
		wasKept := m.Want.Type().IsPrimitiveType() && !values.IsBlank(m.Want) &&
			values.At(call.Prior, m.Path).RawEquals(m.Want)
		return !wasKept || !m.Kind().IsChange() || notATime == nil ||
			bookkeeping.MatchString(values.Text(values.KeyOf(m.Path[len(m.Path)-1])))
	})
}
