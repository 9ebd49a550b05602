// Package journal records what a run creates, before it does, so that whatever
// happens to the run, what it made can be found and deleted.
//
// A journal holds whole states, secrets included, so only its owner may read it.
// It is removed as soon as nothing in it is left to delete.
package journal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"terraform.local/asplanned/internal/files/atomicfile"
	"terraform.local/asplanned/internal/files/statefile"
)

const (
	version    = 1
	dirPrefix  = ".journal-"
	headerFile = "run.json"
	logFile    = "objects.jsonl"
	// compactAt bounds the log of a long run, in bytes.
	compactAt = 1 << 20
)

// A Run says how to reach the objects in a journal.
type Run struct {
	Version    int    `json:"version"`
	Provider   string `json:"provider"`
	Examples   string `json:"examples,omitempty"`
	Disposable bool   `json:"disposable"`
	Scratch    string `json:"scratch"`
	// Env names the variables that the provider was given on top of the usual ones.
	Env []string `json:"env,omitempty"`
}

// A State is an object as Terraform stores it.
type State struct {
	SchemaVersion int64           `json:"schema_version"`
	Attributes    json.RawMessage `json:"attributes"`
	Private       []byte          `json:"private,omitempty"`
	Identity      []byte          `json:"identity_msgpack,omitempty"`
}

// An Entry is one object that may exist. With neither a State nor a StateFile,
// its create was sent and never answered.
type Entry struct {
	ID       int    `json:"id"`
	Resource string `json:"resource,omitempty"`
	// Config describes the object to a person, and holds no secret.
	Config string `json:"config,omitempty"`
	State  *State `json:"state,omitempty"`
	// LastGood is the state from before an update that failed, which may have stored values that were never applied.
	LastGood *State `json:"last_good_state,omitempty"`
	// DeleteError is the provider's answer to the last delete that failed, without secrets.
	DeleteError string `json:"delete_error,omitempty"`
	// Tainted is set if the create answered with an error beside the state.
	Tainted bool `json:"tainted,omitempty"`
	// Stays is set, in place of a State, if the provider has deleted the object and still reads it as it was.
	Stays bool `json:"stays,omitempty"`
	// StateFile is where a real CLI records the object that it was asked to make.
	StateFile string `json:"state_file,omitempty"`
	// Prerequisite marks an object that later ones may need until they are deleted.
	Prerequisite bool `json:"prerequisite,omitempty"`
	Gone         bool `json:"gone,omitempty"`
}

// Deletable reports whether there is a state to delete the object by.
func (e Entry) Deletable() bool { return e.State != nil || e.StateFile != "" }

// A Journal is safe for concurrent use.
type Journal struct {
	Run Run

	dir  string
	lock *flock.Flock

	mu      sync.Mutex
	log     *os.File
	written int
	lastID  int
	open    map[int]Entry
}

// ErrInUse means that the journal's run is still going.
var ErrInUse = errors.New("its run is still going")

// Create starts a journal in a new folder under parent.
func Create(parent string, run Run) (*Journal, error) {
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, dirPrefix)
	if err != nil {
		return nil, err
	}
	run.Version = version
	header, err := json.Marshal(run)
	if err != nil {
		return nil, err
	}
	err = errors.Join(
		os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600),
		os.WriteFile(filepath.Join(dir, logFile), nil, 0o600),
		atomicfile.Write(filepath.Join(dir, headerFile), header, 0o600))
	if err != nil {
		return nil, err
	}
	return Open(dir)
}

// Find lists the journals in a folder and in the findings' folders below it.
func Find(parent string) ([]string, error) {
	var dirs []string
	err := filepath.WalkDir(parent+string(filepath.Separator), func(path string, entry os.DirEntry, err error) error {
		if err != nil {
			return err
		}
		dir := filepath.Dir(path)
		if ours, _ := filepath.Match(dirPrefix+"*", filepath.Base(dir)); ours && entry.Name() == headerFile {
			dirs = append(dirs, dir)
		}
		return nil
	})
	return dirs, err
}

// Open reads a journal and locks it.
func Open(dir string) (*Journal, error) {
	j := &Journal{dir: dir, lock: flock.New(filepath.Join(dir, "lock")), open: map[int]Entry{}}
	if err := j.load(); err != nil {
		j.lock.Close()
		return nil, fmt.Errorf("the journal %s: %w", dir, err)
	}
	return j, nil
}

