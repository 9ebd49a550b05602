package times

import (
	"errors"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

const rotatingIDForm = `BASE,YEARS,MONTHS,DAYS,HOURS,MINUTES, such as "` + exampleTimestamp + `,0,0,30,0,0", ` +
	`or BASE,DEADLINE, such as "` + exampleTimestamp + `,2031-01-31T09:00:00Z"`

// importRotating returns the resource that an ID describes, as it stands at now.
func importRotating(id string, now time.Time) (rotatingModel, rotatingPrivate, error) {
	fields := strings.Split(id, ",")
	m, err := parseRotatingFields(fields)
	if err != nil {
		return m, rotatingPrivate{}, err
	}
	base, err := parseTimestamp(fields[0])
	if err != nil {
		return m, rotatingPrivate{}, fieldError("rfc3339", err)
	}
	effective, ok := m.effectiveSetting()
	if !ok {
		return m, rotatingPrivate{}, errors.New("it gives no period")
	}
	var diags diag.Diagnostics
	first := rotatingPrivate{}.observe(effective.window(base, base, &diags), now)
	m, diags = openWindow(m, now)
	return m, rotatingPrivate{ImportPassed: first.Passed}, asImportError(diags)
}

func parseRotatingFields(fields []string) (rotatingModel, error) {
	m := rotatingModel{Anchor: types.StringValue(fields[0]), Triggers: noTriggers()}
	switch len(fields) {
	case 2:
		if _, err := parseTimestamp(fields[1]); err != nil {
			return m, fieldError(deadlineArgument, err)
		}
		m.Deadline = types.StringValue(fields[1])
	case 6:
		targets := []*types.Number{&m.Years, &m.Months, &m.Days, &m.Hours, &m.Minutes}
		for i, u := range []unit{years, months, days, hours, minutes} {
			var err error
			if *targets[i], err = countField(rotationArgument(u), fields[i+1], false, u.positiveCount); err != nil {
				return m, err
			}
		}
	default:
		return m, wrongFieldCount(fields)
	}
	return m, nil
}
