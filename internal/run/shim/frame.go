package shim

import (
	"math"
	"runtime/debug"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/types/known/emptypb"
)

// messageLimit leaves it to the CLI and the provider to refuse a large message.
const messageLimit = math.MaxInt32

var asFrames = []grpc.CallOption{grpc.MaxCallRecvMsgSize(messageLimit), grpc.MaxCallSendMsgSize(messageLimit), grpc.ForceCodecV2(frameCodec{})}

// A frame is any message, undecoded: an empty message keeps all that it receives
// as unknown fields, and sends them on as they were.
type frame = emptypb.Empty

func frameOf(encoded []byte) *frame {
	f := new(frame)
	f.ProtoReflect().SetUnknown(encoded)
	return f
}

func bytesOf(f *frame) []byte { return f.ProtoReflect().GetUnknown() }

// frameCodec copies a frame once on its way through the shim, where the usual codec would do so three times.
type frameCodec struct{}

// Name is empty, which leaves the content type as the CLI sends it.
func (frameCodec) Name() string { return "" }

func (frameCodec) Marshal(message any) (mem.BufferSlice, error) {
	if f, ok := message.(*frame); ok {
		return mem.BufferSlice{mem.SliceBuffer(bytesOf(f))}, nil
	}
	return encoding.GetCodecV2(proto.Name).Marshal(message)
}

func (frameCodec) Unmarshal(data mem.BufferSlice, message any) error {
	f, ok := message.(*frame)
	if !ok {
		return encoding.GetCodecV2(proto.Name).Unmarshal(data, message)
	}
	const large = 8 << 20
	if data.Len() > large {
		collectSooner()
	}
	f.ProtoReflect().SetUnknown(data.Materialize())
	return nil
}

// collectSooner is for a heap of a few large messages, which is quick to collect and costly to let grow.
var collectSooner = sync.OnceFunc(func() { debug.SetGCPercent(25) })
