package route

import (
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/release/family"
	"terraform.local/asplanned/internal/settings"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/runtest"
	"terraform.local/asplanned/internal/wire/schema"
)

var update = flag.Bool("update", false, "rewrite outlines.json")

func TestOutlinesAndOptionsAreThoseOfOurProvider(t *testing.T) {
	catalog := runtest.Must(start(t, clitest.Build(t, cli.ProviderPackage)).catalog(t.Context()))
	if !slices.Equal(catalog.Resources(), family.Types()) {
		t.Errorf("the provider has %v, and package family lists %v", catalog.Resources(), family.Types())
	}
	outlines := map[string]outline{}
	for _, name := range catalog.Resources() {
		outlines[name] = outlineOf(runtest.Must(catalog.Resource(name)))
	}
	for name, option := range settings.Options {
		if field := catalog.Provider.Field(string(option.Family)).Nested.Field(name); field == nil || !field.Type.Equals(option.Type) {
			t.Errorf("the provider's %s block has no %s of type %s", option.Family, name, option.Type.FriendlyName())
		}
	}
	if *update {
		// One line for each field keeps the file short.
		text := regexp.MustCompile(`\n {8}|\n {6}(})`).ReplaceAll(runtest.Must(json.MarshalIndent(outlines, "", "  ")), []byte(" $1"))
		if err := os.WriteFile("outlines.json", append(text, '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	if diff := cmp.Diff(outlines, ourOutlines()); diff != "" {
		t.Errorf("rewrite outlines.json with -update (-provider +file):\n%s", diff)
	}
}

func TestARouteIsAvailableWhereTheStateCanPass(t *testing.T) {
	const official = "registry.terraform.io/hashicorp/aws"
	schedule := func(version int64, further ...*schema.Field) *schema.Resource {
		return &schema.Resource{Name: "aws_autoscaling_schedule", Version: version, Object: schema.NewObject(append(further,
			&schema.Field{Name: "id", Type: cty.String, Optional: true, Computed: true},
			&schema.Field{Name: "autoscaling_group_name", Type: cty.String, Required: true},
		)...)}
	}
	name := &schema.Field{Name: "scheduled_action_name", Type: cty.String, Required: true}
	if !Available(official, schedule(0, name)) {
		t.Error("a schema that only lacks optional attributes is refused")
	}
	if Available("registry.terraform.io/acme/aws", schedule(0, name)) {
		t.Error("a stranger's provider is accepted")
	}
	for difference, locked := range map[string]*schema.Resource{
		"another version":      schedule(1, name),
		"a further attribute":  schedule(0, name, &schema.Field{Name: "tags", Type: cty.String, Optional: true}),
		"another type":         schedule(0, name, &schema.Field{Name: "min_size", Type: cty.String, Optional: true, Computed: true}),
		"not computed":         schedule(0, name, &schema.Field{Name: "min_size", Type: cty.Number, Optional: true}),
		"no required argument": schedule(0),
		"not our type":         {Name: "aws_instance", Object: schema.NewObject()},
	} {
		if Available(official, locked) {
			t.Errorf("%s is accepted", difference)
		}
	}
}
