package shim

import (
	"context"
	"os"
	"sync"

	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// schemas gives the locked provider's schema. A CLI asks only the first instance of
// a provider for it, so that shim leaves the reply in a file for the others, and
// for the diagnosis.
type schemas struct {
	file string
	// catalog is read when a call first needs it.
	catalog   func() (*protocol.Catalog, error)
	resources sync.Map // type → func() (*schema.Resource, error)
}

func newSchemas(config Config, official *child) *schemas {
	s := &schemas{file: record.SchemaFile(config.CommandDir, config.Address)}
	s.catalog = sync.OnceValues(func() (*protocol.Catalog, error) {
		encoded, err := os.ReadFile(s.file)
		if err != nil {
			// No call of the CLI may cancel what all later calls depend on.
			encoded, err = official.invoke(context.Background(), protocol.GetSchema, "", nil)
		}
		if err != nil {
			return nil, err
		}
		return protocol.DecodeCatalog(encoded, official.Protocol)
	})
	return s
}

// resource returns the schema of a resource type.
func (s *schemas) resource(name string) (*schema.Resource, error) {
	decode, _ := s.resources.LoadOrStore(name, sync.OnceValues(func() (*schema.Resource, error) {
		catalog, err := s.catalog()
		if err != nil {
			return nil, err
		}
		return catalog.Resource(name)
	}))
	return decode.(func() (*schema.Resource, error))()
}

// keep stores the reply of the command's first shim. The CLI starts no other for
// this provider until that one has answered, so nobody reads half a file.
func (s *schemas) keep(reply []byte) {
	if _, err := os.Stat(s.file); err == nil {
		return
	}
	if os.WriteFile(s.file, reply, 0o600) != nil {
		_ = os.Remove(s.file) // without the file, a shim asks its provider
	}
}
