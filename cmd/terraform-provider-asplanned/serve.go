package main

import (
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform.local/asplanned/internal/provider"
	"terraform.local/asplanned/internal/release"
)

func startedByTerraform() bool { return os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != "" }

func newServer() tfprotov6.ProviderServer { return provider.NewServer(time.Now) }

func serve() error {
	collectLessOften()
	if err := silenceUnreadLogs(); err != nil {
		return err
	}
	return tf6server.Serve(release.Address, newServer)
}

func serveForDebugger() error {
	return tf6server.Serve(release.Address, newServer, tf6server.WithManagedDebug())
}

// silenceUnreadLogs turns logging off unless the user asked for a log. Left
// alone, the SDK writes a trace of every call, which Terraform parses and then
// throws away; that costs more than the calls do.
func silenceUnreadLogs() error {
	wanted := slices.ContainsFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "TF_LOG") && !strings.HasSuffix(entry, "=")
	})
	if wanted {
		return nil
	}
	return os.Setenv("TF_LOG_SDK", "off")
}

// collectLessOften trades a few megabytes for time: the live heap is small and
// nearly all that a call allocates is garbage when it returns.
func collectLessOften() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}
