package report

import (
	"fmt"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/text/printable"
	"terraform.local/asplanned/internal/timeline"
)

// MaxComment is the most characters that GitHub takes in a comment. Counting bytes stays below it.
const MaxComment = 65_536

// ForPullRequest returns Markdown with the real changes first, and the noise folded. All
// text from a user or a provider stands in indented code blocks, where nothing is markup.
func (r Report) ForPullRequest() string {
	entries := r.entries()
	review := slices.DeleteFunc(slices.Clone(entries), entry.isFoldable)
	noise := slices.DeleteFunc(entries, func(e entry) bool { return !e.isFoldable() })
	isReal, isNoise := map[*timeline.Object]bool{}, map[*timeline.Object]bool{}
	for _, e := range review {
		for _, o := range e.Changed() {
			isReal[o] = true
		}
	}
	for _, e := range noise {
		for _, o := range e.Changed() {
			if !isReal[o] {
				isNoise[o] = true
			}
		}
	}

	const room, roomForNotes, roomKeptForNoise = MaxComment - 2000, 4000, 8000
	page := "### asplanned: " + r.summary() + "\n"
	notes := ""
	if len(r.NotChecked) > 0 {
		text := strings.Join(r.NotChecked, "\n")
		notes = "\n**Not checked**\n\n" + codeBlock(strings.ToValidUTF8(text[:min(len(text), roomForNotes)], "")) + "\n"
	}
	if len(review) > 0 {
		page += fmt.Sprintf("\n#### To review: %s\n", printable.Plural(len(isReal), "change"))
		page += markdownEntries(review, room-len(notes)-min(len(noise), 1)*roomKeptForNoise)
	}
	if len(noise) > 0 {
		page += fmt.Sprintf("\n<details><summary>Noise: %s, from %s</summary>\n", printable.Plural(len(isNoise), "change"),
			printable.Plural(len(noise), "cause"))
		page += markdownEntries(noise, room-len(notes)-len(page)) + "\n</details>\n"
	}
	return page + notes
}

// isFoldable reports whether a reviewer can pass over it. Noise that replaces or
// removes something, or makes a value unknown that may really change, is not.
func (e entry) isFoldable() bool {
	harmless := []diagnose.Kind{diagnose.KindRespelt, diagnose.KindChangingInput, diagnose.KindUnstablePlan}
	return e.IsNoise() && e.Replacements() == 0 && slices.Contains(harmless, e.Cause.Kind)
}

func markdownEntries(entries []entry, room int) string {
	var page strings.Builder
	for i, e := range entries {
		text := fmt.Sprintf("\n**%s**\n\n%s\n", strings.ReplaceAll(e.heading(), "_", `\_`),
			codeBlock(e.detail()+e.listing()))
		if page.Len()+len(text) > room {
			fmt.Fprintf(&page, "\n**No room for %s here.** `asplanned why --format json` lists all.\n",
				printable.Plural(len(entries)-i, "more cause"))
			break
		}
		page.WriteString(text)
	}
	return page.String()
}

// listing gives the action of each change, where the detail has not named them all.
func (e entry) listing() string {
	const most = 40
	changed := e.Changed()
	if len(changed) < 2 || e.isFoldable() {
		return ""
	}
	lines := []string{"", ""}
	for _, o := range changed[:min(len(changed), most)] {
		lines = append(lines, fmt.Sprintf("%-8s %s", o.Action(), o.Address()))
	}
	if len(changed) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(changed)-most))
	}
	return e.module.safe(strings.Join(lines, "\n"))
}
