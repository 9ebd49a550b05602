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
	if workflow == nil {
		t.Fatal("the guide holds no workflow")
	}
	cmd := exec.CommandContext(t.Context(), clitest.Tool(t, tools.Actionlint), "-")
	cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(workflow[1])
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
