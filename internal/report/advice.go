package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/text/printable"
	"terraform.local/asplanned/internal/tracer"
)

// advice gives the cures, those that need no wrapper first.
func (e entry) advice() (lines []string) {
	lead := "Cure: "
	if e.MayBeEdit {
		lead = "If it comes back after an apply: "
	}
	add := func(cure string, more ...string) {
		lines, lead = append(append(lines, lead+cure), more...), "Or: "
	}
	settings := suggestion(e.Diagnosis)
	switch edits := e.editSentences(); {
	case len(edits) > 0:
		add(edits[0], indentAll(edits[1:], strings.Repeat(" ", len(lead)))...)
	case e.isJoined && settings == "":
	case e.Cause.Remedy != "" && (settings == "" || e.Cause.Kind == diagnose.KindRespelt && e.Object().Listing != nil ||
		e.IsWarning()):
		if !e.MayBeEdit && slices.Contains(needALook, e.Cause.Kind) {
			lead = "What to do: "
		}
		add(lowerFirst(e.remedy()))
	case settings == "" && e.Cause.Kind != diagnose.KindIntended && e.Cause.Kind != diagnose.KindDue && e.Certain:
		lines = append(lines, "No edit or setting is known to cure this. "+
			"`asplanned run --report report.md` writes a text for the provider's tracker.")
	}
	switch {
	case e.Route:
		add("use asplanned's corrected version of this type, with this in "+e.module.SettingsFile+":",
			indent(settings, "  "))
	case settings != "":
		add("add this to "+e.module.SettingsFile+", and plan and apply under `asplanned run`:", indent(settings, "  "))
	}
	switch {
	case e.Aftermath == diagnose.Tainted:
		lines = append(lines, fmt.Sprintf("The object was created and is now tainted, so the next apply would "+
			"replace it. "+
			"To keep it, run `%s untaint` with its address.", e.module.CLI))
	case e.Aftermath == diagnose.NotInState && e.Cause != diagnose.ObjectLost:
		lines = append(lines, "The object was created but is not in the state. "+
			"Import it, or delete it, before you apply again.")
	}
	return lines
}

// needALook lists the kinds whose remedy is a next step, and not yet a cure.
var needALook = []diagnose.Kind{
	diagnose.KindNotReturned, diagnose.KindMissing, diagnose.KindDrift, diagnose.KindUntraced,
	diagnose.KindStaleComputed,
	diagnose.KindCrash, diagnose.KindIntended,
}

func (e entry) remedy() string {
	remedy := e.Cause.Remedy
	if e.Cause == diagnose.NewEveryTime {
		if specific, ok := steadyValues[e.Origin.Name]; ok {
			remedy = specific
		}
	}
	if e.Block != nil && e.Block.Module.Downloaded && slices.Contains(valueKinds, e.Cause.Kind) {
		remedy += " The resource is in a downloaded module, so look for a variable that sets it."
	}
	return remedy
}

var steadyValues = map[string]string{
	"timestamp":     "Take the time from a time_static resource, or put the argument under ignore_changes.",
	"plantimestamp": "Take the time from a time_static resource, or put the argument under ignore_changes.",
	"uuid":          "Take the UUID from a random_uuid resource.",
	"bcrypt": "Use the bcrypt_hash of a random_password, or keep the hash in a terraform_data that ignores " +
		"changes of its input.",
}

func (e entry) editSentences() (sentences []string) {
	const most = 4
	for _, edit := range e.Edits[:min(len(e.Edits), most)] {
		place, path := tracer.Place(edit.Range), diagnose.ShownPath(e.Object(), edit.Path)
		var sentence string
		switch edit.Action {
		case diagnose.Rewrite:
			sentence = fmt.Sprintf("write %s at %s", cmp.Or(edit.Reference, literal(edit.Value)), place)
		case diagnose.AddArgument:
			sentence = fmt.Sprintf("add %s = %s to the block at %s", innerPath(edit.Path[len(edit.Path)-1:]),
				literal(edit.Value), place)
		case diagnose.IgnoreChanges:
			sentence = fmt.Sprintf("leave it to the other resource, with ignore_changes = [%s] in the lifecycle of "+
				"the block at %s", path, place)
		case diagnose.ReplaceTriggeredBy:
			sentence = fmt.Sprintf("add replace_triggered_by = [%s] to the lifecycle of the block at %s",
				edit.Reference, place)
		}
		if e.Cause == diagnose.NewEveryTime {
			sentence += ", so that the plan knows the value, and has a change only when that changes"
		} else if edit.Action <= diagnose.AddArgument && e.Cause != diagnose.Respelt {
			sentence += ", if the server's value is right"
		}
		if len(edit.AlsoReaches) > 0 {
			sentence += ", which also reaches " + abridged(edit.AlsoReaches)
		}
		sentences = append(sentences, sentence+".")
	}
	if more := len(e.Edits) - most; more > 0 {
		sentences = append(sentences, "and "+printable.Plural(more, "more edit")+".")
	}
	return sentences
}

func lowerFirst(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }

// hasCure reports whether `fix` has something to offer.
func (e entry) hasCure() bool {
	if e.Route {
		return true
	}
	if e.MayKeepHeld() {
		return slices.ContainsFunc(e.Parts, diagnose.Diagnosis.IsNoEdit)
	}
	// What an apply has left otherwise than it was planned will be a change in the plan of `fix`.
	isLeft := e.Object().Apply != nil && (e.Cause == diagnose.Respelt || slices.Contains(valueKinds, e.Cause.Kind))
	return isLeft || len(e.Edits)+len(e.Mends) > 0
}

// Fixable is a paragraph that names the cures that `fix` can write, by their numbers in Styled. It may be empty.
func (r Report) Fixable() string {
	var curable []string
	for i, e := range r.entries() {
		if e.hasCure() {
			curable = append(curable, strconv.Itoa(i+1))
		}
	}
	switch len(curable) {
	case 0:
		return ""
	case 1:
		return "\n`asplanned fix` can write cure " + curable[0] + ".\n"
	default:
		return "\n`asplanned fix` can write cures " + abridged(curable) + ".\n"
	}
}
