package mock

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// A Store holds the server's objects. Null stands for no object.
type Store interface {
	Get(id string, t cty.Type) cty.Value
	Put(id string, object cty.Value, t cty.Type)
}

// Memory is a Store for one goroutine.
type Memory map[string]cty.Value

// Get returns an object.
func (m Memory) Get(id string, t cty.Type) cty.Value {
	if object, ok := m[id]; ok {
		return object
	}
	return cty.NullVal(t)
}

// Put stores or removes an object.
func (m Memory) Put(id string, object cty.Value, _ cty.Type) {
	m[id] = object
	if object.IsNull() {
		delete(m, id)
	}
}

type folder string

func (f folder) file(id string) string { return filepath.Join(string(f), filepath.Base(id)+".json") }

func (f folder) Get(id string, t cty.Type) cty.Value {
	content, err := os.ReadFile(f.file(id))
	if errors.Is(err, fs.ErrNotExist) {
		return cty.NullVal(t)
	}
	return must(ctyjson.Unmarshal(must(content, err), t))
}

func (f folder) Put(id string, object cty.Value, t cty.Type) {
	var err error
	if object.IsNull() {
		err = os.RemoveAll(f.file(id))
	} else {
		err = os.WriteFile(f.file(id), must(ctyjson.Marshal(object, t)), 0o600)
	}
	if err != nil {
		panic(err)
	}
}
