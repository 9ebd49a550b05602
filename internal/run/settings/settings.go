// Package settings reads the blocks of asplanned.hcl that `asplanned run` acts on.
package settings

import (
	"terraform.local/asplanned/internal/run/mend"
	"terraform.local/asplanned/internal/run/route"
)

// A File is plain data, which reaches the shims as JSON.
type File struct {
	// Name is empty if there is no settings file.
	Name   string
	Routes []route.Block
	Mends  []mend.Mend
}
