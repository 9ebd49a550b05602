package vault

import (
	"net/http"
	"testing"
)

func TestServerTakesChangesAndReportsErrors(t *testing.T) {
	s := New(t)
	if err := s.Request(t.Context(), http.MethodGet, "sys/mounts/pki", ""); err == nil {
		t.Fatal("a mount that does not exist was found")
	}
	if err := s.Request(t.Context(), http.MethodPost, "sys/mounts/pki", `{"type": "pki"}`); err != nil {
		t.Fatal(err)
	}
}
