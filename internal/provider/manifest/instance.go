package manifest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/tree"
)

// An instance is one resource as Terraform stores it. A null state means that
// the resource does not exist.
type instance struct {
	state tree.Value
	// declared is the manifest that was last applied. The state's is the same,
	// unless it shows drift.
	declared tree.Value
	privateState
}

// privateState is what a resource keeps beyond the visible state.
type privateState struct {
	UID string `json:"uid,omitempty"`
	// Server is the address at which the object was last applied.
	Server string `json:"server,omitempty"`
	recordedAnswer
	// Unshown are the live object's differences that the state's manifest does not
	// show: those under computed_fields, and those that a failed update left.
	Unshown []tree.Edit `json:"unshown,omitempty"`
	// Reordered are the keyed lists whose items have changed places.
	Reordered []tree.Path `json:"reordered,omitempty"`
	// Unplanned are top-level fields that the server added to the planned object.
	// They stay out of it, or the plan after an apply would not be empty.
	Unplanned []string `json:"unplanned,omitempty"`
	// UpdateFailed says that an update failed after it may have reached the server.
	UpdateFailed bool `json:"unsettled,omitempty"`
	// CreateUnconfirmed says that the reply to the create was lost, so that an object
	// of this name may be somebody else's.
	CreateUnconfirmed bool `json:"create_unconfirmed,omitempty"`
	// Recreated says that somebody has made the object anew since it was last applied.
	Recreated bool `json:"recreated,omitempty"`
	// Imported is the object at the last refresh, while no manifest has been applied to it. See asImported.
	Imported tree.Value `json:"imported,omitzero"`
	// Generation is the object's at the last refresh or write. It is the same in every API version.
	Generation int64 `json:"generation,omitempty"`
}

// storedPrivateState is the JSON in private state.
type storedPrivateState struct {
	Version int `json:"version"`
	// Digest ties the rest to the state's manifest, so that it is dropped if
	// another provider has applied in between. It tells nothing that the state
	// does not show.
	Digest []byte `json:"digest"`
	// Declared is in Terraform's MessagePack, and only there while drift shows.
	Declared []byte `json:"declared,omitempty"`
	// Withheld are the nulls of the state's manifest that stand for masks.
	Withheld []tree.Path `json:"withheld,omitempty"`
	privateState
}

const privateVersion = 1

// officialPrefix and one byte for a bool make {"IsImported": bool} in
// MessagePack. That is the whole private state of hashicorp/kubernetes, which
// fails on anything else, but does not look at what follows.
const (
	officialPrefix = "\x81\xaaIsImported"
	msgpackFalse   = 0xc2
	msgpackTrue    = 0xc3
)

func (i instance) manifest() tree.Value { return i.state.Get("manifest") }

// refOf names the object of a state. An import has no manifest yet.
func refOf(state tree.Value) kube.Ref {
	if manifest := state.Get("manifest"); !manifest.IsNull() {
		return kube.RefOf(manifest)
	}
	return kube.RefOf(state.Get("object"))
}

func digest(manifest tree.Value) []byte {
	sum := sha256.Sum256(manifest.JSON())
	return sum[:16]
}

// private returns the instance's private state. shown is the manifest as Terraform stores it.
func (i instance) private(shown tree.Value) ([]byte, error) {
	if i.state.IsNull() {
		return nil, nil
	}
	stored := storedPrivateState{Version: privateVersion, Digest: digest(shown), privateState: i.privateState}
	stored.Withheld = slices.DeleteFunc(maskedPaths(i.manifest()), func(path tree.Path) bool {
		return !shown.At(path).IsNull()
	})
	if !i.declared.Equal(i.manifest()) {
		var err error
		if stored.Declared, err = tree.Encode(i.declared, tftypes.DynamicPseudoType); err != nil {
			return nil, err
		}
	}
	private := append([]byte(officialPrefix), msgpackFalse)
	if i.manifest().IsNull() {
		private[len(officialPrefix)] = msgpackTrue
	}
	encoded, err := json.Marshal(stored)
	return append(private, encoded...), err
}

// parsePrivate returns an empty value for private state that is not ours or is
// damaged: Read can rebuild all of it.
func parsePrivate(private []byte) (storedPrivateState, error) {
	rest, ok := bytes.CutPrefix(private, []byte(officialPrefix))
	if !ok || len(rest) == 0 {
		return storedPrivateState{}, nil
	}
	var stored storedPrivateState
	damaged := json.Unmarshal(rest[1:], &stored) != nil
	switch {
	case stored.Version > privateVersion:
		return storedPrivateState{}, fmt.Errorf("a later release of this provider wrote the private state (version %d): upgrade the provider", stored.Version)
	case damaged:
		stored = storedPrivateState{}
	}
	return stored, nil
}

// loadInstance joins a state with the private state that belongs to it, if there is one.
func loadInstance(state tree.Value, private []byte) (instance, error) {
	bare := instance{state: state, declared: state.Get("manifest")}
	stored, err := parsePrivate(private)
	if err != nil || state.IsNull() || !bytes.Equal(stored.Digest, digest(bare.declared)) {
		return bare, err
	}
	state = withMasks(state, stored.Withheld)
	if stored.Declared == nil {
		return instance{state, state.Get("manifest"), stored.privateState}, nil
	}
	if declared, err := tree.Decode(stored.Declared, tftypes.DynamicPseudoType); err == nil {
		return instance{state, declared, stored.privateState}, nil
	}
	return bare, nil
}
