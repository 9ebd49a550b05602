package awsmodel

// The operations that the model serves.
const (
	GetLifecycle              = "GetBucketLifecycleConfiguration"
	PutLifecycle              = "PutBucketLifecycleConfiguration"
	DeleteLifecycle           = "DeleteBucketLifecycle"
	DescribeActions           = "DescribeScheduledActions"
	PutAction                 = "PutScheduledUpdateGroupAction"
	DeleteAction              = "DeleteScheduledAction"
	GetCallerIdentity         = "GetCallerIdentity"
	AssumeRole                = "AssumeRole"
	AssumeRoleWithWebIdentity = "AssumeRoleWithWebIdentity"
)

// A Fault makes calls of one operation fail.
type Fault struct {
	Operation string
	// Times is how many calls fail. With 0, all do until ClearFaults.
	Times int
	// After is how many calls pass first.
	After int

	Status int
	Code   string
	// Hang withholds the answer until the client gives up.
	Hang bool
	// Empty answers a call of Auto Scaling with a success that lists nothing.
	Empty bool
	// TakesEffect carries the call out, and only then fails it.
	TakesEffect bool

	calls int
}

// Inject adds a fault. Of several that apply, the earliest fires.
func (m *Model) Inject(fault Fault) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.faults = append(m.faults, &fault)
}

// ClearFaults removes every fault.
func (m *Model) ClearFaults() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.faults = nil
}

func (m *Model) faultFor(request Request) *Fault {
	for _, fault := range m.faults {
		if fault.Operation != request.Operation {
			continue
		}
		fault.calls++
		if fault.calls > fault.After && (fault.Times == 0 || fault.calls <= fault.After+fault.Times) {
			return fault
		}
	}
	return nil
}
