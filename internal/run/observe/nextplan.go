package observe

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"terraform.local/asplanned/internal/files/memfile"
	"terraform.local/asplanned/internal/files/planfile"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/run/launch"
)

// planNext makes the plan that follows an apply, in a file that has no name on disk. saved
// is the plan that was applied, or "" for a direct apply.
func planNext(session *launch.Session, apply launch.Command, saved string) *ShownPlan {
	file, err := memfile.New(session.Dir)
	if err != nil {
		return &ShownPlan{Problem: err.Error()}
	}
	defer file.Close()
	start := ownStart(apply, "plan", "-input=false", "-detailed-exitcode", "-out="+file.Path())
	if saved != "" {
		request, err := planfile.ReadRequest(saved)
		if err != nil {
			return &ShownPlan{Problem: err.Error()}
		}
		variables, err := memfile.NewWith(session.Dir, variablesFile(saved, request))
		if err != nil {
			return &ShownPlan{Problem: err.Error()}
		}
		defer variables.Close()
		start.Args = slices.Concat(start.Args, []string{"-var-file=" + variables.Path()}, savedFlags(request))
		if request.Workspace != "" {
			start.Env = append(start.Env, "TF_WORKSPACE="+request.Workspace)
		}
	}
	repeated := repeatedFlags(apply.Invocation, saved != "")
	if err := checkRereadable(repeated, apply.RootModule); err != nil {
		return &ShownPlan{Problem: err.Error()}
	}
	for _, flag := range repeated {
		start.Args = append(start.Args, flag.String())
	}
	var stdout strings.Builder
	start.Stdout = &stdout
	command, made, err := runQuietly(session, start)
	if err != nil {
		return &ShownPlan{Problem: err.Error()}
	}
	if command.ExitCode == 0 {
		// A script that pipes the CLI's output, as into tee, ends with 0 whatever the plan holds.
		if !strings.Contains("\n"+stdout.String(), "\nNo changes.") && command.CLI.IsWrapper() {
			return &ShownPlan{Problem: fmt.Sprintf("%s ended with exit code 0, but did not print \"No changes.\"\n"+
				"If it hides the CLI's exit code or output, put `asplanned run` inside it.", command.CLI.Program)}
		}
		return &ShownPlan{IsEmpty: true, Made: made}
	}
	plan := show(session, apply, file.Path())
	plan.Made = made
	return plan
}

// repeatedFlags returns those of an apply that say what to plan, and where the state is.
//
// -replace is left out, since it would replace the object again. So is -refresh=false:
// a plan that has not looked at the objects cannot tell whether they are as planned.
func repeatedFlags(apply launch.Invocation, isSaved bool) []launch.Flag {
	repeated := []string{"var", "var-file", "state", "lock", "lock-timeout", "parallelism"}
	if !isSaved { // beside a saved plan, the CLI accepts these and ignores them
		repeated = append(repeated, "target", "target-file", "exclude", "exclude-file", "destroy", "refresh-only")
	}
	var flags []launch.Flag
	for _, flag := range apply.Flags {
		if slices.Contains(repeated, flag.Name) {
			flags = append(flags, flag)
		}
	}
	if written := apply.Value("state-out"); written != "" {
		flags = append(flags, launch.Flag{Name: "state", Value: written})
	}
	if apply.Subcommand == "destroy" {
		flags = append(flags, launch.Flag{Name: "destroy", Value: "true"})
	}
	return flags
}

// checkRereadable refuses a flag that names a stream, as in -var-file=<(sops -d FILE). The apply
// has used that up, so the plan would read nothing from it, or wait for ever.
func checkRereadable(flags []launch.Flag, rootModule string) error {
	for _, flag := range flags {
		if !strings.HasSuffix(flag.Name, "-file") {
			continue
		}
		name := flag.Value
		if !filepath.IsAbs(name) {
			name = filepath.Join(rootModule, name)
		}
		info, err := os.Stat(name) // the CLI reports a file that is missing
		if name == "/dev/stdin" || err == nil && info.Mode()&os.ModeNamedPipe != 0 {
			return fmt.Errorf("%s cannot be read a second time. Give a regular file, or apply a saved plan", flag)
		}
	}
	return nil
}

// savedFlags returns those with which a saved plan was made.
func savedFlags(request planfile.Request) []string {
	var flags []string
	switch request.Mode {
	case planfile.Destroy:
		flags = append(flags, "-destroy")
	case planfile.RefreshOnly:
		flags = append(flags, "-refresh-only")
	}
	for _, address := range request.Targets {
		flags = append(flags, "-target="+address)
	}
	for _, address := range request.Excludes {
		flags = append(flags, "-exclude="+address)
	}
	return flags
}

// variablesFile writes the variables of a saved plan as a .tfvars file. As arguments, any user could read them.
// Its defaults are written too, or the environment of the apply could replace them.
func variablesFile(saved string, request planfile.Request) []byte {
	values := planfile.ReadDefaults(saved)
	maps.Copy(values, request.Variables)
	file := hclwrite.NewEmptyFile()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		file.Body().SetAttributeRaw(name, mend.TokensFor(values[name]))
	}
	return file.Bytes()
}
