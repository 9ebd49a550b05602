package settings

import "testing"

func TestAFileMayHoldTheBlocksOfRun(t *testing.T) {
	const content = "route \"time_*\" {}\nmend \"shop_rules\" \"bucket\" {\n  recompute_when = [zones]\n}\n"
	if _, err := Parse([]byte(content), FileName, lookupEnv); err != nil {
		t.Fatal(err)
	}
}
