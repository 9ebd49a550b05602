package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"terraform.local/asplanned/internal/install"
)

func runInstall(args []string) error {
	flags := flag.NewFlagSet("install", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	var mirror string
	flags.Func("dir", "", func(value string) error {
		mirror = value
		if value == "" {
			return errors.New("name a folder")
		}
		return nil
	})
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(help)
		return nil
	case err != nil:
		return usageError{err}
	case flags.NArg() > 0:
		return usageError{fmt.Errorf("install takes no argument, but got %q: to choose the folder, write --dir %[1]s", flags.Arg(0))}
	}
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("cannot find this program's own file: %w", err)
	}
	return install.Run(os.Stdout, self, mirror)
}
