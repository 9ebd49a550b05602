package lastapply

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/files/atomicfile"
	"terraform.local/asplanned/internal/timeline"
	"terraform.local/asplanned/internal/values"
)

// A key gives the secret of the digests, or nothing. A plain hash would let whoever gets the data folder,
// as from a pipeline's cache, test guesses at a password. So the secret stays in the user's cache folder.
type key func() []byte

func keyFile() (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "asplanned", "last-apply.key"), err
}

func readKey() key {
	return sync.OnceValue(func() []byte {
		name, err := keyFile()
		if err != nil {
			return nil
		}
		secret, _ := os.ReadFile(name) // without it, no digest matches
		return secret
	})
}

// makeKey creates the secret when it is first needed, unless there is one.
func makeKey() key {
	return sync.OnceValue(func() []byte {
		name, err := keyFile()
		if err == nil && len(readKey()()) == 0 && os.MkdirAll(filepath.Dir(name), 0o700) == nil {
			_ = atomicfile.Write(name, []byte(rand.Text()), 0o600) // without it, no digest is stored
		}
		return readKey()()
	})
}

// digest returns "" if there is no secret.
func (k key) digest(name string, parts ...values.Fingerprint) string {
	if k == nil || len(k()) == 0 {
		return ""
	}
	mac := hmac.New(sha256.New, k())
	fmt.Fprintf(mac, "%q %x", name, parts)
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// contentOf is the same for a value on the wire and in a plan's JSON.
func contentOf(v cty.Value) values.Fingerprint {
	return values.LeavesOf(cty.UnknownAsNull(v)).Fingerprint()
}

// identityOf stays the same while an object is updated, if it has an id.
func identityOf(state cty.Value) values.Fingerprint {
	if id := values.Attribute(state, "id"); !values.Opaque(id) {
		return contentOf(id)
	}
	return contentOf(state)
}

// storedState is the one that the object's last apply has left, or else the one that its plan starts from.
func storedState(o *timeline.Object) cty.Value {
	switch {
	case o.Apply != nil:
		return o.Apply.Result
	case o.Read != nil:
		return o.Read.Prior
	case o.Plan != nil:
		return o.Plan.Prior
	case o.FinalPlan != nil:
		return o.FinalPlan.Prior
	default:
		return cty.NullVal(cty.EmptyObject)
	}
}
