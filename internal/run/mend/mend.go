// Package mend cures faults of any provider, one attribute at a time.
package mend

// A Mend is a `mend` block of the settings.
type Mend struct {
	// Type is the resource type, and Path the attribute, as in node_pool.disk_size.
	Type, Path string
	// Where is the block's file and line, as in asplanned.hcl:3.
	Where string
}
