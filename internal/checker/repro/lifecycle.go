package repro

import (
	"fmt"
	"strings"
)

const dependentAddress = "terraform_data.dependent"

func (r Repro) lifecycleBlock() string {
	if !r.Scenario.HasLifecycle() {
		return ""
	}
	var arguments string
	if r.Scenario.CreateBeforeDestroy {
		arguments = "create_before_destroy = true\n"
	}
	if ignored := r.Scenario.IgnoreChanges; len(ignored) > 0 {
		arguments += "ignore_changes = [" + strings.Join(ignored, ", ") + "]\n"
	}
	return "lifecycle {\n" + arguments + "}\n"
}

func (r Repro) dependentResource() string {
	if r.Dependent == "" {
		return ""
	}
	return fmt.Sprintf("\n# It lags by one apply.\nresource \"terraform_data\" \"dependent\" {\ninput = %s.%s\n}\n", r.Address(), r.Dependent)
}
