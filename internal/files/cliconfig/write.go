package cliconfig

import (
	"bytes"
	"maps"
	"slices"
)

// Render writes the configuration as one file, with its secrets.
func (c Config) Render() []byte {
	var out bytes.Buffer
	for _, setting := range c.others {
		writeItem(&out, setting, slices.Contains(labelledBlocks, setting.name))
	}
	if c.Installation != nil {
		writeItem(&out, c.Installation.block(), false)
	}
	return out.Bytes()
}

func (i Installation) block() item {
	overrides := item{name: "dev_overrides"}
	for _, source := range slices.Sorted(maps.Keys(i.DevOverrides)) {
		overrides.body = append(overrides.body, stringArgument(source, i.DevOverrides[source]))
	}
	block := item{name: "provider_installation", body: []item{overrides}}
	for _, method := range i.Methods {
		block.body = append(block.body, method.block)
	}
	return block
}

// WithDevOverrides returns a copy that has these overrides in place of its own.
func (c Config) WithDevOverrides(overrides map[string]string) Config {
	methods := []Method{{Kind: "direct", block: item{name: "direct"}}}
	if c.Installation != nil {
		methods = c.Installation.Methods
	}
	c.Installation = &Installation{DevOverrides: overrides, Methods: methods}
	return c
}
