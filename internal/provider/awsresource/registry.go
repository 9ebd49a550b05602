package awsresource

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform.local/asplanned/internal/provider/awsconn"
	"terraform.local/asplanned/internal/provider/private"
)

// A Registry records which resource instances of one type touch which remote
// object during one plan or one apply.
//
// Neither API can mark an owner or make a write conditional, so the server cannot
// tell that two resources share an object. The provider's process can: a plan
// shows it every instance, and an apply every create and delete. It sees only its
// own provider configuration, since each alias is another process.
//
// The zero value is ready to use.
type Registry struct {
	turns awsconn.Turnstile

	mu      sync.Mutex
	records map[string]*record
}

// An Object is a bucket's rules or a scheduled action.
type Object struct {
	// Key tells it from the others of its type. It is "" while that is unknown.
	Key string
	// Title names it in a message.
	Title string
}

// A record is what has happened to one Object in this process.
type record struct {
	// planned holds the actions that are planned and not yet applied, by instance ID.
	planned map[string]plannedAction
	// createdBy is the ID of the instance whose create may have written the object.
	createdBy string
	// createFailed is set if a create ended without writing.
	createFailed bool
}

// Reset forgets everything. Terraform configures a provider once for each plan
// and each apply, also if the process outlives them, as under a debugger.
func (r *Registry) Reset() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.records = nil
}

// update calls change with an object's record, under the lock, and returns a copy
// of the result.
func (r *Registry) update(object Object, change func(*record)) record {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.records == nil {
		r.records = map[string]*record{}
	}
	if r.records[object.Key] == nil {
		r.records[object.Key] = &record{planned: map[string]plannedAction{}}
	}
	change(r.records[object.Key])
	return *r.records[object.Key]
}

// instanceKey holds a random ID for each resource instance. The protocol does not
// give a provider the address, and one instance can be planned more than once.
const instanceKey private.Key[string] = "asplanned_instance_v1"

// EnsureInstanceID returns the ID in a private state, and adds one if it has none.
func EnsureInstanceID(ctx context.Context, state private.State, diags *diag.Diagnostics) string {
	id := instanceKey.Load(ctx, state)
	if id == "" {
		id = rand.Text()
		diags.Append(instanceKey.Store(ctx, state, id)...)
	}
	return id
}

// Imported gives an imported instance the ID of the one that this process created,
// if there is one. Only a test tool imports after an apply in the same process,
// and it does so to get a second view of that instance.
func (r *Registry) Imported(ctx context.Context, object Object, state private.State) diag.Diagnostics {
	if id := r.update(object, func(*record) {}).createdBy; id != "" {
		return instanceKey.Store(ctx, state, id)
	}
	return nil
}