func (j *Journal) load() error {
	// A file system without locks is not a reason to refuse a run.
	if locked, err := j.lock.TryLock(); err == nil && !locked {
		return ErrInUse
	}
	header, err := os.ReadFile(filepath.Join(j.dir, headerFile))
	if err = cmp.Or(err, json.Unmarshal(header, &j.Run)); err != nil {
		return err
	}
	if j.Run.Version != version {
		return fmt.Errorf("it has format version %d, and this asplanned reads version %d", j.Run.Version, version)
	}
	content, err := os.ReadFile(filepath.Join(j.dir, logFile))
	if err != nil {
		return err
	}
	for line := range bytes.Lines(content) {
		var entry Entry
		if err := json.Unmarshal(line, &entry); err == nil {
			j.track(entry)
		} else if bytes.HasSuffix(line, []byte("\n")) {
			// Only a last line may be incomplete, because its writer was killed.
			return err
		}
	}
	return j.compact()
}

func (j *Journal) track(entry Entry) {
	j.lastID = max(j.lastID, entry.ID)
	if entry.Gone {
		delete(j.open, entry.ID)
	} else {
		j.open[entry.ID] = entry
	}
}

// Record writes an entry, and gives it an ID if it has none.
func (j *Journal) Record(entry *Entry) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if entry.ID == 0 {
		entry.ID = j.lastID + 1
	}
	j.track(*entry)
	line, err := json.Marshal(entry)
	if err == nil {
		_, err = j.log.Write(append(line, '\n'))
	}
	// Syncing is slow, and only objects on a real target outlive a power cut.
	if err == nil && j.Run.Disposable {
		err = j.log.Sync()
	}
	j.written += len(line)
	if err == nil && j.written > compactAt {
		err = j.compact()
	}
	if err != nil {
		return fmt.Errorf("writing the journal: %w", err)
	}
	return nil
}

// Forget records that an entry's object does not exist.
func (j *Journal) Forget(id int) error { return j.Record(&Entry{ID: id, Gone: true}) }

func (j *Journal) compact() (err error) {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	for _, entry := range j.entries() {
		if err := encoder.Encode(entry); err != nil {
			return err
		}
	}
	if j.log != nil {
		j.log.Close()
	}
	name := filepath.Join(j.dir, logFile)
	if err := atomicfile.Write(name, content.Bytes(), 0o600); err != nil {
		return err
	}
	j.written = 0
	j.log, err = os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0o600)
	return err
}

// Entries lists the objects that may still exist, oldest first.
func (j *Journal) Entries() []Entry {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.entries()
}

// Deletable lists the entries that have a state.
func (j *Journal) Deletable() []Entry {
	return slices.DeleteFunc(j.Entries(), func(entry Entry) bool { return !entry.Deletable() })
}

// ForgetUnanswered forgets the entries that have no state, and so can never be deleted.
func (j *Journal) ForgetUnanswered() error {
	for _, entry := range j.Entries() {
		if !entry.Deletable() {
			if err := j.Forget(entry.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *Journal) entries() []Entry {
	return slices.SortedFunc(maps.Values(j.open), func(a, b Entry) int { return a.ID - b.ID })
}

// Close releases the journal, and removes it if no entry is open.
func (j *Journal) Close() error {
	err := errors.Join(j.log.Close(), j.lock.Close())
	if len(j.Entries()) > 0 {
		return err
	}
	return errors.Join(err, os.RemoveAll(j.dir))
}

// ExpandStateFile replaces an entry that names a CLI's state file by entries for the
// objects of its resource type in that file. If the file is missing, nobody knows what
// the CLI made, so the entry stays, like that of a create without an answer.
func (j *Journal) ExpandStateFile(entry Entry) ([]Entry, error) {
	instances, err := statefile.Read(entry.StateFile)
	if errors.Is(err, fs.ErrNotExist) {
		entry.StateFile = ""
		return nil, j.Record(&entry)
	}
	if err != nil {
		return nil, err
	}
	var objects []Entry
	for _, instance := range instances {
		if instance.Type != entry.Resource {
			continue
		}
		state := State{SchemaVersion: instance.SchemaVersion, Attributes: instance.Attributes, Private: instance.Private}
		object := Entry{Resource: entry.Resource, Config: entry.Config, State: &state, Tainted: instance.Tainted}
		if err := j.Record(&object); err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, j.Forget(entry.ID)
}
