// Package planfile reads what a saved plan holds and its JSON does not, such as how it was asked for.
//
// The file is a zip archive. Its format is not an interface, but the few fields that are read
// here are the same from Terraform 0.15 on, and in OpenTofu.
package planfile

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/protobuf/encoding/protowire"
)

// MaxBytes limits what is unpacked of one entry of the archive.
const MaxBytes = 1 << 30

// A Mode is what a plan is for.
type Mode uint64

// The modes, with their numbers in the file.
const (
	Normal Mode = iota
	Destroy
	RefreshOnly
)

// A Request is how a plan was asked for.
type Request struct {
	Mode Mode
	// Targets and Excludes hold the addresses of -target, and of OpenTofu's -exclude.
	Targets, Excludes []string
	// Variables holds those that were set, but for the ephemeral ones.
	Variables map[string]cty.Value
	// Workspace is empty if the file does not say.
	Workspace string
}

// The numbers of the fields, in the message Plan and in those below it.
const (
	versionField    = 1
	variablesField  = 2
	targetsField    = 5
	excludesField   = 6
	backendField    = 13
	modeField       = 17
	stateStoreField = 29

	keyField, valueField = 1, 2 // of a map's entry
	msgpackField         = 1    // of a DynamicValue
	workspaceField       = 3    // of a Backend or a StateStore

	knownVersion = 3
)

// ReadRequest reads a saved plan. An encrypted one, or the bookmark of a remote run, is an error.
func ReadRequest(name string) (Request, error) {
	archive, err := zip.OpenReader(name)
	if errors.Is(err, zip.ErrFormat) {
		return Request{}, errors.New("the saved plan is encrypted or belongs to a remote run, so its mode and targets cannot be read")
	}
	if err != nil {
		return Request{}, err
	}
	defer archive.Close()
	encoded, err := readEntry(archive, "tfplan")
	if err != nil {
		return Request{}, fmt.Errorf("cannot read the saved plan: %w", err)
	}
	return decodeRequest(encoded)
}

func readEntry(archive fs.FS, name string) ([]byte, error) {
	entry, err := archive.Open(name)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	// The archive's reader fails an entry that is larger than it says.
	if info, err := entry.Stat(); err != nil || info.Size() > MaxBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, MaxBytes>>20)
	}
	return io.ReadAll(entry)
}

func decodeRequest(encoded []byte) (Request, error) {
	plan, err := decodeMessage(encoded)
	if err != nil || plan.number(versionField) != knownVersion || plan.number(modeField) > uint64(RefreshOnly) {
		return Request{}, errors.New("the saved plan has a format that this asplanned does not know")
	}
	request := Request{
		Mode: Mode(plan.number(modeField)), Targets: plan.texts(targetsField), Excludes: plan.texts(excludesField),
		Variables: map[string]cty.Value{},
	}
	for _, store := range append(plan.children(backendField), plan.children(stateStoreField)...) {
		request.Workspace = string(store.bytes(workspaceField))
	}
	for _, entry := range plan.children(variablesField) {
		name := string(entry.bytes(keyField))
		holder, _ := decodeMessage(entry.bytes(valueField)) // one that is not valid has no value
		if len(holder.bytes(msgpackField)) == 0 {
			continue // OpenTofu lists an ephemeral variable without its value
		}
		if request.Variables[name], err = msgpack.Unmarshal(holder.bytes(msgpackField), cty.DynamicPseudoType); err != nil {
			return Request{}, fmt.Errorf("the variable %q in the saved plan cannot be read", name)
		}
	}
	return request, nil
}

// A message holds the occurrences of each field of a protocol buffer. A number stays encoded.
type message map[protowire.Number][][]byte

func decodeMessage(encoded []byte) (message, error) {
	m := message{}
	for len(encoded) > 0 {
		number, kind, length := protowire.ConsumeField(encoded)
		if length < 0 {
			return nil, protowire.ParseError(length)
		}
		_, _, tagLength := protowire.ConsumeTag(encoded)
		content := encoded[tagLength:length]
		if kind == protowire.BytesType {
			content, _ = protowire.ConsumeBytes(content)
		}
		m[number], encoded = append(m[number], content), encoded[length:]
	}
	return m, nil
}

func (m message) bytes(field protowire.Number) []byte {
	if all := m[field]; len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
}

func (m message) number(field protowire.Number) uint64 {
	number, _ := protowire.ConsumeVarint(m.bytes(field)) // 0 if it is not set
	return number
}

func (m message) texts(field protowire.Number) (texts []string) {
	for _, content := range m[field] {
		texts = append(texts, string(content))
	}
	return texts
}

func (m message) children(field protowire.Number) (children []message) {
	for _, content := range m[field] {
		if child, err := decodeMessage(content); err == nil {
			children = append(children, child)
		}
	}
	return children
}
