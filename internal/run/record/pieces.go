package record

import (
	"unique"

	"google.golang.org/protobuf/encoding/protowire"
)

// pieceSize is the most of a message that travels at once.
const pieceSize = 1 << 20

// A Piece is a part of a large message, sent ahead of its Call. So neither end copies the whole, and
// the listener holds a value only once, although the CLI sends it with each plan and again with the apply.
type Piece struct {
	sent     []byte
	received unique.Handle[string]
}

// GobEncode is for the sender.
func (p *Piece) GobEncode() ([]byte, error) { return p.sent, nil }

// GobDecode is for the listener.
func (p *Piece) GobDecode(content []byte) error {
	p.received = unique.Make(string(content))
	return nil
}

func (c *Call) messages() [3]*[]byte { return [3]*[]byte{&c.Request, &c.Reply, &c.Unmended} }

// Entries returns those that carry a call. No other call's may come between them.
func (c Call) Entries() []Entry {
	var entries []Entry
	for i, message := range c.messages() {
		if len(*message) > pieceSize {
			for _, piece := range cut(*message) {
				entries = append(entries, Entry{Piece: &Piece{sent: piece}})
			}
			c.SentAhead[i], *message = len(*message), nil
		}
	}
	return append(entries, Entry{Call: &c})
}

// cut starts a piece after the tag of each large field, so that equal values give equal pieces wherever they stand.
func cut(message []byte) (pieces [][]byte) {
	start := 0
	cutAt := func(end int) {
		for ; start < end; start = min(start+pieceSize, end) {
			pieces = append(pieces, message[start:min(start+pieceSize, end)])
		}
	}
	for at := 0; at < len(message); {
		_, _, tag := protowire.ConsumeTag(message[at:])
		_, _, length := protowire.ConsumeField(message[at:])
		if length < 0 {
			break
		}
		if length > pieceSize {
			cutAt(at + tag)
			cutAt(at + length)
		}
		at += length
	}
	cutAt(len(message))
	return pieces
}

// NewRecording puts the pieces back into their calls. It leaves out a call of which some were lost.
func NewRecording(shims []Stream[Entry]) Recording {
	for i, shim := range shims {
		var whole []Entry
		var ahead []*Piece
		for _, entry := range shim.Items {
			switch {
			case entry.Piece != nil:
				ahead = append(ahead, entry.Piece)
			case entry.Call == nil:
				whole = append(whole, entry)
			default:
				if entry.Call.join(ahead) {
					whole = append(whole, entry)
				}
				ahead = nil
			}
		}
		shims[i].Items = whole
	}
	return Recording{Shims: shims}
}

func (c *Call) join(ahead []*Piece) (isWhole bool) {
	joined := make([]byte, 0, c.SentAhead[0]+c.SentAhead[1]+c.SentAhead[2])
	size := cap(joined)
	for _, piece := range ahead {
		joined = append(joined, piece.received.Value()...)
	}
	if len(joined) != size {
		return false
	}
	for i, message := range c.messages() {
		if size := c.SentAhead[i]; size > 0 {
			*message, joined = joined[:size:size], joined[size:]
		}
	}
	return true
}
