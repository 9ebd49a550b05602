package report

import (
	"encoding/json"
	"time"
)

// Events returns the diagnoses as warnings in the stream that a CLI writes under -json.
func (r Report) Events(now time.Time) []byte {
	type diagnostic struct {
		Severity string `json:"severity"`
		Summary  string `json:"summary"`
		Detail   string `json:"detail"`
		Address  string `json:"address,omitempty"`
	}
	type event struct {
		Level      string     `json:"@level"`
		Message    string     `json:"@message"`
		Module     string     `json:"@module"`
		Timestamp  time.Time  `json:"@timestamp"`
		Type       string     `json:"type"`
		Diagnostic diagnostic `json:"diagnostic"`
	}
	var stream []byte
	for _, e := range r.entries() {
		summary := "asplanned: " + e.title()
		warning := diagnostic{"warning", summary, e.detail(), e.module.safe(e.Object().Address())}
		// strings cannot fail
		line, _ := json.Marshal(event{"warn", "Warning: " + summary, "asplanned", now, "diagnostic", warning})
		stream = append(append(stream, line...), '\n')
	}
	return stream
}
