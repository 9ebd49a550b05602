// Package record carries what the shims have seen to the process that started the CLI, and
// turns it into the timelines of objects there. A shim only passes on bytes, in the
// background, so no reply waits for a diagnosis, and no value is ever written to disk.
package record

import (
	"slices"
	"time"

	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/protocol"
)

// An Entry is one thing that happened in a shim. One of its fields is set.
type Entry struct {
	// Start is the first entry of each shim.
	Start *Start
	Call  *Call
	// Piece is only on the way. NewRecording leaves none.
	Piece *Piece
	// Schema is the address of a provider against whose schema the settings were checked.
	Schema string
	// Matched is the Where of a settings block that names a type of such a provider.
	Matched string
	// Refreshed is a resource type of which a shim with mends has read an object.
	Refreshed string
	// Acted is the Where of a mend that has changed a call.
	Acted string
	// StoodAside is the Where of a mend that would have changed a call, but was not allowed to.
	StoodAside string
	// Notice is a sentence for the end of the run. Equal ones are printed once.
	Notice string
	// Mistake is an error in the settings that only a schema could show.
	Mistake string
}

// A Start says which provider a shim stands for.
type Start struct {
	Provider timeline.Provider
	// Protocol is 5 or 6.
	Protocol int
	Time     time.Time
}

// A Call is one call of the CLI. A shim records its configuration, each apply, each crash, and
// the plans and refreshes that change something. Its first refresh is recorded in any case.
type Call struct {
	Method       protocol.Method
	ResourceType string
	// Routed is set if our own provider answered.
	Routed bool
	// Time is when it ended.
	Time time.Time
	// Request and Reply are encoded as on the wire. Unmended is the provider's own reply, if mends changed that.
	Request, Reply, Unmended []byte
	// SentAhead has the length of each of those three that travels in pieces.
	SentAhead [3]int
	// Crashed is set if the provider's process ended before it answered.
	Crashed bool
}

// A Recording is what the shims of one command of a CLI have seen.
type Recording struct {
	Shims []Stream[Entry]
	// Schemas holds each provider's reply to GetSchema by its address, as far as it is needed.
	Schemas map[string][]byte
}

// Entries lists those of all shims.
func (r Recording) Entries() []Entry {
	var entries []Entry
	for _, shim := range r.Shims {
		entries = append(entries, shim.Items...)
	}
	return entries
}

// IsComplete reports whether nothing was lost on the way.
func (r Recording) IsComplete() bool {
	for _, shim := range r.Shims {
		if !shim.Complete {
			return false
		}
	}
	return true
}

// Versions gives the version of each provider that was started, by its address.
func (r Recording) Versions() map[string]string {
	versions := map[string]string{}
	for _, p := range r.processes() {
		versions[p.Provider.Address] = p.Provider.Version
	}
	return versions
}

// ChangesSomething reports whether a provider was asked to plan or to apply a change.
func (r Recording) ChangesSomething() bool {
	return slices.ContainsFunc(r.processes(), process.changesSomething)
}

// CLIVersion returns the version that the CLI told a provider, or "".
func (r Recording) CLIVersion() string {
	for _, p := range r.processes() {
		if request, ok := p.configureRequest(); ok {
			return request.Get(protocol.TerraformVersion).String()
		}
	}
	return ""
}
