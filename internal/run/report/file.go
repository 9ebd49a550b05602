package report

import "encoding/json"

// Version is that of the report's JSON.
const Version = 1

// File returns the content of the --report file of that name.
func (r Run) File(name string) ([]byte, error) {
	return json.Marshal(map[string]any{"version": Version, "diagnoses": []string{}})
}
