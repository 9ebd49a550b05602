// Command fuzz runs each fuzz target of some packages in turn, since `go test` takes
// only one at a time. It goes on after a failure, and ends with a list of the failures.
//
//	fuzz [-time DURATION] [-match PATTERN] PACKAGE...
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// A target is one fuzz function.
type target struct{ pkg, name string }

func main() {
	each := flag.Duration("time", 30*time.Second, "how long to run each target")
	match := flag.String("match", "", "run only the targets whose name holds this regular expression")
	flag.Parse()
	if err := run(*each, *match, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "fuzz:", err)
		os.Exit(1)
	}
}

func run(each time.Duration, match string, packages []string) error {
	list := exec.Command("go", append([]string{"test", "-vet=off", "-list", "^Fuzz.*(" + match + ")"}, packages...)...)
	output, err := list.CombinedOutput()
	if err != nil {
		return fmt.Errorf("listing the targets: %w\n%s", err, output)
	}
	targets := parseList(string(output))
	if len(targets) == 0 {
		return errors.New("no fuzz target matches")
	}
	var failures []error
	for i, t := range targets {
		fmt.Printf("%d/%d %s %s for %s\n", i+1, len(targets), t.pkg, t.name, each)
		// By default, minimizing one new input may take a minute, and so all of a short run.
		fuzz := exec.Command("go", "test", "-vet=off", "-run", "^$", "-fuzz", "^"+t.name+"$",
			"-fuzztime", each.String(), "-fuzzminimizetime", (each / 10).String(), t.pkg)
		fuzz.Stdout, fuzz.Stderr = os.Stdout, os.Stderr
		if err := fuzz.Run(); err != nil {
			failures = append(failures, fmt.Errorf("%s %s failed: %w", t.pkg, t.name, err))
		}
	}
	return errors.Join(failures...)
}

var listedPackage = regexp.MustCompile(`(?m)((?:^Fuzz\S*\n)+)ok\s+(\S+)`)

// parseList reads the output of `go test -list`, in which a package's line follows
// the names of its functions.
func parseList(output string) []target {
	var targets []target
	for _, match := range listedPackage.FindAllStringSubmatch(output, -1) {
		for name := range strings.FieldsSeq(match[1]) {
			targets = append(targets, target{pkg: match[2], name: name})
		}
	}
	return targets
}
