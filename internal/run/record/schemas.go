package record

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"terraform.local/asplanned/internal/wire/protocol"
	"terraform.local/asplanned/internal/wire/schema"
)

// SchemaFile is where the first shim of a provider leaves its reply to GetSchema, in a command's folder.
func SchemaFile(commandDir, address string) string {
	return filepath.Join(commandDir, url.QueryEscape(address)+".schema")
}

// LoadSchemas reads the schemas of all providers, or only of those that were asked about a resource.
// One that cannot be read is left out, and its calls then count as not checked.
func (r *Recording) LoadSchemas(commandDir string, all bool) {
	r.Schemas = map[string][]byte{}
	for _, p := range r.processes() {
		address := p.Provider.Address
		if _, loaded := r.Schemas[address]; loaded || !all && !p.changesSomething() {
			continue
		}
		if encoded, err := os.ReadFile(SchemaFile(commandDir, address)); err == nil {
			r.Schemas[address] = encoded
		}
	}
}

// Catalogs decodes the schemas of a recording as they are asked for. It is for one goroutine.
type Catalogs struct {
	recording Recording
	catalogs  map[string]*protocol.Catalog
	resources map[[2]string]*schema.Resource
}

// Catalogs returns a reader of the recording's schemas.
func (r Recording) Catalogs() *Catalogs {
	return &Catalogs{r, map[string]*protocol.Catalog{}, map[[2]string]*schema.Resource{}}
}

func (c *Catalogs) catalog(address string) (*protocol.Catalog, error) {
	if catalog := c.catalogs[address]; catalog != nil {
		return catalog, nil
	}
	for _, p := range c.recording.processes() {
		if encoded, ok := c.recording.Schemas[address]; ok && p.Provider.Address == address {
			catalog, err := protocol.DecodeCatalog(encoded, p.Protocol)
			if err == nil {
				c.catalogs[address] = catalog
			}
			return catalog, err
		}
	}
	return nil, fmt.Errorf("the schema of %s was not recorded", address)
}

// Resource returns the schema of a provider's resource type.
func (c *Catalogs) Resource(address, resourceType string) (*schema.Resource, error) {
	key := [2]string{address, resourceType}
	if resource := c.resources[key]; resource != nil {
		return resource, nil
	}
	catalog, err := c.catalog(address)
	if err != nil {
		return nil, err
	}
	c.resources[key], err = catalog.Resource(resourceType)
	return c.resources[key], err
}
