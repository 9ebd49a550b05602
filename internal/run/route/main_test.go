package route

import (
	"os"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }
