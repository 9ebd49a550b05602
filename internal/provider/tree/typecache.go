package tree

import (
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// A typeCache holds the types that were parsed last. A dynamic value brings its
// type along in every call, and reading that costs more than reading the value.
type typeCache struct {
	mu    sync.Mutex
	types map[string]tftypes.Type
	size  int // of the keys
}

// typeCacheSize is the length of notation at which the cache starts anew.
const typeCacheSize = 256 << 10

var writtenTypes typeCache

// parse reads a type's JSON notation. Callers share the result, and must not change it.
func (c *typeCache) parse(written string) (tftypes.Type, error) {
	c.mu.Lock()
	typ, ok := c.types[written]
	c.mu.Unlock()
	if ok {
		return typ, nil
	}
	notation, err := ParseJSON([]byte(written))
	if err != nil {
		return nil, fmt.Errorf("reading a type: %w", err)
	}
	if typ, err = parseType(notation); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.types == nil || c.size > typeCacheSize {
		c.types, c.size = map[string]tftypes.Type{}, 0
	}
	c.types[written], c.size = typ, c.size+len(written)
	return typ, nil
}
