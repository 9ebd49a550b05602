// Package why is `asplanned why`. It gets a plan in one of four ways, and has each change of it explained.
package why

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/text/printable"
)

// Formats lists the names of the formats.
var Formats = []string{"text", "markdown", "json"}

// Options are the arguments of `asplanned why`. With neither Plan nor Command, the current folder is planned.
type Options struct {
	// Plan names a saved plan or its JSON, or is "-" for JSON on Stdin.
	Plan string
	// Command is a plan with the user's own flags, or a tool that makes one.
	Command []string
	// SettingsFiles count beside each asplanned.hcl. Where two disagree, a later one wins.
	SettingsFiles []string
	Format        string
	FailOnNoise   bool

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// The exit codes other than 0.
const (
	ExitFailed = 1
	exitNoise  = 2
)

// Run writes the explanation, and returns the exit code. An error means that there is none.
func Run(options Options) (exitCode int, err error) {
	if !slices.Contains(Formats, options.Format) {
		return ExitFailed, fmt.Errorf("there is no format %q: the formats are %s", options.Format,
			printable.List(Formats))
	}
	// A crash would end with 2, which means noise. The reason is left out, since cty's panics can quote a value.
	defer func() {
		if recover() != nil {
			exitCode, err = ExitFailed, errors.New("a bug in asplanned stopped the explanation. Please report it")
		}
	}()
	found, err := Explain(options)
	if err != nil && !found.Failed {
		return ExitFailed, err
	}
	switch err = errors.Join(err, write(found, options)); {
	case err != nil:
		return ExitFailed, err
	case options.FailOnNoise && found.HasNoise():
		return exitNoise, nil
	default:
		return 0, nil
	}
}

// Explain gets the plan and diagnoses it. If planning fails, the report's Failed
// is set, and it holds what the providers' calls have shown until then.
func Explain(options Options) (found report.Report, err error) {
	if options.Plan != "" {
		found, err = explainFile(options)
	} else {
		found, err = explainCommand(options)
	}
	if found.HasPossibleEdits() {
		found.NotChecked = append(found.NotChecked,
			"Whether an apply ends the changes that may be edits, or whose cause is only possible. "+
				"To find out, apply under `asplanned run --verify`, or ask again after the next apply: an edit is "+
				"gone by then.")
	}
	return found, err
}

func write(found report.Report, options Options) error {
	switch options.Format {
	case "json":
		encoded, err := found.JSON()
		if err == nil {
			_, err = options.Stdout.Write(encoded)
		}
		return err
	case "markdown":
		_, err := io.WriteString(options.Stdout, found.ForPullRequest())
		return err
	default:
		return report.Show(options.Stdout, found.Explanation())
	}
}
