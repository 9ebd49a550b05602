package record

import (
	"encoding/gob"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long either end waits for the other when it closes.
const patience = time.Second

// An envelope holds an item, or says that the sender has sent all.
type envelope[T any] struct {
	Item T
	End  bool
}

// A Stream is all that one sender has sent, in order.
type Stream[T any] struct {
	Items []T
	// Complete is false if items may have been lost, as when the sender was killed.
	Complete bool
}

// A Listener collects items from other processes, through a socket. So they never touch the disk.
type Listener[T any] struct {
	socket  net.Listener
	reading sync.WaitGroup

	mu          sync.Mutex
	connections []net.Conn
	streams     []Stream[T]
}

// Listen makes a socket with that name, in a folder that only the user may enter.
func Listen[T any](name string) (*Listener[T], error) {
	socket, err := net.Listen("unix", name)
	if err != nil {
		return nil, err
	}
	l := &Listener[T]{socket: socket}
	l.reading.Go(func() {
		for {
			connection, err := socket.Accept()
			if err != nil {
				socket.Close() // so that nobody waits to be accepted
				return
			}
			l.mu.Lock()
			l.connections = append(l.connections, connection)
			l.mu.Unlock()
			l.reading.Go(func() { l.read(connection) })
		}
	})
	return l, nil
}

func (l *Listener[T]) read(connection net.Conn) {
	defer connection.Close()
	var stream Stream[T]
	for decoder := gob.NewDecoder(connection); !stream.Complete; {
		var received envelope[T]
		if decoder.Decode(&received) != nil {
			break
		}
		if stream.Complete = received.End; !received.End {
			stream.Items = append(stream.Items, received.Item)
		}
	}
	if len(stream.Items) > 0 || !stream.Complete {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.streams = append(l.streams, stream)
	}
}

// Close returns what has been sent. The senders should have ended.
func (l *Listener[T]) Close() []Stream[T] {
	// Connections are accepted in order. So once our own has been served, none is left waiting.
	if last, err := net.Dial("unix", l.socket.Addr().String()); err == nil {
		_ = gob.NewEncoder(last).Encode(envelope[T]{End: true}) // if that fails, the stream counts as incomplete
		_, _ = io.Copy(io.Discard, last)
		last.Close()
	}
	l.socket.Close()
	l.mu.Lock()
	for _, connection := range l.connections {
		_ = connection.SetDeadline(time.Now().Add(patience)) // most are closed already
	}
	l.mu.Unlock()
	l.reading.Wait()
	return l.streams
}

// A Sender passes items to a Listener in the background. It is safe for concurrent use.
type Sender[T any] struct {
	queue   chan envelope[T]
	dropped atomic.Bool
	done    chan error
}

// NewSender connects to a listener. If there is none, Close says so.
func NewSender[T any](name string) *Sender[T] {
	const backlog = 4096
	s := &Sender[T]{queue: make(chan envelope[T], backlog), done: make(chan error, 1)}
	connection, err := net.Dial("unix", name)
	if err != nil {
		s.done <- err
		return s
	}
	go func() {
		defer connection.Close()
		s.done <- s.write(gob.NewEncoder(connection))
	}()
	return s
}

func (s *Sender[T]) write(encoder *gob.Encoder) error {
	for {
		next := <-s.queue
		if next.End && s.dropped.Load() {
			return errors.New("the listener fell behind")
		}
		if err := encoder.Encode(next); err != nil || next.End {
			return err
		}
	}
}

// Send never waits. If the listener has fallen far behind, the item is dropped, and the stream is incomplete.
func (s *Sender[T]) Send(item T) {
	select {
	case s.queue <- envelope[T]{Item: item}:
	default:
		s.dropped.Store(true)
	}
}

// Close sends what is left, and gives up after a time. It may be called only once.
func (s *Sender[T]) Close(limit time.Duration) error {
	timeout, queue := time.After(limit), s.queue
	for {
		select {
		case queue <- envelope[T]{End: true}:
			queue = nil
		case err := <-s.done:
			return err
		case <-timeout:
			return errors.New("the listener does not answer")
		}
	}
}
