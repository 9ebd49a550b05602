// Command terraform-provider-asplanned serves the provider to Terraform and
// OpenTofu. Run by hand, it installs itself.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/wire/plugin"
)

const help = `terraform-provider-asplanned is a provider for Terraform and OpenTofu,
which start it themselves. Install it once, then run "terraform init".

Usage:
  terraform-provider-asplanned install [--dir MIRROR]
        Copy this program to where "init" finds it, or into the folder MIRROR.
  terraform-provider-asplanned version
        Print the version.
  terraform-provider-asplanned -debug
        Serve for a debugger, and print how Terraform can attach.
`

// A usageError is a command line that makes no sense.
type usageError struct{ error }

func main() {
	err := run(os.Args[1:])
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "Error:", err)
	if errors.As(err, new(usageError)) {
		fmt.Fprint(os.Stderr, "\n", help)
		os.Exit(2)
	}
	os.Exit(1)
}

func run(args []string) error {
	if len(args) == 0 {
		if plugin.StartedAsPlugin() {
			return serve()
		}
		args = []string{"help"}
	}
	switch command := args[0]; command {
	case "install":
		return runInstall(args[1:])
	case "version", "-version", "--version":
		fmt.Printf("terraform-provider-asplanned %s %s_%s\n", release.Version, runtime.GOOS, runtime.GOARCH)
	case "help", "-h", "-help", "--help":
		fmt.Print(help)
	case "-debug", "--debug", "-debug=true", "--debug=true":
		return serveForDebugger()
	default:
		return usageError{fmt.Errorf("there is no command %q", command)}
	}
	return nil
}
