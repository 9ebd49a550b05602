package observe

import (
	"fmt"

	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/run/lastapply"
)

// KeepFindings leaves what each apply has shown in its data folder, for `fix`. found is the
// result's Report. It returns notices for the terminal.
func (r Result) KeepFindings(found report.Report) (notices []string) {
	for i, u := range r.Units {
		module := found.Modules[i]
		// An apply that was declined, or that failed before its first change, says nothing new.
		isIdle := u.Command.Failed() && !u.Recording.ChangesSomething()
		if !u.Applies() || !u.Command.Wrapped || isIdle {
			continue
		}
		if err := lastapply.Replace(u.Command.DataDir, module.Input, module.Diagnoses); err != nil {
			notices = append(notices, fmt.Sprintf("the findings could not be kept for `asplanned fix`: %v", err))
		}
	}
	return distinct(notices)
}
