// Package reuse spares a command of the CLI what it would do several times over. The CLI starts a provider
// for its schema, again to validate, again to plan and again to apply, and has each but the first validate
// its configuration. So the process that started the CLI keeps two things for the shims, in memory:
//
//   - On Linux, a spare: a provider that was never configured, which the next shim takes in place of starting one.
//     It then gets the calls in the order in which a provider's own acceptance tests make them.
//   - A provider's verdict on its configuration, as package memo describes it.
//
// Both last for one command at most, and only until its Stage says that they could be out of date.
package reuse

import (
	"net"
	"sync"

	"terraform.local/asplanned/internal/wire/memo"
	"terraform.local/asplanned/internal/wire/plugin"
)

// A Stage is how far the providers of a command have come. It never goes back.
type Stage int

// The stages.
const (
	// Preparing is before any call about an object.
	Preparing Stage = iota
	// Planning has begun with the first refresh or plan. It ends the spares, which may have read a file as they started.
	Planning
	// Acting has begun with the first call that may change files or servers: an apply, a data
	// source, or one that we do not know. It ends the verdicts.
	Acting
)

// A Keeper holds what the shims of one command leave for each other.
type Keeper struct {
	socket *net.UnixListener
	// actsUnseen reports whether something may happen between the plan and the apply that no shim sees.
	actsUnseen func() bool
	served     chan struct{}
	ending     sync.WaitGroup

	stage    Stage
	spares   map[string][]plugin.Handle // by provider
	verdicts memo.Memo
	// adopted holds the pid of each provider that has been a spare.
	adopted map[int]bool
}

// Listen makes a socket with that name, in a folder that only the user may enter. actsUnseen is
// called at most once, and reports whether the command waits for approval or may run a provisioner.
func Listen(name string, actsUnseen func() bool) (*Keeper, error) {
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: name})
	if err != nil {
		return nil, err
	}
	k := &Keeper{socket: socket, actsUnseen: sync.OnceValue(actsUnseen), served: make(chan struct{})}
	k.spares, k.adopted = map[string][]plugin.Handle{}, map[int]bool{}
	adoptOrphans(true)
	go k.serve()
	return k, nil
}

// Close ends the spares that are left. The CLI must have ended.
func (k *Keeper) Close() {
	k.socket.Close()
	<-k.served
	k.endSpares()
	k.ending.Wait()
	for pid := range k.adopted {
		reap(pid)
	}
}

// serve takes one request at a time. So once a shim has announced a stage, no later request is answered by an earlier one.
func (k *Keeper) serve() {
	defer close(k.served)
	defer k.socket.Close() // after an error, no shim may wait for an answer
	for {
		connection, err := k.socket.AcceptUnix()
		if err != nil {
			return
		}
		request, err := receive(connection)
		if err != nil {
			request = message{Kind: advance, Stage: Acting} // it may have been that
		}
		reply := k.answer(request)
		_ = send(connection, reply) // a spare that does not arrive dies with its files
		reply.closeFiles()
		connection.Close()
	}
}

func (k *Keeper) answer(request message) (reply message) {
	switch request.Kind {
	case advance:
		if k.stage = max(k.stage, request.Stage); k.stage == Acting {
			k.verdicts.Forget()
		}
	case leave:
		k.adopted[request.handle().Ticket.Pid] = true
		k.spares[request.Provider] = append(k.spares[request.Provider], request.handle())
	case take:
		if spares := k.spares[request.Provider]; len(spares) > 0 {
			reply, k.spares[request.Provider] = messageWith(spares[0]), spares[1:]
		}
	case remember:
		if k.stage < Acting {
			k.verdicts.Keep(request.Key, request.Verdict)
		}
	case recall:
		if verdict, ok := k.verdicts.Recall(request.Key); ok && (k.stage == Preparing || !k.actsUnseen()) {
			reply = message{Found: true, Verdict: verdict}
		}
	}
	if k.stage > Preparing {
		k.endSpares()
	}
	return reply
}

// endSpares also stops adopting, so what a provisioner leaves running has the parent that it would have had.
func (k *Keeper) endSpares() {
	adoptOrphans(false)
	for _, spares := range k.spares {
		for _, spare := range spares {
			k.ending.Go(func() {
				if process, err := plugin.Attach(spare, plugin.Launch{}); err == nil {
					process.Close()
				}
				messageWith(spare).closeFiles()
			})
		}
	}
	clear(k.spares)
}
