package adopt

import (
	"fmt"
	"strings"

	"terraform.local/asplanned/internal/text/printable"
)

// A Report is what the adopt command tells the user.
type Report struct {
	Result
	Undo, Written, Check bool
	// Dir and Only are the command's folder and patterns.
	Dir  string
	Only []string
	// NeedsInstall says that init would not find our provider.
	NeedsInstall bool

	// Vendored describes each copy of the provider, and LockCommand records their checksums.
	Vendored    []string
	LockCommand string
	// GitCommands commit them.
	GitCommands []string
	// An undo either removes a vendored provider or leaves it.
	Unvendored, StillVendored bool
}

const secretsNotice = `A Secret's object will have no data or stringData. A reference to them fails at plan, but
try() or lookup() would give its default instead. Refer to manifest.data, or to the
kubernetes_secret_v1 data source.`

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
	list(verb("This breaks:", "This would break:"), r.Breaks)
	list("Adopted earlier, and may now reach another cluster or account than the official provider:", r.Diverged)
	if !r.Undo && r.Moves("kubernetes_manifest") {
		add(secretsNotice)
	}
	if len(r.Untaint) > 0 {
		add("Tainted in the state, so the next apply would replace them. To keep their objects:", r.Untaint...)
	}
	if len(r.Vendored) > 0 {
		add(verb("Vendored:", "Would vendor:"), r.Vendored...)
	}
	if r.Unvendored {
		add(verb("Removed", "Would remove") + " the provider from terraform.d/plugins.")
	}
	switch {
	case r.Check:
		add(r.verdict())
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

func (r Report) verdict() string {
	switch {
	case len(r.Diverged) > 0:
		return "The check failed: correct what was adopted earlier, as listed above, before you apply."
	case len(r.Changes) > 0:
		return fmt.Sprintf("The check failed: run `%s` before you apply.", r.command("--write"))
	}
	return "The check passed: there is nothing to change, and every copied provider block matches its original."
}

// command returns adopt with the same folder and selection, and another flag.
func (r Report) command(flag string) string {
	words := []string{"asplanned adopt", flag}
	for _, pattern := range r.Only {
		words = append(words, "--only", printable.ShellWord(pattern))
	}
	if r.Dir != "" && r.Dir != "." {
		words = append(words, printable.ShellWord(r.Dir))
	}
	return strings.Join(words, " ")
}

func (r Report) nothingToChange() string {
	if len(r.Diverged) > 0 {
		return "Nothing to change automatically: correct what was adopted earlier, as listed above, before you apply."
	}
	if len(r.Only) > 0 {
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
	expected := "should be empty"
	if len(r.Breaks)+len(r.Untaint)+len(r.Diverged) > 0 {
		expected += ", once you have dealt with what is listed above"
	}
	steps = append(steps,
		"terraform init",
		"terraform plan     # "+expected,
		"terraform apply    # records the provider of each resource in the state")
	if !r.Undo {
		steps = append(steps, r.command("--check")+"    # from now on, in CI: fails if a new resource is not adopted")
	}
	return steps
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
	if r.Moves("kubernetes_manifest") && !r.StateRead {
		remarks = append(remarks, `An "inconsistent result after apply" leaves a resource tainted. If the plan says
that one "is tainted, so must be replaced", keep its object with:
  terraform untaint ADDRESS`)
	}
	if len(r.Vendored) > 0 {
		remarks = append(remarks, "Commit the provider and the lock file, and nobody else has to install anything:\n  "+strings.Join(r.GitCommands, "\n  "))
	}
	return remarks
}
