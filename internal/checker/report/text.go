package report

import (
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"terraform.local/asplanned/internal/contract"
	"terraform.local/asplanned/internal/text/printable"
)

var (
	bold   = lipgloss.NewStyle().Bold(true)
	red    = bold.Foreground(lipgloss.Red)
	yellow = bold.Foreground(lipgloss.Yellow)
	green  = bold.Foreground(lipgloss.Green)
)

// show writes styled text, and drops the styles unless w is a terminal.
func show(w io.Writer, text string) error {
	_, err := colorprofile.NewWriter(w, os.Environ()).WriteString(text)
	return err
}

// Text writes the report for a person, errors first, on a screen or two. Every type
// with leftovers is named.
func Text(w io.Writer, r *Report) error {
	const rows, noteLines, remarkLines, leftoverLines = 15, 10, 9, 4
	resources := r.Resources
	if len(resources) > rows {
		// What is cut should be what has passed.
		order := []Status{Failed, Incomplete, NotChecked, PlannedOnly, Passed}
		byStatus := func(a, b Resource) int { return slices.Index(order, a.Status) - slices.Index(order, b.Status) }
		resources = slices.SortedStableFunc(slices.Values(resources), byStatus)
	}
	table, notes := tableAndNotes(resources)
	return show(w, groupsText(r.groups())+firstLines(remarksText(r), remarkLines)+firstLines(table, rows)+firstLines(notes, noteLines)+
		leftoversText(r.Leftovers, r.Sweep, leftoverLines)+closingText(r))
}

// FullText is Text with every finding by itself, and nothing left out.
func FullText(w io.Writer, r *Report) error {
	var text strings.Builder
	for _, found := range r.Findings {
		text.WriteString(found.Styled() + "\n")
	}
	for _, found := range r.Minor {
		text.WriteString("not counted: " + found.Styled() + "\n")
	}
	return show(w, text.String()+remarksText(r)+resourcesText(r.Resources)+r.allLeftoversText()+closingText(r))
}

// toleratedText counts in one line what is not listed, or returns nothing.
func (r *Report) toleratedText() string {
	attributes, types := 0, 0
	for _, resource := range r.Resources {
		attributes, types = attributes+len(resource.Tolerated), types+min(1, len(resource.Tolerated))
	}
	if types == 0 {
		return ""
	}
	return fmt.Sprintf("Terraform tolerates the legacy SDK's violations at %s of %s. --tolerated lists them.",
		printable.Plural(attributes, "attribute"), printable.Plural(types, "type"))
}

func remarksText(r *Report) string {
	var text strings.Builder
	for _, a := range r.unusedAcceptances() {
		fmt.Fprintf(&text, "%s  %s\n  %s\n\n", yellow.Render("acceptance not needed"), printable.Line(a.Where), a.advice())
	}
	for _, skipped := range r.SkippedExamples {
		fmt.Fprintf(&text, "%s  %s\n  %s\n\n", yellow.Render("example not used"), printable.Line(skipped.Where), printable.Line(skipped.Reason))
	}
	return text.String()
}

