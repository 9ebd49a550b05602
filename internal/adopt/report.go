package adopt

import (
	"fmt"
	"strings"
)

// A Report is what the adopt command tells the user.
type Report struct {
	Result
	Undo, Written bool
	// Selected says that --only narrowed the run.
	Selected bool
	// NeedsInstall says that init would not find our provider.
	NeedsInstall bool

	// Vendored describes each copy of the provider, and LockCommand records their checksums.
	Vendored    []string
	LockCommand string
	// An undo either removes a vendored provider or leaves it.
	Unvendored, StillVendored bool
}

func (r Report) String() string {
	var paragraphs []string
	add := func(heading string, lines ...string) {
		paragraphs = append(paragraphs, strings.Join(append([]string{heading}, lines...), "\n  "))
	}
	list := func(heading string, findings []Finding) {
		var lines []string
		for _, finding := range findings {
			lines = append(lines, finding.String())
		}
		if len(lines) > 0 {
			add(heading, lines...)
		}
	}
	verb := func(done, planned string) string {
		if r.Written {
			return done
		}
		return planned
	}

	if !r.Written && len(r.Changes) > 0 {
		var diffs strings.Builder
		for _, change := range r.Changes {
			diffs.Write(change.Diff())
		}
		add(strings.TrimSuffix(diffs.String(), "\n"))
	}
	list(verb("Moved:", "Would move:"), r.Moved)
	list("Left alone:", r.Left)
	list("Take care:", r.Warnings)
	if len(r.Vendored) > 0 {
		add(verb("Vendored:", "Would vendor:"), r.Vendored...)
	}
	if r.Unvendored {
		add(verb("Removed", "Would remove") + " the provider from terraform.d/plugins.")
	}
	switch {
	case len(r.Changes) == 0 && len(r.Vendored) == 0 && !r.Unvendored:
		add(r.nothingToChange())
	case !r.Written:
		add("Nothing was changed. Run the same command with --write to do this.")
	case len(r.Changes) > 0 || len(r.Vendored) > 0:
		add(fmt.Sprintf("Files changed: %d. Next, with terraform or tofu:", len(r.Changes)), r.nextSteps()...)
		paragraphs = append(paragraphs, r.remarks()...)
	}
	return strings.Join(paragraphs, "\n\n") + "\n"
}

func (r Report) nothingToChange() string {
	if r.Selected {
		return "Nothing to change among what --only matches. It takes a type such as 'time_*', or an address such as 'module.keys.*'."
	}
	return "Nothing to change."
}

func (r Report) nextSteps() []string {
	var steps []string
	if r.NeedsInstall {
		steps = append(steps, "terraform-provider-asplanned install")
	}
	if r.LockCommand != "" {
		steps = append(steps, r.LockCommand)
	}
	return append(steps,
		"terraform init",
		"terraform plan     # should be empty",
		"terraform apply    # records the provider of each resource in the state")
}

func (r Report) remarks() []string {
	var remarks []string
	if r.Undo {
		remarks = append(remarks, "That init and apply still need the asplanned provider, since the state names it.")
		if r.Unvendored {
			remarks = append(remarks, "If this machine has no other copy, run `terraform-provider-asplanned install` first.")
		}
		if r.StillVendored {
			remarks = append(remarks, "After it, `asplanned adopt --undo --vendor --write` removes the copy in terraform.d/plugins.")
		}
		return remarks
	}
	remarks = append(remarks, "The plan shows a change only for a rotation that is due, or for drift or a removed\nargument that the official provider hid.")
	if r.Moves("kubernetes_manifest") {
		remarks = append(remarks, `An "inconsistent result after apply" leaves a resource tainted. If the plan says
that one "is tainted, so must be replaced", keep its object with:
  terraform untaint ADDRESS`)
	}
	if len(r.Vendored) > 0 {
		remarks = append(remarks, "Commit terraform.d/plugins and .terraform.lock.hcl, and nobody else has to install anything.")
	}
	return remarks
}
