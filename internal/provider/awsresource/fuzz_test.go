package awsresource

import (
	"strings"
	"testing"
)

func FuzzAnImportIDLosesNothingButItsRegion(f *testing.F) {
	for _, seed := range []string{
		"", "bucket", "bucket,123456789012@eu-west-1", "group/a@b@us-gov-west-1", "group/me@example.com", "@us-east-1", "a\nb@us-east-1",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, id string) {
		rest, region := splitRegion(id)
		if whole := rest + "@" + region; (region == "" && rest != id) || (region != "" && whole != id) || strings.ContainsAny(region, "@/,") {
			t.Errorf("%q became %q in the region %q", id, rest, region)
		}
		if rest, region := splitRegion(id + "@eu-west-1"); rest != id || region != "eu-west-1" {
			t.Errorf("%q with a region became %q in the region %q", id, rest, region)
		}
	})
}
