package target

import (
	"cmp"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A provider without credentials has nothing to wait for. One with them may wait for a cloud.
const (
	DefaultCallTimeout           = 15 * time.Second
	DefaultDisposableCallTimeout = 10 * time.Minute
)

// Options names a provider, and says what may be done with it.
type Options struct {
	// Provider is a binary, a Go package folder or a name.
	Provider string
	// Examples is a folder of configurations, or empty.
	Examples string
	// Apply allows creates, updates and deletes.
	Apply bool
	// Disposable gives the provider the environment and the examples' provider
	// block. With it, the user confirms that whatever those reach may be damaged.
	Disposable  bool
	CallTimeout time.Duration
	// AllowReset lets the settings' reset command run, given Apply and Disposable.
	AllowReset bool
	// From is an older version of the provider, in any form of Provider, whose
	// states the upgrade rule opens. It may be empty.
	From string
	// TimeTravel allows steps in which the provider's clock jumps.
	TimeTravel bool
	// Env holds NAME=VALUE entries that the provider gets in any case. Those named
	// TF_VAR_ also set variables.
	Env []string
}

// LookupEnv is os.LookupEnv with the entries of Env on top.
func (o Options) LookupEnv(name string) (string, bool) {
	for _, entry := range slices.Backward(o.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value, true
		}
	}
	return os.LookupEnv(name)
}

// A Policy is everything that depends on Disposable.
type Policy struct {
	// RealTarget is set if all provider processes reach one backend, where objects of
	// one name collide and may cost money. Otherwise each process has only its own folder,
	// and gets neither the user's environment nor the examples' provider block.
	RealTarget bool
	// CallTimeout is the time after which a call counts as a hang.
	CallTimeout time.Duration
	// Workers is the default number of provider processes.
	Workers int
	// MaxFailedDeletes is how many deletes of one type may fail before no more objects of it are made.
	MaxFailedDeletes int
	// ListedLeftovers is how many configurations a report shows for the leftovers of one type.
	ListedLeftovers int
}

// Policy resolves Disposable and CallTimeout.
func (o Options) Policy() Policy {
	if o.Disposable {
		return Policy{
			RealTarget: true, CallTimeout: cmp.Or(o.CallTimeout, DefaultDisposableCallTimeout),
			// All workers but one stay idle unless calls are slow, and then they mostly wait.
			Workers: 8, MaxFailedDeletes: 3, ListedLeftovers: 100,
		}
	}
	return Policy{
		CallTimeout: cmp.Or(o.CallTimeout, DefaultCallTimeout),
		Workers:     min(runtime.GOMAXPROCS(0), 8), MaxFailedDeletes: 50, ListedLeftovers: 3,
	}
}
