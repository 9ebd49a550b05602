package fix

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/diagnose"
	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/text/printable"
	"terraform.local/asplanned/internal/values"
)

const guardVariable = "asplanned"

const guard = "# The settings in asplanned.hcl act only under asplanned, which sets this variable.\n" + guardBlock

const guardBlock = `variable "asplanned" {
  type    = bool
  default = false
  validation {
    condition     = var.asplanned
    error_message = "Run this as ` + "`asplanned run -- terraform ...`" + `."
  }
}
`

// settingsFile is the root's own, since a file above it also governs other roots.
func (s *session) settingsFile(r *root) string {
	if count := len(s.SettingsFiles); count > 0 {
		name, _ := filepath.Abs(s.SettingsFiles[count-1]) // the working directory was found before
		return name
	}
	return filepath.Join(r.home, settings.FileName)
}

func (r *root) guardFile() string { return filepath.Join(r.home, "asplanned.tf") }

func (r *root) hasGuard() bool { return r.Config == nil || r.Config.HasVariable(guardVariable) }

func (r *root) hasSettings() bool {
	return len(r.command.Settings.Mends)+len(r.command.Settings.Routes) > 0
}

// isFirstUnguarded reports whether a cure gives a root its first settings, with nothing to stop a plain CLI.
func (c *cure) isFirstUnguarded() bool {
	return c.isSettings() && !c.cause.root.hasGuard() && !c.cause.root.hasSettings()
}

func (s *session) needsGuard(c *cure) bool {
	r := c.cause.root
	return !r.hasGuard() && (c.cause.replaces || s.wantsGuard[r.home])
}

// addSettings adds a cure's blocks to the end of the settings, and the guard where that is needed.
func (s *session) addSettings(c *cure, changed, written files) error {
	if !c.isSettings() {
		return nil
	}
	if c.cause.root.command.UnitDir == "" {
		return errors.New("it is not known which Terragrunt unit this is a copy of")
	}
	name := s.settingsFile(c.cause.root)
	f, err := changed.open(name, written)
	if err != nil {
		return err
	}
	added := *c
	if added.mends, err = f.renewSkips(c.mends, c.cause.root.command.Settings.Mends); err != nil {
		return err
	}
	route := []byte(routeBlock(c.route))
	if len(added.mends) > 0 || c.route != "" && bytes.Count(f.after, route) == bytes.Count(f.before, route) {
		f.after = withParagraph(f.after, added.settingsText())
	}
	if _, err := settings.Parse(f.after, shortName(name)); err != nil || !s.needsGuard(c) {
		return err
	}
	if f, err = changed.open(c.cause.root.guardFile(), written); err == nil && len(f.after) == len(f.before) {
		f.after = withParagraph(f.after, guard)
	}
	return err
}

// renewSkips writes each skip in place of one in effect that has the same object and from, and so
// would hide an edit back to its to. It returns the mends that are still to be added.
func (f *file) renewSkips(mends, inEffect []mend.Mend) (left []mend.Mend, err error) {
	for _, m := range mends {
		skip, isSkip := m.Kind.(mend.Skip)
		isStale := func(old mend.Mend) bool {
			earlier, ok := old.Kind.(mend.Skip)
			return isSkip && ok && values.Identical(earlier.From, skip.From) && old.Subject() == m.Subject() &&
				slices.ContainsFunc(inEffect, old.Equal)
		}
		at, found := hcl.Range{}, slices.ContainsFunc(inEffect, isStale)
		if found {
			at, found = skipIn(f.after, isStale)
		}
		if !found {
			left = append(left, m)
			continue
		}
		t := text{source: f.after}
		both := cty.ObjectVal(map[string]cty.Value{"from": skip.From, "to": skip.To})
		if err := t.rewrite(diagnose.Edit{Range: at, Value: both}); err != nil {
			return nil, err
		}
		f.after = t.source
	}
	return left, nil
}

// skipIn finds the value of the first matching skip in a settings file.
func skipIn(source []byte, matches func(mend.Mend) bool) (hcl.Range, bool) {
	if t := (text{source: source}); t.parse(settings.FileName) == nil {
		for _, block := range t.body.Blocks {
			own, _ := settings.Parse(block.Range().SliceBytes(source), settings.FileName) // an error leaves no mends
			if slices.ContainsFunc(own.Mends, matches) {
				return block.Body.Attributes["skip"].Expr.Range(), true
			}
		}
	}
	return hcl.Range{}, false
}

func routeBlock(resourceType string) string { return fmt.Sprintf("route %q {}", resourceType) }

// settingsText starts with a comment that names the resource and the cause. Each block states its risk.
func (c *cure) settingsText() string {
	title := strings.TrimPrefix(strings.TrimPrefix(c.cause.title, "Possibly: "), "An edit, or else: ")
	comment := fmt.Sprintf("%s: %s.", c.cause.name(), title)
	if c.route == "" {
		return mend.FormatWithComment(comment, c.mends)
	}
	risk := "asplanned's provider then manages every resource of this type, with the same state."
	if c.judgement == untestedRoute {
		risk += "\n# It was tested against a model of AWS, and never against AWS itself."
	}
	return fmt.Sprintf("# %s\n# Risk: %s\n%s\n", printable.Line(comment), risk, routeBlock(c.route))
}

// withParagraph adds lines to the end of a file, after a blank one, and with the file's own line endings.
func withParagraph(source []byte, lines string) []byte {
	text := bytes.TrimPrefix(source, []byte("\ufeff"))
	lastLines := text[len(bytes.TrimRight(text, " \t\r\n")):]
	if len(lastLines) < len(text) {
		lines = strings.Repeat("\n", max(0, 2-bytes.Count(lastLines, []byte("\n")))) + lines
	}
	return append(bytes.Clone(source), withEndingsOf(source, lines)...)
}

// withEndingsOf gives new text the line ending that a file starts with.
func withEndingsOf(source []byte, text string) string {
	if firstLine, _, _ := bytes.Cut(source, []byte("\n")); bytes.HasSuffix(firstLine, []byte("\r")) {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
