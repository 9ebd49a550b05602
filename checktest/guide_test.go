package checktest_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestTheGuidesWorkflowPassesActionlint(t *testing.T) {
	t.Parallel()
	workflow := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(clitest.ReadFile(t, "../docs/checker-ci.md"))
	actionlint, err := tools.Actionlint.Path()
	if err != nil || workflow == nil {
		t.Fatalf("want actionlint (%v) and a workflow", err)
	}
	cmd := exec.CommandContext(t.Context(), actionlint, "-")
	cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(workflow[1])
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
