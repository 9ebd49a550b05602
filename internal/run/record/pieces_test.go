package record

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
	"unique"

	"google.golang.org/protobuf/encoding/protowire"
)

func TestALargeCallArrivesWholeAndItsValueIsHeldOnce(t *testing.T) {
	value := make([]byte, 3*pieceSize+5)
	rand.Read(value)
	field := func(number protowire.Number, content []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
	}
	large := Call{Request: slices.Concat(field(1, []byte("a")), field(2, value), field(300, value)), Reply: []byte("small"), Unmended: field(1, value)}
	malformed := Call{Reply: bytes.Repeat([]byte{0xff}, pieceSize+1)}

	dir, _ := os.MkdirTemp("", "record") //nolint:usetesting // a socket's path must be short
	defer os.RemoveAll(dir)
	listener, err := Listen[Entry](filepath.Join(dir, "s"))
	if err != nil {
		t.Fatal(err)
	}
	sender := NewSender[Entry](filepath.Join(dir, "s"))
	// The second call lacks a piece.
	for _, entry := range slices.Concat(large.Entries(), large.Entries()[1:], malformed.Entries()) {
		sender.Send(entry)
	}
	if err := sender.Close(time.Minute); err != nil {
		t.Fatal(err)
	}
	streams, held := listener.Close(), map[unique.Handle[string]]bool{}
	for _, entry := range streams[0].Items {
		if entry.Piece != nil && len(entry.Piece.received.Value()) == pieceSize {
			held[entry.Piece.received] = true
		}
	}
	if len(held) != 4 {
		t.Errorf("%d whole pieces are held, want three of the value and one of the malformed reply", len(held))
	}
	same := func(got Entry, want Call) bool {
		return bytes.Equal(got.Call.Request, want.Request) && bytes.Equal(got.Call.Reply, want.Reply) && bytes.Equal(got.Call.Unmended, want.Unmended)
	}
	if !slices.EqualFunc(NewRecording(streams).Entries(), []Call{large, malformed}, same) {
		t.Error("other calls arrived than were sent")
	}
}
