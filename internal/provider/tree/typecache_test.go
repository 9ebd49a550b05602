package tree

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

func TestTheTypeCacheAnswersAlikeAndStaysBounded(t *testing.T) {
	var cache typeCache
	for i := range 2000 {
		name := fmt.Sprint(strings.Repeat("a", 1000), i/2)
		got, err := cache.parse(`["object",{"` + name + `":"string"}]`)
		if want := (tftypes.Object{AttributeTypes: map[string]tftypes.Type{name: tftypes.String}}); err != nil || !got.Equal(want) {
			t.Fatalf("type %d is %v, %v", i, got, err)
		}
	}
	if held := len(cache.types); held == 0 || held > typeCacheSize/1000 {
		t.Errorf("the cache holds %d types of 1 kB", held)
	}
}
