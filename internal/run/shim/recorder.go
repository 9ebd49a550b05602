package shim

import (
	"bytes"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/run/route"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/wire/protocol"
)

// A recorder tells the process that started the CLI what the shim has seen. It never waits for that.
type recorder struct {
	*record.Sender[record.Entry]
	config       Config
	hasRefreshed atomic.Bool
	refreshed    sync.Map // resource type → true
	// sending keeps the entries of one call together.
	sending sync.Mutex
}

func newRecorder(config Config, protocolVersion int) *recorder {
	r := &recorder{Sender: record.NewSender[record.Entry](config.Socket), config: config}
	r.Send(record.Entry{Start: &record.Start{
		Provider: timeline.Provider{Address: config.Address, Version: config.Version}, Protocol: protocolVersion, Time: time.Now(),
	}})
	return r
}

// close leaves time to end the provider, within the two seconds after which the CLI kills a plugin.
func (r *recorder) close() { _ = r.Close(time.Second) } // the listener notices an incomplete stream

// addCall records a call that the CLI has made, unless it changes nothing, as most of a plan's do.
func (r *recorder) addCall(call protocol.Encoded, seen *exchange) {
	recorded := record.Call{Method: call.Method, ResourceType: call.ResourceType(), Request: call.RawRequest, Reply: call.RawReply}
	switch call.Method {
	case protocol.Configure, protocol.Apply:
	case protocol.Read:
		r.noteRefresh(recorded.ResourceType)
		if r.hasRefreshed.Swap(true) && repeats(call, protocol.CurrentState, protocol.NewState) {
			return
		}
	case protocol.Plan:
		// A final plan, which never follows a refresh, can break its promise by changing nothing.
		if repeats(call, protocol.PriorState, protocol.PlannedState) && call.InReply(protocol.RequiresReplace) == nil &&
			(r.hasRefreshed.Load() || r.config.Command != "apply") {
			return
		}
		if len(r.config.Settings.Mends) > 0 && !bytes.Equal(seen.first, call.RawReply) {
			recorded.Unmended = seen.first
		}
	default:
		return
	}
	r.add(recorded)
}

// noteRefresh records once that the mends of a type have had something to work on.
func (r *recorder) noteRefresh(resourceType string) {
	if len(r.config.Settings.Mends) == 0 {
		return
	}
	if _, isNoted := r.refreshed.LoadOrStore(resourceType, true); !isNoted {
		r.Send(record.Entry{Refreshed: resourceType})
	}
}

func (r *recorder) add(call record.Call) {
	call.Time, call.Routed = time.Now(), route.Routed(r.config.Settings.Routes, r.config.Address, call.ResourceType)
	r.sending.Lock()
	defer r.sending.Unlock()
	for _, entry := range call.Entries() {
		r.Send(entry)
	}
}

// repeats reports whether a reply repeats a value of the request, byte for byte.
func repeats(call protocol.Encoded, requested, replied protocol.Field) bool {
	sent := call.InRequest(requested, "msgpack")
	return len(sent) > 0 && bytes.Equal(sent, call.InReply(replied, "msgpack"))
}

// An exchange holds the provider's own replies to one call of the CLI, for which a mend may ask it several times.
type exchange struct {
	method      protocol.Method
	first, last []byte
}

type exchangeKey struct{}

func withExchange(ctx context.Context, method protocol.Method) (context.Context, *exchange) {
	seen := &exchange{method: method}
	return context.WithValue(ctx, exchangeKey{}, seen), seen
}

// noteReply adds a provider's reply to the exchange that it is part of, if any.
func noteReply(ctx context.Context, method protocol.Method, reply []byte) {
	if seen, ok := ctx.Value(exchangeKey{}).(*exchange); ok && seen.method == method {
		if seen.last = reply; seen.first == nil {
			seen.first = reply
		}
	}
}
