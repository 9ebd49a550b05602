package e2e_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/report"
	"terraform.local/asplanned/internal/run/lastapply"
	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
	"terraform.local/asplanned/internal/testbed/vault"
)

// eachStored runs a test on what each release holds under a name, which may be a pattern.
func eachStored(t *testing.T, name string, test func(t *testing.T, version, path string)) {
	t.Helper()
	t.Parallel()
	stored := filepath.Join(repository, "testdata", "stored")
	matches, err := fs.Glob(os.DirFS(stored), "*/"+name)
	if err != nil || len(matches) == 0 {
		t.Fatalf("found %v: %v", matches, err)
	}
	for _, match := range matches {
		t.Run(match, func(t *testing.T) {
			t.Parallel()
			version, _, _ := strings.Cut(match, "/")
			test(t, version, filepath.Join(stored, match))
		})
	}
}

// newUserOf has today's programs, and a copy of a stored folder.
func newUserOf(t *testing.T, folder string) user {
	t.Helper()
	clitest.Build(t, cli.ProviderPackage)
	u := newUser(t, filepath.Dir(clitest.Build(t, "cmd/asplanned")))
	must(t, os.CopyFS(u.Dir, os.DirFS(folder)))
	return u
}

// hasFilesOf requires each file of a folder in the user's module, byte for byte.
func (u user) hasFilesOf(folder string) {
	u.t.Helper()
	must(u.t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if diff := cmp.Diff(clitest.ReadFile(u.t, filepath.Join(folder, name)), clitest.ReadFile(u.t, filepath.Join(u.Dir, name))); diff != "" {
			u.t.Errorf("%s is not as stored (-):\n%s", name, diff)
		}
		return nil
	}))
}

func TestStoredAdoptionsPassTheCheckAndComeUndone(t *testing.T) {
	eachStored(t, "adopt/*", func(t *testing.T, _, folder string) {
		u := newUserOf(t, filepath.Join(folder, "after"))
		u.shell("asplanned adopt --check; asplanned adopt --write")
		u.hasFilesOf(filepath.Join(folder, "after"))
		u.shell("asplanned adopt --undo --write")
		u.hasFilesOf(filepath.Join(folder, "before"))
	})
}

// The stored lock file selects an old version, or the checksum of an earlier build of this one.
func TestAStoredAdoptionUpgradesWithAnEmptyPlanAndLeaves(t *testing.T) {
	eachStored(t, "adopt/time", func(t *testing.T, version, folder string) {
		u := newUserOf(t, filepath.Join(folder, "after"))
		stored, err := u.State()
		must(t, err)
		u.shell("terraform-provider-asplanned install")
		if version == release.Version {
			u.Run("get")
			u.Run("providers", "lock", "-fs-mirror="+filepath.Join(u.Home, ".terraform.d", "plugins"), release.Address)
			u.Run("init")
		} else {
			clitest.ExpectText(t, u.Fail("init"), "previously-selected version "+version+" is no longer available")
			u.Run("init", "-upgrade")
		}
		u.shell("asplanned adopt --check")
		u.ExpectEmptyPlan()
		u.shell("asplanned run -- $CLI plan -detailed-exitcode")

		u.shell("asplanned adopt --undo --write")
		u.converges()
		u.hasLeft()
		left, err := u.State()
		must(t, err)
		if diff := cmp.Diff(stored, left, cmpopts.IgnoreFields(cli.Instance{}, "Private")); diff != "" {
			t.Errorf("the stored objects (-) have changed:\n%s", diff)
		}
	})
}

func TestAStoredFindingFailsUntilItsProviderIsRepaired(t *testing.T) {
	eachStored(t, "checker", func(t *testing.T, _, folder string) {
		u := newUserOf(t, folder)
		u.Env = append(u.Env, "FAULTY="+clitest.Build(t, "internal/testbed/cmd/terraform-provider-faulty"),
			"REPAIRED="+clitest.Build(t, "internal/testbed/cmd/terraform-provider-repaired"))
		const replay, title = "asplanned replay findings/faulty_doubled-final-plan --apply --provider ", "final-plan  faulty_doubled."
		u.says(replay+`"$FAULTY" || echo "exit $?"`, title, "exit 1")
		u.says(replay+`"$REPAIRED"`, "breaks no rule")

		// The old results are a baseline for today's check, whose finding a real CLI confirms.
		u.shell("rm asplanned.hcl; asplanned accept findings --reason known >accepted.hcl")
		u.says(`asplanned check "$FAULTY" --apply --resource faulty_doubled --seed 1 --scenarios 60 --out today --settings accepted.hcl --format json`,
			`"accepted": true`, "Provider produced inconsistent final plan")
	})
}

