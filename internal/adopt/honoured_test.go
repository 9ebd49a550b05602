package adopt

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/asplanned/internal/provider"
	"terraform.local/asplanned/internal/release/family"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func settingNames(prefix string, block *tfprotov6.SchemaBlock) []string {
	var names []string
	for _, attribute := range block.Attributes {
		names = append(names, prefix+attribute.Name)
	}
	for _, nested := range block.BlockTypes {
		names = append(append(names, prefix+nested.TypeName), settingNames(prefix+nested.TypeName+".", nested.Block)...)
	}
	return sorted(names)
}

func TestAdoptKnowsExactlyWhatTheProviderOffers(t *testing.T) {
	schema, err := provider.NewServer(time.Now).GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		t.Fatal(err)
	}
	settings := settingNames("", schema.Provider.Block)
	if flag.Lookup("update").Value.String() == "true" {
		if err := os.WriteFile("honoured.txt", []byte(strings.Join(settings, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for what, lists := range map[string][2][]string{
		"settings (rewrite honoured.txt with -update)": {settings, strings.Fields(honouredList)},
		"resources": {slices.Sorted(maps.Keys(schema.ResourceSchemas)), family.Types()},
		"functions": {slices.Sorted(maps.Keys(schema.Functions)), sorted(timeFunctions)},
	} {
		if diff := cmp.Diff(lists[0], lists[1]); diff != "" {
			t.Errorf("%s (-provider +adopt):\n%s", what, diff)
		}
	}
}

// An option that is missing from ownOptions would fail --check, and one too many would let a copy drift.
func TestOwnOptionsAreThoseThatTheOfficialProviderLacks(t *testing.T) {
	t.Parallel()
	m := clitest.NewModule(t)
	m.MirrorOfficial(tools.KubernetesProvider)
	m.Write("main.tf", `provider "kubernetes" {}`)
	m.Run("init")
	var schemas tfjson.ProviderSchemas
	if err := json.Unmarshal([]byte(m.Run("providers", "schema", "-json").Stdout), &schemas); err != nil || len(schemas.Schemas) != 1 {
		t.Fatalf("%d schemas, %v", len(schemas.Schemas), err)
	}
	official := slices.Collect(maps.Values(schemas.Schemas))[0].ConfigSchema.Block
	for _, path := range strings.Fields(honouredList) {
		name, isKubernetes := strings.CutPrefix(path, "kubernetes.")
		isOwn := official.Attributes[name] == nil && official.NestedBlocks[name] == nil
		if isKubernetes && !strings.Contains(name, ".") && isOwn != slices.Contains(ownOptions, path) {
			t.Errorf("%s: only ours has it: %v; correct ownOptions", path, isOwn)
		}
	}
}
