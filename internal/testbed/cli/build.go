package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// startEnvironment is taken before a test gives itself another home, which
// would hide Go's caches from Build.
var startEnvironment = os.Environ()

// Build compiles a program of this module into dir as it is shipped, and
// returns its path. pkg is relative to the module, such as "cmd/asplanned".
func Build(ctx context.Context, pkg, dir string) (string, error) {
	binary := filepath.Join(dir, filepath.Base(pkg))
	cmd := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", binary, "terraform.local/asplanned/"+pkg)
	cmd.Env = startEnvironment
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, strings.TrimSpace(string(output)))
	}
	return binary, nil
}

// ProviderPackage is the provider's program, for Build.
const ProviderPackage = "cmd/terraform-provider-asplanned"
