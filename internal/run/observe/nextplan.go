package observe

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"terraform.local/asplanned/internal/files/memfile"
	"terraform.local/asplanned/internal/files/planfile"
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
		variables, err := memfile.NewWith(session.Dir, variablesFile(request))
		if err != nil {
			return &ShownPlan{Problem: err.Error()}
		}
		defer variables.Close()
		start.Args = slices.Concat(start.Args, []string{"-var-file=" + variables.Path()}, savedFlags(request))
		if request.Workspace != "" {
			start.Env = append(start.Env, "TF_WORKSPACE="+request.Workspace)
		}
	}
	start.Args = append(start.Args, repeatedFlags(apply.Invocation)...)
	command, made, err := runQuietly(session, start)
	if err != nil {
		return &ShownPlan{Problem: err.Error()}
	}
	if command.ExitCode == 0 {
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
func repeatedFlags(apply launch.Invocation) []string {
	repeated := []string{
		"var", "var-file", "target", "target-file", "exclude", "exclude-file", "destroy", "refresh-only",
		"state", "lock", "lock-timeout", "parallelism",
	}
	var flags []string
	for _, flag := range apply.Flags {
		if slices.Contains(repeated, flag.Name) {
			flags = append(flags, flag.String())
		}
	}
	if written := apply.Value("state-out"); written != "" {
		flags = append(flags, "-state="+written)
	}
	if apply.Subcommand == "destroy" {
		flags = append(flags, "-destroy")
	}
	return flags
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
func variablesFile(request planfile.Request) []byte {
	file := hclwrite.NewEmptyFile()
	for _, name := range slices.Sorted(maps.Keys(request.Variables)) {
		file.Body().SetAttributeValue(name, request.Variables[name])
	}
	return file.Bytes()
}
