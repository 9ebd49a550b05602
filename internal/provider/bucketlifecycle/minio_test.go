package bucketlifecycle_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/minio"
)

// One server carries the shared case and what else MinIO must show.
func TestCaseCompatibleStoreAppliesOnMinIO(t *testing.T) {
	t.Parallel()
	clitest.SkipIfShort(t)
	server, err := minio.Start(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Stop()
	b := newBed(t)
	b.Must(server.AddBucket(t.Context(), "bucket"))
	b.Connect(server.Arguments())

	b.Converge(clitest.ReadFile(t, "testdata/compatible-store.tf"))
	if diff := cmp.Diff([]string{servedXML("r0", "<Prefix>a</Prefix>", daysXML(90))}, served(t, server.Client, "bucket")); diff != "" {
		t.Errorf("MinIO's rules (-want +got):\n%s", diff)
	}
	onlyAbortIsNew := configuration(rule("r0", `filter { prefix = "a" }`, expireAfter(90), abort))
	b.Write("main.tf", onlyAbortIsNew)
	clitest.ExpectText(t, b.Apply(), `did not keep abort_incomplete_multipart_upload of rule "r0"`)
	b.ExpectPlan(update)

	for _, config := range []string{
		configuration(
			rule("all", "expiration { expired_object_delete_marker = true }"),
			rule("tagged", block("filter", `and { tags = { k = "v" } }`), `expiration { date = "2040-01-01T01:00:00+01:00" }`),
			rule("sized", block("filter", block("and", `prefix = "p/"`, `tags = { a = "1", b = "2" }`, "object_size_greater_than = 5", "object_size_less_than = 9")),
				expireAfter(1)),
			rule("versions", `filter { object_size_less_than = 9 }`, block("noncurrent_version_expiration", "noncurrent_days = 3", "newer_noncurrent_versions = 2")),
		),
		configuration(rule("old", `prefix = "p/"`, expireAfter(1))),
		clitest.ReadFile(t, "testdata/rule-insertion.tf"),
	} {
		if result := b.Converge(config); strings.Contains(result.Text(), "Warning") {
			t.Errorf("MinIO keeps all of these rules, yet:\n%s", result.Output())
		}
	}
	b.Converge(clitest.ReadFile(t, "testdata/rule-insertion.tf"), "-var=step=2")

	b.Write("main.tf", configuration(rule("cold", glacier("days = 1"))))
	b.FailApply("InvalidStorageClass")
	b.Run("destroy", "-auto-approve")
	b.ExpectResources()
}