// footnotes says, a line each, what the findings leave out.
func (r *Report) footnotes() []string {
	lines := []string{r.toleratedText(), r.unverifiedText()}
	if len(r.Minor) > 0 {
		var titles []string
		for _, f := range r.Minor {
			titles = append(titles, f.Title())
		}
		lines = append(lines, "Not counted, as hardly worth a fix: "+printable.List(union(titles, nil))+
			". --format text-full shows them.")
	}
	if r.DeadlineReached {
		lines = append(lines, "The deadline ended the run, so findings may be unshrunk or unconfirmed.")
	}
	if r.Unconfirmed > 0 {
		lines = append(lines, fmt.Sprintf("There was no time to confirm %s on a real CLI. Raise --confirm-limit.", printable.Plural(r.Unconfirmed, "finding")))
	}
	if r.Unrepeated > 0 {
		lines = append(lines,
			fmt.Sprintf("Not listed: %s that replays did not bear out.", printable.Plural(r.Unrepeated, "failure")))
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func closingText(r *Report) string {
	var text strings.Builder
	fmt.Fprintf(&text, "\n%s\n", verdict(r))
	for _, footnote := range r.footnotes() {
		text.WriteString(footnote + "\n")
	}
	if !r.Applied {
		text.WriteString("Only validation and the plans of a create were checked. Add --apply for the rest.\n")
	}
	return text.String()
}

// FindingsText writes findings and leftovers alone.
func FindingsText(w io.Writer, r *Report) error {
	var texts []string
	for _, found := range r.Findings {
		texts = append(texts, found.Styled())
	}
	return show(w, strings.Join(texts, "\n")+r.allLeftoversText())
}

func resourcesText(resources []Resource) string {
	table, notes := tableAndNotes(resources)
	return table + notes
}

func tableAndNotes(resources []Resource) (string, string) {
	var text, notes strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "resource\tscenarios\tlifecycles\trejected\tresult")
	styles := map[Status]lipgloss.Style{Passed: green, Failed: red, PlannedOnly: bold, NotChecked: yellow,
		Incomplete: yellow}
	var unreached []string
	for _, r := range resources {
		name := printable.Line(r.Resource)
		if r.unreached() {
			unreached = append(unreached, name)
			continue
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%.0f%%\t%s\n", name, r.Scenarios, r.Lifecycles, 100*r.RejectedShare, styles[r.Status].Render(string(r.Status)))
		for _, note := range r.notes() {
			fmt.Fprintf(&notes, "%s: %s\n", name, note)
		}
	}
	table.Flush()
	if len(unreached) > 0 {
		fmt.Fprintf(&notes, "%s, since %s: %s\n", NotChecked, NotReached, printable.List(unreached))
	}
	if notes.Len() == 0 {
		return text.String(), ""
	}
	return text.String(), "\n" + notes.String()
}

// notes says what was left out, and why.
func (r Resource) notes() (notes []string) {
	if r.Shortfall != "" {
		notes = append(notes, "too little was tried: "+printable.Line(r.Shortfall))
	}
	if r.Reason != "" {
		notes = append(notes, printable.Line(r.Reason))
	}
	if len(r.NeverExercised) > 0 && r.Status != NotChecked {
		notes = append(notes, "never exercised "+printable.Line(printable.List(r.NeverExercised)))
	}
	for _, rule := range slices.Sorted(maps.Keys(r.RulesNotChecked)) {
		notes = append(notes, printable.Line(fmt.Sprintf("%s not checked: %s", rule, r.RulesNotChecked[rule])))
	}
	return notes
}

// NotReached is the reason for a resource on which nothing was tried.
const NotReached = "the run ended before its turn"

func (r Resource) unreached() bool { return r.Status == NotChecked && r.Scenarios == 0 }

func (r *Report) allLeftoversText() string {
	return leftoversText(slices.Concat(r.UnverifiedCreates, r.Leftovers), r.Sweep, allLines)
}

// allLines is more than any text has.
const allLines = math.MaxInt32 - 1

// leftoversText shows about configLines configurations for each type.
func leftoversText(leftovers []Leftover, sweep string, configLines int) string {
	var text strings.Builder
	for _, leftover := range leftovers {
		fmt.Fprintf(&text, "\n%s  %d of %s: %s\n",
			yellow.Render("may be left behind"), leftover.Count, printable.Line(leftover.Resource), printable.Line(leftover.Reason))
		var configs strings.Builder
		for _, config := range leftover.Configs {
			fmt.Fprintf(&configs, "    %s\n", printable.Line(config))
		}
		text.WriteString(firstLines(configs.String(), configLines))
	}
	if sweep != "" {
		fmt.Fprintf(&text, "Try again with: %s\n", printable.Line(sweep))
	}
	return text.String()
}

func verdict(r *Report) string {
	errors, warnings := r.Count(contract.Error), r.Count(contract.Warning)
	style, counts := green, printable.Plural(errors, "error")+", "+printable.Plural(warnings, "warning")
	if accepted := len(r.Findings) - errors - warnings; accepted > 0 {
		counts += fmt.Sprintf(", %d accepted", accepted)
	}
	if short := r.shortfalls(); short > 0 {
		counts += ", " + printable.Plural(short, "type") + " below a minimum"
	}
	switch {
	case r.Fails():
		style = red
	case !r.CheckedAnything():
		style, counts = yellow, "Nothing was checked"
	case warnings > 0 || r.Incomplete() != nil:
		style = yellow
	}
	if r.Interrupted {
		counts = "Interrupted. " + counts
	} else if r.Failure != "" || len(r.MissingShards) > 0 ||
		r.CheckedAnything() && r.Incomplete() != nil && !r.Fails() {
		counts = "Incomplete. " + counts
	}
	runs := r.AllRuns()[0].Flags()
	if len(r.Runs) > 1 {
		runs = printable.Plural(len(r.Runs), "run")
	}
	return fmt.Sprintf("%s in %s (%s, %s).", style.Render(counts), printable.Line(r.Provider), printable.Plural(r.Lifecycles, "lifecycle"), runs)
}

func (r *Report) unusedAcceptances() []Acceptance {
	return slices.DeleteFunc(slices.Clone(r.Acceptances), func(a Acceptance) bool { return a.Occurred })
}

func (a Acceptance) advice() string {
	place := strings.TrimSuffix(a.Resource+"."+a.Path, ".")
	return printable.Line(fmt.Sprintf("No %s finding in %s matched it. If the fault is fixed, remove the block.", a.Rule, place))
}

func unstyled(styled string) string { return strings.TrimSpace(ansi.Strip(styled)) }

// LeftoversText lists what may be left behind, without styles.
func LeftoversText(r *Report) string { return unstyled(leftoversText(r.Leftovers, r.Sweep, allLines)) }

// Summary returns all of the text format that is not about one resource type,
// without styles.
func (r *Report) Summary() string {
	return unstyled(remarksText(r) + leftoversText(r.Leftovers, r.Sweep, allLines) + closingText(r))
}

// Summary says in a few lines what was and was not exercised.
func (r Resource) Summary() string {
	return strings.Join(append([]string{fmt.Sprintf("%s: %s, %s, %.0f%% rejected",
		r.Status, printable.Plural(r.Scenarios, "scenario"), printable.Plural(r.Lifecycles, "lifecycle"), 100*r.RejectedShare)}, r.notes()...), "\n")
}
