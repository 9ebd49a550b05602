// Package awstest runs our provider under a real CLI against the AWS model.
package awstest

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/asplanned/internal/provider"
	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

// A Bed is a module in which `aws_*` resources run on our provider.
type Bed struct {
	*clitest.Module
	// Model has a bucket named "bucket" and a group named "group".
	Model *awsmodel.Model
	// Clock is the model's and the provider's. It starts on Tuesday, 1 January 2030.
	Clock *clitest.Clock

	t testing.TB
}

// New returns a bed with a model of its own.
func New(t testing.TB, options awsmodel.Options) *Bed {
	t.Helper()
	return NewAt(t, "2030-01-01T00:00:00Z", options)
}

// NewAt is New with the clock at another time.
func NewAt(t testing.TB, timestamp string, options awsmodel.Options) *Bed {
	t.Helper()
	clock := clitest.NewClock(timestamp)
	options.Now = clock.Now
	if len(options.Drops) > 0 {
		// The provider waits out S3's stale reads before it undoes a write. Let that time pass sooner.
		options.OnRequest = func(awsmodel.Request) { clock.Advance(5 * time.Second) }
	}
	b := newBed(t, clock.Now)
	b.Model, b.Clock = awsmodel.Start(options), clock
	t.Cleanup(b.Model.Close)
	b.Model.AddBucket("bucket", awsmodel.Region)
	b.Model.AddGroup("group", awsmodel.Region)
	b.Connect(b.Model.Arguments(awsmodel.Region))
	return b
}

// NewShipped returns a bed whose provider the CLI starts itself, after `init`. It has no
// provider block and no Clock.
func NewShipped(t testing.TB, model *awsmodel.Model) *Bed {
	t.Helper()
	b := &Bed{Module: clitest.NewModule(t), Model: model, t: t}
	b.MirrorOurs()
	return b
}

func newBed(t testing.TB, now func() time.Time) *Bed {
	t.Helper()
	b := &Bed{Module: clitest.NewModule(t), t: t}
	b.Serve(func() tfprotov6.ProviderServer { return provider.NewServer(now) })
	return b
}

// Connect replaces the content of the provider's `aws` block.
func (b *Bed) Connect(arguments string) {
	b.t.Helper()
	b.Write("provider.tf", Ours(arguments))
}

// Ours returns the HCL that puts `aws_*` resources on our provider.
func Ours(arguments string) string {
	return cli.Requiring("aws") + "provider \"aws\" {\n  aws {\n" + arguments + "\n  }\n}\n"
}

// Must fails the test on an error.
func (b *Bed) Must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// Converge applies a main.tf, and requires that the next plan is empty.
func (b *Bed) Converge(config string, args ...string) cli.Result {
	b.t.Helper()
	b.Write("main.tf", config)
	result := b.Apply(args...)
	b.ExpectEmptyPlan(args...)
	return result
}

// FailApply runs an apply that must end in an error with these phrases.
func (b *Bed) FailApply(phrases ...string) cli.Result {
	b.t.Helper()
	result := b.Fail("apply", "-auto-approve")
	clitest.ExpectText(b.t, result, phrases...)
	return result
}

// ExpectNoWrite requires that the model gets no write while do runs.
func (b *Bed) ExpectNoWrite(do func()) {
	b.t.Helper()
	before := len(b.Model.Writes())
	do()
	for _, write := range b.Model.Writes()[before:] {
		b.t.Errorf("unexpected %s: %s", write.Operation, write.Body)
	}
}

// LastWrite returns the model's most recent write.
func (b *Bed) LastWrite() awsmodel.Request {
	b.t.Helper()
	writes := b.Model.Writes()
	if len(writes) == 0 {
		b.t.Fatal("nothing was written")
	}
	return writes[len(writes)-1]
}

// ExpectResources requires exactly these addresses, in order, in the state.
func (b *Bed) ExpectResources(want ...string) {
	b.t.Helper()
	state, err := b.State()
	if !os.IsNotExist(err) {
		b.Must(err)
	}
	var got []string
	for address := range state {
		got = append(got, address)
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		b.t.Fatalf("the state holds %v, want %v", got, want)
	}
}

// InterruptApply presses Ctrl-C during an apply, once the model has had so many
// calls of an operation. It returns what the CLI printed.
func (b *Bed) InterruptApply(operation string, calls int) cli.Result {
	b.t.Helper()
	var output bytes.Buffer
	cmd := b.Command(b.t.Context(), "apply", "-auto-approve")
	cmd.Stdout, cmd.Stderr = &output, &output
	b.Must(cmd.Start())
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for len(b.Model.Requests(operation)) < calls {
		select {
		case <-exited:
			b.t.Fatalf("the apply ended before it could be interrupted:\n%s", &output)
		case <-time.After(10 * time.Millisecond):
		}
	}
	b.Must(cmd.Process.Signal(os.Interrupt))
	if <-exited == nil {
		b.t.Fatalf("the interrupted apply succeeded:\n%s", &output)
	}
	return cli.Result{Stdout: output.String()}
}

// OpenOfficialState makes a state that the official provider wrote the module's.
func (b *Bed) OpenOfficialState(state string) {
	b.t.Helper()
	b.Write(cli.StateFile, state)
	// The CLI wants the provider that a state names to be there, if only to ask for
	// its schema. Ours answers for it, which spares the tests 1.3 GB.
	variable, stop, err := cli.Attach(context.WithoutCancel(b.t.Context()), func() tfprotov6.ProviderServer {
		return schemaOnly{provider.NewServer(time.Now)}
	})
	b.Must(err)
	b.t.Cleanup(stop)
	settings, last := strings.TrimSuffix(strings.SplitN(variable, ":", 2)[1], "}"), len(b.Env)-1
	b.Env[last] = strings.TrimSuffix(b.Env[last], "}") +
		`,"registry.terraform.io/hashicorp/aws":` + settings + `,"registry.opentofu.org/hashicorp/aws":` + settings + "}"
}

// schemaOnly refuses to be configured. No block leads it to the model, so it
// would call AWS itself for a resource that is in the state alone.
type schemaOnly struct{ tfprotov6.ProviderServer }

func (schemaOnly) ConfigureProvider(context.Context, *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	return nil, errors.New("a resource was left with the official provider, which this test does not have")
}

// HasIdentity reports whether the CLI under test imports by identity.
func HasIdentity() bool { return clitest.CLI().String() == tools.Terraform.String() }
