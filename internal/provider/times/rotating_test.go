package times_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

const r = "time_rotating.r"

func rotating(lines ...string) string {
	return "resource \"time_rotating\" \"r\" {\n" + strings.Join(lines, "\n") + "\n}\n"
}

// later declares local.later.NAME for each field, unknown until apply whenever
// one of them is new or has changed.
func later(fields string) string {
	return fmt.Sprintf(`
		resource "terraform_data" "later" { input = { %s } }
		locals { later = terraform_data.later.output }
	`, fields)
}

func TestManyMissedBoundariesAreOneReplacementThatSaysWhy(t *testing.T) {
	m, clock := newModule(t, rotating(`rfc3339 = "1970-01-01T00:00:30Z"`, `rotation_minutes = 1`))
	m.Apply()
	clock.Advance(1000 * day)
	plan := applyPlanned(t, m, changes{r: replace})
	clitest.ExpectText(t, plan.Result, "Rotation is due", "began at 2030-01-01T11:59:30Z reached its deadline at 2030-01-01T12:00:30Z")
	m.ExpectAttributes(r, attributes{"id": "2032-09-27T11:59:30Z", "rotation_rfc3339": "2032-09-27T12:00:30Z", "rfc3339": "1970-01-01T00:00:30Z"})
	m.ExpectEmptyPlan()
}

func TestAWindowEndsExactlyAtItsDeadline(t *testing.T) {
	m, clock := newModule(t, rotating(`rotation_hours = 1`))
	m.Apply()
	clock.Advance(time.Hour - time.Nanosecond)
	m.ExpectEmptyPlan()
	clock.Advance(time.Nanosecond)
	m.ExpectPlan(changes{r: replace})

	// The new window starts at the apply, not at the plan.
	clock.Advance(90 * time.Minute)
	m.Run("apply", cli.SavedPlan)
	m.ExpectAttributes(r, attributes{"id": "2030-01-01T14:30:00Z", "rfc3339": "2030-01-01T14:30:00Z", "rotation_rfc3339": "2030-01-01T15:30:00Z"})
	m.ExpectEmptyPlan()
}

func TestADueRotationSurvivesRefreshOnlyAndObeysPreventDestroy(t *testing.T) {
	m, clock := newModule(t, rotating(`rotation_days = 1`, `lifecycle { prevent_destroy = true }`))
	m.Apply()
	clock.Advance(2 * day)
	m.Apply("-refresh-only")
	m.ExpectAttributes(r, attributes{"id": start})
	clitest.ExpectText(t, m.Fail("plan"), "prevent_destroy")

	m.Write("main.tf", rotating(`rotation_days = 1`))
	applyPlanned(t, m, changes{r: replace})
	if private := m.Instance(r).Private; strings.Contains(string(private), "rotation") {
		t.Errorf("the new window keeps the private state of the old one: %s", private)
	}
}

func TestAnApplyBeforeTheDeadlineLeavesTheStateFileAlone(t *testing.T) {
	m, clock := newModule(t, rotating(`rotation_days = 30`))
	m.Apply()
	before := m.Run("state", "pull").Stdout
	clock.Advance(day)
	m.Apply()
	if after := m.Run("state", "pull").Stdout; after != before {
		t.Errorf("the state changed from\n%s\nto\n%s", before, after)
	}
}

func TestIgnoringAllChangesStillRotates(t *testing.T) {
	config := func(days int) string {
		return fmt.Sprintf(`
			resource "time_rotating" "r" {
			  rotation_days = %d
			  lifecycle { ignore_changes = all }
			}
			resource "time_rotating" "fixed" {
			  rotation_rfc3339 = "2030-01-0%[1]dT13:00:00Z"
			  lifecycle { ignore_changes = all }
			}`, days)
	}
	m, clock := newModule(t, config(1))
	m.Apply()
	m.Write("main.tf", config(5))
	m.ExpectEmptyPlan()
	clock.Advance(day)
	applyPlanned(t, m, changes{r: replace, "time_rotating.fixed": replace})
	m.ExpectEmptyPlan()
}

