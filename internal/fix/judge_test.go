package fix

import (
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
)

func TestACureThatAddsAChangeIsTakenBack(t *testing.T) {
	// No reference leads from the literal to the second resource, which reads it from the file.
	const main = `
resource "mock_legacy_respelt" "a" { ttl = "90m" }
resource "terraform_data" "reader" { input = filemd5("main.tf") }
`
	m := newModule(t, "main.tf", main)
	m.Apply()
	clitest.ExpectText(t, m.fix("--yes"), "the plan then has a new change of terraform_data.reader")
	m.expectFile("main.tf", main)
	m.wrapped.ExpectEmptyPlan()
}
