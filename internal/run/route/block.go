// Package route hands resource types of an official provider to ours.
package route

import "encoding/json"

// A Block is a `route` block of the settings.
type Block struct {
	// Pattern is a resource type, or a pattern for path.Match.
	Pattern string
	// Options holds the block's arguments, each as plain JSON.
	Options map[string]json.RawMessage
	// Where is the block's file and line, as in asplanned.hcl:3.
	Where string
}