// mendArgument matches each argument of a block that is a mend of its own.
var mendArgument = regexp.MustCompile(`(?m)^ +(equivalent|plan_unknown|fill_unknown|keep_known|recompute_when|skip|server_adds) +=`)

func TestRunReadsAllStoredSettings(t *testing.T) {
	eachStored(t, "*/"+settings.FileName, func(t *testing.T, _, file string) {
		content := clitest.ReadFile(t, file)
		parsed, err := settings.Parse([]byte(content), file)
		must(t, err)
		routes := strings.Count("\n"+content, "\nroute ")
		mends := len(mendArgument.FindAllString(content, -1))
		if len(parsed.Routes) != routes || len(parsed.Mends) != mends {
			t.Errorf("want %d routes and %d mends, got %+v", routes, mends, parsed)
		}
	})
}

// withVault gives the user the official provider, and a server of its own.
func (u user) withVault() {
	u.t.Helper()
	u.MirrorOfficial(tools.VaultProvider)
	u.Write("provider.tf", `provider "vault" {`+vault.New(u.t).Arguments()+"}\n")
}

func readReport(t *testing.T, file string) report.Document {
	t.Helper()
	var document report.Document
	decoder := json.NewDecoder(strings.NewReader(clitest.ReadFile(t, file)))
	decoder.DisallowUnknownFields()
	must(t, decoder.Decode(&document))
	return document
}

// expectStoredFindingsOpen requires that the findings of an apply lose nothing on being read and written.
func expectStoredFindingsOpen(t *testing.T, file string) {
	t.Helper()
	stored, from, to := clitest.ReadFile(t, file), t.TempDir(), t.TempDir()
	name := filepath.Join("asplanned", filepath.Base(file))
	must(t, os.Mkdir(filepath.Join(from, "asplanned"), 0o700))
	must(t, os.WriteFile(filepath.Join(from, name), []byte(stored), 0o600))
	findings, err := lastapply.Read(from)
	must(t, errors.Join(err, findings.Write(to)))
	if diff := cmp.Diff(stored, clitest.ReadFile(t, filepath.Join(to, name))); diff != "" {
		t.Errorf("the stored findings (-) have changed:\n%s", diff)
	}
}

// Today's run first makes the objects and a report. The stored state then takes the
// place of today's, and the stored report's suggestions must empty its plan.
func TestAStoredRunReportsTheSameAndIsCuredByItsSuggestions(t *testing.T) {
	eachStored(t, "run", func(t *testing.T, version, folder string) {
		const reportName = "report.json"
		u := newUserOf(t, folder)
		u.withVault()
		u.Run("init")
		u.shell(`rm -f "$1"; asplanned run --verify --report "$2" -- $CLI apply -auto-approve || test $? = 2`, cli.StateFile, reportName)
		state := storedFile(t, folder, u.Dir, cli.StateFile)
		stored := readReport(t, storedFile(t, folder, u.Dir, reportName))
		ignored := cmp.Options{cmpopts.IgnoreFields(report.Diagnosis{}, "Cause", "Suggestion")} // the wording may change
		if version == "0.2.0" {
			ignored = append(ignored, cmpopts.IgnoreFields(report.Document{}, "NotChecked", "Intended"),
				cmpopts.IgnoreFields(report.Diagnosis{}, "Kind", "Addresses", "CausedBy", "Follows", "Certain", "Noise", "Location"))
		} else {
			expectStoredFindingsOpen(t, storedFile(t, folder, filepath.Join(u.Dir, ".terraform", "asplanned"), "last-apply.json"))
		}
		if diff := cmp.Diff(stored, readReport(t, filepath.Join(u.Dir, reportName)), ignored); diff != "" {
			t.Errorf("the stored report (-) is not today's (+):\n%s", diff)
		}

		u.Write(cli.StateFile, clitest.ReadFile(t, state))
		const plan = "asplanned run -- $CLI plan -no-color -detailed-exitcode"
		u.says(plan+" || true", "0 to add, 1 to change, 0 to destroy")
		for _, diagnosis := range stored.Diagnoses {
			u.shell(`printf '\n%s\n' "$1" >>asplanned.hcl`, *diagnosis.Suggestion)
		}
		u.shell(plan)
	})
}