func TestAFixedDeadlineRotatesOnlyOnce(t *testing.T) {
	const anchored = "time_rotating.anchored"
	config := func(deadline string) string {
		return rotating(`rotation_rfc3339 = "`+deadline+`"`) + `
			resource "time_rotating" "anchored" {
			  rfc3339          = "2029-06-01T00:00:00Z"
			  rotation_rfc3339 = "` + deadline + `"
			}`
	}
	m, clock := newModule(t, config("2030-01-02T00:00:00.5Z"))
	if created := m.Apply(); strings.Contains(created.Text(), "in the past") {
		t.Errorf("a future deadline is said to be in the past:\n%s", created.Output())
	}
	m.ExpectAttributes(anchored, attributes{"id": "2029-06-01T00:00:00Z"})

	clock.Advance(12*time.Hour + 700*time.Millisecond) // within the deadline's own second
	applyPlanned(t, m, changes{r: replace, anchored: replace})
	m.ExpectAttributes(anchored, attributes{"id": "2030-01-02T00:00:00.5Z", "rfc3339": "2029-06-01T00:00:00Z"})
	clock.Advance(100 * day)
	clitest.ExpectText(t, m.ExpectEmptyPlan(), "rotation_rfc3339 is in the past")

	m.Write("main.tf", config("2031-01-01T00:00:00Z"))
	applyPlanned(t, m, changes{r: "update", anchored: "update"})
	clock.Advance(365 * day)
	m.ExpectPlan(changes{r: replace, anchored: replace})
}

func TestADeadlineThatIsPastAtCreationWarns(t *testing.T) {
	m, _ := newModule(t, later(`at = "2024-01-01T00:00:00Z"`)+rotating(`rotation_rfc3339 = local.later.at`))
	clitest.ExpectText(t, m.Apply(), "rotation_rfc3339 is in the past", "2024-01-01T00:00:00Z")
}

func TestAChangedPeriodKeepsIDAndMovesTheDeadline(t *testing.T) {
	const anchor = `rfc3339 = "2029-12-01T00:00:00Z"`
	m, clock := newModule(t, rotating(anchor, `rotation_days = 30`))
	m.Apply()

	m.Write("main.tf", rotating(anchor, `rotation_days = 7`))
	applyPlanned(t, m, changes{r: "update"})
	m.ExpectAttributes(r, attributes{"id": "2029-12-31T00:00:00Z", "rotation_rfc3339": "2030-01-05T00:00:00Z", "day": "5"})
	m.ExpectEmptyPlan()

	// The first boundary of this one has passed, so the next plan rotates, once.
	m.Write("main.tf", rotating(anchor, `rotation_hours = 1`))
	applyPlanned(t, m, changes{r: "update"})
	m.ExpectAttributes(r, attributes{"id": "2029-12-31T00:00:00Z", "rotation_rfc3339": "2029-12-31T01:00:00Z"})
	clock.Advance(time.Minute)
	applyPlanned(t, m, changes{r: replace})
	m.ExpectAttributes(r, attributes{"id": start})
	m.ExpectEmptyPlan()
}

func TestAnUnknownPeriodIsAnUpdateEvenIfItTurnsOutExpired(t *testing.T) {
	config := func(hours int) string {
		return later(fmt.Sprint("hours = ", hours)) + rotating(`rotation_hours = local.later.hours`)
	}
	m, clock := newModule(t, config(10))
	m.Apply()
	clock.Advance(5 * time.Hour)
	m.Write("main.tf", config(2))
	plan := applyPlanned(t, m, changes{r: "update", "terraform_data.later": "update"})
	expectUnknown(t, plan, r, map[string]bool{"id": false, "rfc3339": false, "rotation_rfc3339": true, "unix": true})
	m.ExpectAttributes(r, attributes{"id": start, "rotation_rfc3339": "2030-01-01T14:00:00Z"})
	applyPlanned(t, m, changes{r: replace})
	m.ExpectEmptyPlan()
}

func TestAPeriodThatIsUnknownInEveryPlanStillRotates(t *testing.T) {
	m, clock := newModule(t, rotating(`rotation_days = timestamp() == "" ? 2 : 1`))
	m.Apply()
	clock.Advance(day)
	applyPlanned(t, m, changes{r: replace})
	m.ExpectAttributes(r, attributes{"id": "2030-01-02T12:00:00Z"})
}

