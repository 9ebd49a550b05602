package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ProviderPackage is the provider's program, for Build.
const ProviderPackage = "cmd/terraform-provider-asplanned"

// startEnvironment is taken before a test gives itself another home, which
// would hide Go's caches.
var startEnvironment = os.Environ()

// BuildEnvironment is the environment in which Go compiles as it does for a
// release, and so finds what it has compiled before.
func BuildEnvironment() []string {
	return slices.Concat(startEnvironment, []string{"CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false -gcflags=all=-dwarf=false"})
}

// Go runs the go command and returns what it printed.
func Go(ctx context.Context, args ...string) (string, error) {
	return goIn(ctx, BuildEnvironment(), args...)
}

func goIn(ctx context.Context, environment []string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env, cmd.Stderr = environment, &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, strings.TrimSpace(stderr.String()))
	}
	return string(output), nil
}

// Build compiles a program of this module into dir as it is shipped, and
// returns its path. pkg is relative to the module, such as "cmd/asplanned".
func Build(ctx context.Context, pkg, dir string) (string, error) {
	return build(ctx, BuildEnvironment(), pkg, dir)
}

// BuildWithRaceDetector is Build for a program that is to report its data races.
func BuildWithRaceDetector(ctx context.Context, pkg, dir string) (string, error) {
	return build(ctx, append(BuildEnvironment(), "CGO_ENABLED=1"), pkg, dir, "-race")
}

func build(ctx context.Context, environment []string, pkg, dir string, flags ...string) (string, error) {
	binary := filepath.Join(dir, filepath.Base(pkg))
	args := slices.Concat([]string{"build", "-ldflags=-s -w", "-o", binary}, flags, []string{"terraform.local/asplanned/" + pkg})
	_, err := goIn(ctx, environment, args...)
	return binary, err
}
