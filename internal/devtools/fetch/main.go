// Command fetch puts the tools that a make target needs into the cache. Given
// a program's name as well, it prints that program's path.
//
//	fetch TARGET [PROGRAM]
package main

import (
	"errors"
	"fmt"
	"os"

	"terraform.local/asplanned/internal/testbed/tools"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 || len(args) > 2 {
		return errors.New("usage: fetch TARGET [PROGRAM]")
	}
	needed := tools.NeededBy(args[0])
	if len(needed) == 0 {
		return fmt.Errorf("no tool is pinned for the target %q", args[0])
	}
	for _, tool := range needed {
		if tool.Cached() {
			continue
		}
		fmt.Fprintf(os.Stderr, "fetching %s\n", tool)
		if _, err := tool.Path(); err != nil {
			return err
		}
	}
	if len(args) == 1 {
		return nil
	}
	for _, tool := range needed {
		if tool.Program == args[1] {
			path, err := tool.Path()
			fmt.Println(path)
			return err
		}
	}
	return fmt.Errorf("%q is not pinned for the target %q", args[1], args[0])
}
