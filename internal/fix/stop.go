package fix

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/mend"
	"terraform.local/asplanned/internal/settings"
)

// isLoose reports whether a mend is an equivalence under which a change of spelling may be an edit.
func isLoose(m mend.Mend) bool { return m.Equivalence() != "" && !m.Equivalence().IsStrict() }

// planPastStop is for a plan that a loose equivalence has stopped, because a change of spelling would replace an
// object. Such a plan shows no change to cure. So one is made with those mends turned off, to stand in for it.
func (s *session) planPastStop(ctx context.Context) error {
	var off strings.Builder
	for _, r := range s.latest.roots {
		for _, m := range r.command.Settings.Mends {
			if r.command.Failed() && isLoose(m) {
				off.WriteString(turnedOff(m))
			}
		}
	}
	if off.Len() == 0 {
		return nil
	}
	dir, err := os.MkdirTemp("", "asplanned-fix-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	name := filepath.Join(dir, settings.FileName)
	if err := os.WriteFile(name, []byte(off.String()), 0o600); err != nil {
		return err
	}
	without, err := s.plan(ctx, name)
	if err != nil || without.Failure != nil {
		return err
	}
	for _, r := range without.roots {
		if own := s.latest.same(r); own != nil {
			r.command.Settings = own.command.Settings
		}
	}
	without.stopped, s.latest = s.latest, without
	return nil
}

func turnedOff(m mend.Mend) string {
	where, entries := "", map[string]cty.Value{}
	for path, text := range m.Where {
		entries[path] = cty.StringVal(text)
	}
	if len(entries) > 0 {
		where = "where = " + literal(cty.ObjectVal(entries))
	}
	labels := literal(cty.StringVal(m.Type)) + " " + literal(cty.StringVal(m.Path))
	return fmt.Sprintf("mend %s {\n%s\n%s = false\n}\n", labels, where, m.Argument())
}
