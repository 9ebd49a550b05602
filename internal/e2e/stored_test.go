package e2e_test

import (
	"bytes"
	"encoding/base64"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/testbed/awsmodel"
	"terraform.local/asplanned/internal/testbed/awstest"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
)

var store = flag.Bool("store", false, "write the state and the report of each stored configuration that has none")

// storedFile returns the path of a file in a stored folder. With -store, a missing one is taken from today's module.
func storedFile(t *testing.T, folder, module, name string) string {
	t.Helper()
	file := filepath.Join(folder, name)
	if _, err := os.Stat(file); *store && os.IsNotExist(err) {
		must(t, os.WriteFile(file, []byte(clitest.ReadFile(t, filepath.Join(module, name))), 0o644))
	}
	return file
}

var uid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

var (
	// An AWS resource draws its instance ID at random.
	instanceID = regexp.MustCompile(`("asplanned_instance_v1"):"[^"]+"`)
	asText     = cmp.Transformer("text", func(b []byte) string { return instanceID.ReplaceAllString(string(b), "$1") })
	// The model numbers ARNs in the order of the creates, which run side by side.
	withoutSerial = cmp.FilterValues(
		func(a, b string) bool { return strings.HasPrefix(a, "arn:") && strings.HasPrefix(b, "arn:") },
		cmp.Transformer("arn", func(arn string) string { return uid.ReplaceAllString(arn, "SERIAL") }))
)

// Today's provider first takes the steps that made the stored state, which also
// puts the objects on the servers. The stored state then takes the place of
// today's. It must plan the same, and one refresh must bring it to the same
// attributes and private data, so a new format needs a migration.
func TestStoredStatesOpenWhole(t *testing.T) {
	t.Parallel()
	folders, err := filepath.Glob(filepath.Join(repository, "testdata/stored/*/provider"))
	if err != nil || len(folders) == 0 {
		t.Fatalf("found %v: %v", folders, err)
	}
	for _, folder := range folders {
		version := filepath.Base(filepath.Dir(folder))
		t.Run(version, func(t *testing.T) {
			c := clitest.SharedCluster(t)
			_, err := c.Create(t.Context(), "/api/v1/namespaces", "metadata: {name: stored-"+strings.ReplaceAll(version, ".", "-")+"}")
			must(t, err)
			b := awstest.New(t, awsmodel.Options{})
			b.Write("provider.tf", cli.Requiring(release.Name)+fmt.Sprintf(
				"provider \"asplanned\" {\nkubernetes { config_path = %q }\naws {\n%s\n}\n}\n", c.Kubeconfig, b.Model.Arguments(awsmodel.Region)))
			b.Converge(clitest.ReadFile(t, filepath.Join(folder, "main.tf")))
			b.Clock.Advance(48 * time.Hour)
			b.Apply("-refresh-only")
			today, err := b.State()
			must(t, err)

			stored := clitest.ReadFile(t, storedFile(t, folder, b.Dir, cli.StateFile))
			b.Write(cli.StateFile, stored)
			b.Write(cli.StateFile, withUIDsOf(t, today, b, stored))

			// Without a refresh, only private data says that the rotation is due.
			due := map[string]string{"time_rotating.due": "delete,create"}
			b.ExpectPlan(due, "-refresh=false")
			b.ExpectPlan(due)
			b.Apply("-refresh-only")
			opened, err := b.State()
			must(t, err)
			if diff := cmp.Diff(today, opened, asText, withoutSerial); diff != "" {
				t.Errorf("the stored state (+) did not come to today's (-):\n%s", diff)
			}
		})
	}
}

// withUIDsOf gives the module's state, whose text is stored, the UIDs that this
// cluster drew for the same objects.
func withUIDsOf(t *testing.T, today map[string]cli.Instance, b *awstest.Bed, stored string) string {
	t.Helper()
	instances, err := b.State()
	must(t, err)
	for address, instance := range instances {
		if old := uid.Find(instance.Private); old != nil {
			drawn := uid.Find(today[address].Private)
			stored = strings.NewReplacer(
				string(old), string(drawn),
				base64.StdEncoding.EncodeToString(instance.Private), base64.StdEncoding.EncodeToString(bytes.ReplaceAll(instance.Private, old, drawn)),
			).Replace(stored)
		}
	}
	return stored
}
