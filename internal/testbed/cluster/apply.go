package cluster

import (
	"context"
	"net/http"
	"strings"
)

// Apply makes a forced server-side apply of an object, in YAML or JSON. The path
// may end in a query, such as "?fieldManager=other&dryRun=All".
func (c *Cluster) Apply(ctx context.Context, path, object string) (Object, error) {
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	return c.object(ctx, http.MethodPatch, path+separator+"force=true", "application/apply-patch+yaml", object)
}