func TestWhatReplacesARotationAndWhatDoesNot(t *testing.T) {
	config := func(arguments map[string]string) string {
		var text strings.Builder
		for name, argument := range arguments {
			fmt.Fprintf(&text, "resource \"time_rotating\" %q {\nrotation_days = 9\n%s\n}\n", name, argument)
		}
		return text.String()
	}
	const anchor = `rfc3339 = "2029-12-01T00:00:00Z"`
	m, _ := newModule(t, config(map[string]string{
		"moved": anchor, "respelt": anchor, "other_offset": anchor, "unanchored": anchor,
		"pinned": "", "triggered": `triggers = { a = "1" }`, "emptied": "",
		"unfixed": `rotation_rfc3339 = "2040-01-01T00:00:00Z"`,
	}))
	m.Apply()
	m.Write("main.tf", config(map[string]string{
		"moved":        `rfc3339 = "2029-12-02T00:00:00Z"`,
		"respelt":      `rfc3339 = "2029-12-01T00:00:00.0+00:00"`,
		"other_offset": `rfc3339 = "2029-12-01T01:00:00+01:00"`,
		"unanchored":   "",
		"pinned":       `rfc3339 = "` + start + `"`,
		"triggered":    `triggers = { a = "2" }`,
		"emptied":      `triggers = {}`,
		"unfixed":      "",
	}))
	applyPlanned(t, m, changes{
		"time_rotating.moved": replace, "time_rotating.other_offset": replace, "time_rotating.triggered": replace,
		"time_rotating.respelt": "update", "time_rotating.emptied": "update", "time_rotating.unfixed": "update",
	})
	m.ExpectAttributes("time_rotating.respelt", attributes{"rfc3339": "2029-12-01T00:00:00.0+00:00", "id": "2029-12-28T00:00:00Z"})
	m.ExpectAttributes("time_rotating.unfixed", attributes{"rotation_rfc3339": "2030-01-10T12:00:00Z"})
	m.ExpectEmptyPlan()
}

func TestYearsOverruleAFixedDeadlineThatStaysAsWritten(t *testing.T) {
	m, clock := newModule(t, rotating(`rotation_years = 1`, `rotation_rfc3339 = "2030-02-01T00:00:00Z"`))
	clitest.ExpectText(t, m.Apply(), "Only rotation_years counts", "overrules rotation_rfc3339")
	m.ExpectAttributes(r, attributes{"rotation_rfc3339": "2030-02-01T00:00:00Z", "year": "2031", "month": "1"})
	clock.Advance(364 * day)
	m.ExpectEmptyPlan()
	clock.Advance(day)
	applyPlanned(t, m, changes{r: replace})
	m.ExpectEmptyPlan()
}

func TestAnImportedBaseInThePastIsAnAnchorOrOverdue(t *testing.T) {
	m, _ := newModule(t, rotating(`rfc3339 = "2020-01-01T00:00:00Z"`, `rotation_years = 4`)+
		`resource "time_rotating" "overdue" { rotation_years = 4 }`)
	m.Run("import", r, "2020-01-01T00:00:00Z,4,0,0,0,0")
	m.Run("import", "time_rotating.overdue", "2020-01-01T00:00:00Z,4,,,,")
	plan := applyPlanned(t, m, changes{"time_rotating.overdue": replace})
	clitest.ExpectText(t, plan.Result, "began at 2020-01-01T00:00:00Z reached its deadline at 2024-01-01T00:00:00Z")
	m.ExpectAttributes(r, attributes{"id": "2028-01-01T00:00:00Z", "rotation_rfc3339": "2032-01-01T00:00:00Z"})
	m.ExpectEmptyPlan()
}

func TestADamagedStateIsNamedWithARemedyThatWorks(t *testing.T) {
	m, _ := newModule(t, rotating(`rotation_days = 1`))
	m.Apply()
	m.Write(cli.StateFile, strings.Replace(m.Run("state", "pull").Stdout, start, "yesterday", 1))
	clitest.ExpectText(t, m.Fail("plan"), "Unreadable id in the state", `"yesterday"`, "state rm")
	m.Run("state", "rm", r)
	m.Run("import", r, start+",0,0,1,0,0")
	m.ExpectEmptyPlan()
}

// The resource's page says these things of its example.
func TestOverlappingKeysAfterARunThatMissedBothDeadlines(t *testing.T) {
	const keyA, keyB = `terraform_data.key["a"]`, `terraform_data.key["b"]`
	const windowA, windowB = `time_rotating.key["a"]`, `time_rotating.key["b"]`
	m, clock := newModule(t, clitest.ReadFile(t, "../../../examples/resources/time_rotating/overlapping-keys.tf"))
	clitest.ExpectText(t, m.Apply(), `current_key = "a"`)

	clock.Advance(40 * day)
	m.ExpectPlan(changes{windowA: replace, keyA: replace, windowB: replace, keyB: replace})
	oldA, oldB := m.Instance(keyA).Attributes["id"], m.Instance(keyB).Attributes["id"]
	m.Apply("-target=" + keyA)
	if m.Instance(keyA).Attributes["id"] == oldA || m.Instance(keyB).Attributes["id"] != oldB {
		t.Fatal("the targeted apply did not replace exactly key a")
	}
	m.Apply()
	if m.Instance(keyB).Attributes["id"] == oldB {
		t.Fatal("the next apply did not replace key b")
	}

	clock.Advance(5 * day)
	m.ExpectPlan(changes{windowB: replace, keyB: replace})
	clitest.ExpectText(t, m.Run("apply", cli.SavedPlan), `current_key = "b"`)
}
