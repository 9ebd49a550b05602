package awsresource

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/provider/private"
)

// A Registry records which resource instances of one type touch which remote
// object during one plan or one apply.
//
// Neither API can mark an owner or make a write conditional, so the server cannot
// tell that two resources share an object. The provider can: a plan shows it every
// instance, and an apply every create and delete. Each alias is another process, so a
// record is kept twice: in memory, and with the Peers.
type Registry struct {
	peers *Peers
	turns awsconn.Turnstile

	mu      sync.Mutex
	records map[string]*record
	// lastPlanned holds the object of each instance's last plan, by instance ID.
	lastPlanned sync.Map
}

// NewRegistry returns an empty registry.
func NewRegistry(peers *Peers) *Registry {
	return &Registry{peers: peers, records: map[string]*record{}}
}

// An Object is a bucket's rules or a scheduled action.
type Object struct {
	// Key tells it from the others of its type. It is "" while that is unknown.
	Key string
	// Title names it in a message.
	Title   string
	Service awsconn.Service
	// Region is "" for the provider's.
	Region string
}

// A record is what has happened to one Object.
type record struct {
	// Planned holds the plans that are not yet applied, by instance ID.
	Planned map[string]plan
	// CreatedBy is the ID of the instance whose create may have written the object.
	CreatedBy string
	// CreateFailed is set if a create ended without writing.
	CreateFailed bool
	// Warned is set once a plan has warned of a rename. Only the Peers keep it.
	Warned bool
	// Preview is what the first plan of a create found on the server. Only the Peers keep it.
	Preview string

	// wasRead is set if this process has refreshed an instance of the object.
	wasRead bool
	// madePreview is set if the Peers' Preview comes from this process.
	madePreview bool
}

func newRecord() *record { return &record{Planned: map[string]plan{}} }

func clearPlans(known *record) { clear(known.Planned) }

// Reset forgets what this process has seen. Terraform configures a provider once for each
// plan and each apply, also if the process outlives them, as under a debugger.
func (r *Registry) Reset() {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.records)
	r.lastPlanned.Clear()
}

// Validating is to be called whenever a resource's configuration is validated.
func (r *Registry) Validating() { r.peers.validating() }

// updateOwn calls change with this process's record of an object, under the lock, and
// returns a copy of the result.
func (r *Registry) updateOwn(object Object, change func(*record)) record {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.records[object.Key] == nil {
		r.records[object.Key] = newRecord()
	}
	change(r.records[object.Key])
	return *r.records[object.Key]
}

// An entry is both records of one object.
type entry struct {
	registry *Registry
	object   Object
	shared   sharedRecord
}

func (r *Registry) entryOf(ctx context.Context, object Object) entry {
	return entry{r, object, r.peers.recordOf(ctx, object)}
}

// update changes both records, and returns what they then say about creates.
func (e entry) update(change func(*record)) (createdBy string, createFailed bool) {
	own, shared := e.registry.updateOwn(e.object, change), e.shared.update(change)
	return cmp.Or(own.CreatedBy, shared.CreatedBy), own.CreateFailed || shared.CreateFailed
}

// enter waits until nothing else creates or deletes the object, and keeps it so until leave.
func (e entry) enter(ctx context.Context) (leave func(), err error) {
	leaveOwn, err := e.registry.turns.Enter(ctx, e.object.Key)
	if err != nil {
		return nil, err
	}
	leaveShared, err := e.shared.enter(ctx)
	if err != nil {
		leaveOwn()
		return nil, err
	}
	return func() {
		leaveShared()
		leaveOwn()
	}, nil
}

// instanceKey holds a random ID for each resource instance. The protocol does not
// give a provider the address, and one instance can be planned more than once.
const instanceKey private.Key[string] = "asplanned_instance_v1"

// ensureInstanceID returns the ID in a private state, and adds one if it has none.
func ensureInstanceID(ctx context.Context, state private.State, diags *diag.Diagnostics) string {
	id := instanceKey.Load(ctx, state)
	if id == "" {
		id = rand.Text()
		diags.Append(instanceKey.Store(ctx, state, id)...)
	}
	return id
}

// Refreshed is to be called by a Read that keeps its instance.
func (r *Registry) Refreshed(ctx context.Context, object Object, resp *resource.ReadResponse) {
	ensureInstanceID(ctx, resp.Private, &resp.Diagnostics)
	r.updateOwn(object, func(known *record) { known.wasRead = true })
}

// Imported gives an imported instance the ID of the one that this process created,
// if there is one. Only a test tool imports after an apply in the same process,
// and it does so to get a second view of that instance.
func (r *Registry) Imported(ctx context.Context, object Object, state private.State) diag.Diagnostics {
	if id := r.updateOwn(object, func(*record) {}).CreatedBy; id != "" {
		return instanceKey.Store(ctx, state, id)
	}
	return nil
}
