package shim

import (
	"context"
	"os"
	"strconv"
	"sync"

	"terraform.local/asplanned/internal/run/record"
	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// schemas gives the locked provider's schema. A CLI asks only the first instance of
// a provider for it, so that shim leaves the reply in a file for the others, and
// for the diagnosis.
type schemas struct {
	file     string
	official *child
	replays  bool
	// catalog is read when a call first needs it.
	catalog   func() (*protocol.Catalog, error)
	resources sync.Map // type → func() (*schema.Resource, error)
}

func newSchemas(config Config, official *child) *schemas {
	s := &schemas{file: record.SchemaFile(config.CommandDir, config.Address), official: official, replays: config.Replays}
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

// Beside the schema lie the identity schemas and the version of the protocol, in files with these endings.
const (
	identitySuffix = ".identity"
	protocolSuffix = ".protocol"
)

// ask answers GetSchema or GetIdentitySchemas.
func (s *schemas) ask(ctx context.Context, method protocol.Method, request []byte) ([]byte, error) {
	file := s.file
	if method == protocol.GetIdentitySchemas {
		file += identitySuffix
	}
	if s.replays {
		if reply, err := os.ReadFile(file); err == nil {
			return reply, nil
		}
	}
	reply, err := s.official.invoke(ctx, method, "", request)
	if err == nil {
		keep(file, reply)
		keep(s.file+protocolSuffix, []byte(strconv.Itoa(s.official.Protocol)))
	}
	return reply, err
}

// keep stores what the command's first shim has learnt. The CLI starts no other for
// this provider until that one has answered, so nobody reads half a file.
func keep(file string, content []byte) {
	if _, err := os.Stat(file); err == nil {
		return
	}
	if os.WriteFile(file, content, 0o600) != nil {
		_ = os.Remove(file) // without the file, a shim asks its provider
	}
}

// InheritSchemas gives a command the schemas that a provider told an earlier one, and reports whether there were any.
func InheritSchemas(fromDir, toDir, address string) bool {
	from, to := record.SchemaFile(fromDir, address), record.SchemaFile(toDir, address)
	_ = os.Link(from+identitySuffix, to+identitySuffix) // an older CLI or provider has none
	return os.Link(from+protocolSuffix, to+protocolSuffix) == nil && os.Link(from, to) == nil
}

// inheritedProtocol returns the provider's protocol, if that is known without starting it.
func inheritedProtocol(config Config) (version int, ok bool) {
	if !config.Replays {
		return 0, false
	}
	text, _ := os.ReadFile(record.SchemaFile(config.CommandDir, config.Address) + protocolSuffix) // an empty one is no number
	version, err := strconv.Atoi(string(text))
	return version, err == nil
}
