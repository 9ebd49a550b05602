package checktest

import (
	"testing"

	"terraform.local/asplanned/internal/checker"
	"terraform.local/asplanned/internal/checker/finding"
	"terraform.local/asplanned/internal/checker/report"
	"terraform.local/asplanned/internal/text/printable"
)

// Run checks a provider, with a subtest for each resource type. Only the types
// that go test's -run and -skip select are checked, and they share one search.
//
// A subtest fails on an error that the settings do not accept, or below a minimum,
// and logs warnings and accepted findings. It is skipped if nothing got as far as a
// plan. The test itself fails if that holds for every type, if the search of a type
// ended before each argument was tried, if no create succeeded in spite of Apply, or
// if an object could not be deleted.
func Run(t *testing.T, options Options) {
	t.Helper()
	converted, err := options.internal()
	if err != nil {
		t.Fatal(err)
	}
	ctx, release := contextWithCleanupTime(t)
	defer failIfCutShort(ctx, t, release)

	var subtests []*subtest
	converted.Narrow = func(types []string) (selected []string) {
		for _, name := range types {
			if s := startSubtest(t, name); s != nil {
				subtests, selected = append(subtests, s), append(selected, name)
			}
		}
		return selected
	}
	result, err := checker.Run(ctx, converted)
	for _, s := range subtests {
		s.result <- result
		<-s.ended
	}
	if err != nil {
		t.Error(printable.Lines(err.Error()))
	}
	if result == nil || len(subtests) == 0 {
		return
	}
	summary := result.Summary()
	if incomplete := result.Incomplete(); incomplete != nil {
		t.Errorf("%s\n%s", summary, printable.Lines(incomplete.Error()))
	} else if result.Sweep != "" {
		t.Error(summary)
	} else {
		t.Log(summary)
	}
}

// A subtest waits for the result of the search that all share. Starting it is
// the only way to learn whether go test's flags select it.
type subtest struct {
	result chan *report.Report
	ended  chan struct{}
}

// startSubtest returns nil for one that is not selected.
func startSubtest(t *testing.T, resource string) *subtest {
	s := &subtest{result: make(chan *report.Report), ended: make(chan struct{})}
	started := make(chan struct{})
	go func() {
		defer close(s.ended)
		t.Run(resource, func(t *testing.T) {
			close(started)
			reportResource(t, resource, <-s.result)
		})
	}()
	select {
	case <-started:
		return s
	case <-s.ended:
		return nil
	}
}

func reportResource(t *testing.T, resource string, result *report.Report) {
	if result == nil {
		t.Skip("not checked: the check could not run")
	}
	for _, found := range result.FindingsOf(resource) {
		logFinding(t, found, found.Fails())
	}
	for _, r := range result.Resources {
		if r.Resource != resource {
			continue
		}
		if r.Status == report.NotChecked {
			t.Skip(r.Summary())
		}
		t.Log(r.Summary())
		if r.Shortfall != "" || r.Status == report.Incomplete {
			t.Fail()
		}
	}
}

func logFinding(t *testing.T, found finding.Finding, fails bool) {
	t.Helper()
	t.Log("\n" + found.Text())
	if fails {
		t.Fail()
	}
}
