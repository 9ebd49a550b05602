package statefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestOnlyManagedInstancesAreRead(t *testing.T) {
	name := filepath.Join(t.TempDir(), "terraform.tfstate")
	read := func(content string) ([]Instance, error) {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return Read(name)
	}
	if _, err := Read(name); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: got %v", err)
	}
	got, err := read(`{"version": 4, "resources": [
		{"mode": "data", "type": "a", "name": "d", "instances": [{"attributes": {}}]},
		{"mode": "managed", "type": "a", "name": "m", "instances": [{"schema_version": 2, "attributes": {"n":1}, "private": "eA=="}]}]}`)
	want := []Instance{{Type: "a", Name: "m", SchemaVersion: 2, Attributes: []byte(`{"n":1}`), Private: []byte("x")}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if got, err := read(""); err != nil || len(got) > 0 {
		t.Errorf("an empty file: got %+v, %v", got, err)
	}
	for _, content := range []string{`{"resources": [`, `{"encrypted_data": "eA=="}`} {
		if _, err := read(content); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", content, err)
		}
	}
}
