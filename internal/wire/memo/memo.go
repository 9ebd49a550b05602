// Package memo remembers a provider's verdict on its own configuration. Every new process is
// asked for that again, and a large provider can take seconds over it.
//
// A verdict may depend on the program, its environment, its working directory, files and servers,
// and none of those can be seen in the request. So a Memo lives in memory only, and its owner
// drops it as soon as one of them may have changed.
package memo

import (
	"crypto/sha256"
	"sync"
	"time"

	"terraform.local/asplanned/internal/wire/protocol"
)

// Slow is the time from which a call is worth remembering. A quicker one is always made.
const Slow = 100 * time.Millisecond

// A Key stands for one request to one provider. A secret in the request can be guessed from it, so it must not be stored.
type Key [sha256.Size]byte

// KeyOf returns the key of an encoded request of protocol.ValidateProvider. provider tells programs apart, as their paths do.
func KeyOf(provider string, request []byte) Key {
	hash := sha256.New()
	hash.Write([]byte(provider + "\x00"))
	hash.Write(request)
	return Key(hash.Sum(nil))
}

// WorthKeeping reports whether an answered call should be remembered. One with a warning
// or an error never is, so that what the user reads always comes from the provider.
func WorthKeeping(call protocol.Call, took time.Duration) bool {
	return call.Method == protocol.ValidateProvider && took >= Slow && !call.Reply.Has("diagnostics")
}

// A Memo holds encoded replies. The zero value is empty, and safe for concurrent use.
type Memo struct {
	replies sync.Map // Key → []byte
}

// Keep remembers a reply.
func (m *Memo) Keep(key Key, reply []byte) { m.replies.Store(key, reply) }

// Recall returns a remembered reply, which may be empty.
func (m *Memo) Recall(key Key) (reply []byte, ok bool) {
	kept, ok := m.replies.Load(key)
	if !ok {
		return nil, false
	}
	return kept.([]byte), true
}

// Forget drops all replies.
func (m *Memo) Forget() { m.replies.Clear() }
