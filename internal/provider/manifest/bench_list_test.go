//go:build unix

package manifest_test

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/asplanned/internal/testbed/cluster"
)

// BenchmarkManifestKeyedList changes one of 400 environment variables, and one of
// 4,000. It counts the provider's CPU time in the refresh, the plan and the apply.
func BenchmarkManifestKeyedList(b *testing.B) {
	namespace := newNamespace(b)
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // as in the shipped program
	d := newDriver(b, shared.URL, nil)
	timed := &timedServer{ProviderServer: d.server, b: b}
	d.server = timed
	states, costs := map[int]snapshot{}, map[int][]time.Duration{}
	for turn := range turns + 1 {
		for _, count := range []int{400, 4000} {
			env := make([]any, count)
			for i := range env {
				env[i] = cluster.Object{"name": fmt.Sprint("E", i), "value": "v"}
			}
			env[0] = cluster.Object{"name": "E0", "value": strings.Repeat("w", turn+1)}
			labels := cluster.Object{"a": "b"}
			pod := cluster.Object{"metadata": cluster.Object{"labels": labels}, "spec": cluster.Object{
				"containers": []any{cluster.Object{"name": "c", "image": "i", "env": env}},
			}}
			config := d.config(cluster.Object{
				"apiVersion": "apps/v1", "kind": "Deployment", "metadata": cluster.Object{"name": fmt.Sprint("x", count), "namespace": namespace},
				"spec": cluster.Object{"selector": cluster.Object{"matchLabels": labels}, "template": pod},
			}, nil)
			timed.cpu = 0
			state, said := d.apply(d.plan(states[count], config))
			if len(said) > 0 {
				b.Fatal(said)
			}
			states[count], costs[count] = state, append(costs[count], timed.cpu)
		}
	}
	// The first turn is the create.
	b.Logf("400 items: %v, 4,000 items: %v", costs[400][1:], costs[4000][1:])
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianRatio(costs[4000][1:], costs[400][1:]), "4000/400")
}

// A timedServer adds up the process's CPU time in the calls of an update.
type timedServer struct {
	tfprotov6.ProviderServer
	b   *testing.B
	cpu time.Duration
}

func (s *timedServer) start() (stop func()) {
	used := func() time.Duration {
		var usage syscall.Rusage
		must(s.b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	runtime.GC() // the driver's garbage is not the provider's
	before := used()
	return func() { s.cpu += used() - before }
}

func (s *timedServer) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	defer s.start()()
	return s.ProviderServer.ReadResource(ctx, req)
}

func (s *timedServer) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	defer s.start()()
	return s.ProviderServer.PlanResourceChange(ctx, req)
}

func (s *timedServer) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	defer s.start()()
	return s.ProviderServer.ApplyResourceChange(ctx, req)
}
