package awsresource

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"terraform.local/asplanned/internal/files/disk"
	"terraform.local/asplanned/internal/provider/awsconn"
)

// Peers are the provider processes of one command of the CLI: one for each alias in each
// walk of its graph. They keep their records in a folder, with a file for each object.
//
// Whatever goes wrong with that folder, or with signing in, is no error. The process then
// knows only what it has seen itself.
type Peers struct {
	connection *awsconn.Connection
	commandDir func() (string, error)
	configured atomic.Bool
}

const (
	recordsName = "aws-records"
	// stoppedName is a file whose presence ends the sharing.
	stoppedName = "aws-records-stopped"
	turnPoll    = 50 * time.Millisecond
)

// NewPeers calls commandDir when a resource first needs the command's folder.
func NewPeers(connection *awsconn.Connection, commandDir func() (string, error)) *Peers {
	return &Peers{connection: connection, commandDir: sync.OnceValues(commandDir)}
}

// Configured notes that this process serves a plan or an apply.
func (p *Peers) Configured() { p.configured.Store(true) }

// validating ends the sharing if a command starts a second run, as only `terraform test`
// does. Its runs can have different states, and nothing tells a provider which is which.
// A run starts with a walk that validates, in which no provider is configured.
func (p *Peers) validating() {
	if p.configured.Load() {
		return
	}
	if dir, err := p.commandDir(); err == nil && disk.Has(filepath.Join(dir, recordsName)) {
		_ = os.WriteFile(filepath.Join(dir, stoppedName), nil, 0o600)
	}
}

// A sharedRecord is the file with an object's record, or "" if there can be none.
type sharedRecord string

func (p *Peers) recordOf(ctx context.Context, object Object) sharedRecord {
	dir, err := p.commandDir()
	if err != nil || object.Key == "" || disk.Has(filepath.Join(dir, stoppedName)) {
		return ""
	}
	session, err := p.connection.Open(ctx, object.Region)
	if err != nil {
		return ""
	}
	scope, err := session.Scope(ctx, object.Service)
	if err != nil || os.MkdirAll(filepath.Join(dir, recordsName), 0o700) != nil {
		return ""
	}
	return sharedRecord(filepath.Join(dir, recordsName, fmt.Sprintf("%x", sha256.Sum256([]byte(scope+object.Key)))))
}

// update calls change with the record, under a lock, and returns the result.
func (s sharedRecord) update(change func(*record)) record {
	if s == "" {
		return record{}
	}
	lock := flock.New(filepath.Join(filepath.Dir(string(s)), "lock"))
	if lock.Lock() != nil {
		return record{}
	}
	defer lock.Close()
	known := newRecord()
	if stored, err := os.ReadFile(string(s)); err == nil && json.Unmarshal(stored, known) != nil {
		known = newRecord()
	}
	change(known)
	encoded, err := json.Marshal(known)
	if err != nil || os.WriteFile(string(s), encoded, 0o600) != nil {
		_ = os.Remove(string(s)) // an outdated record could refuse what is right
	}
	return *known
}

// enter waits until no peer creates or deletes the object. It fails only if ctx ends.
func (s sharedRecord) enter(ctx context.Context) (leave func(), err error) {
	if s != "" {
		lock := flock.New(string(s) + ".turn")
		if locked, _ := lock.TryLockContext(ctx, turnPoll); locked {
			return func() { _ = lock.Close() }, nil
		}
	}
	return func() {}, ctx.Err()
}
