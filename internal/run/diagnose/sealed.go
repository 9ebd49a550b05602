package diagnose

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// sealedFiles holds sets of values by name, on disk so that a shim's memory does not
// grow. Contents are encrypted and names are keyed hashes: if a kill leaves the
// files behind, they give nothing away.
type sealedFiles struct {
	dir     string
	nameKey []byte
	cipher  cipher.AEAD
	// process starts the name of each file that this process writes.
	process string
}

func newSealedFiles(dir, secret string) (*sealedFiles, error) {
	const keySize = 32
	if secret == "" {
		return nil, errors.New("there is no key")
	}
	keys, err := hkdf.Key(sha256.New, []byte(secret), nil, "first plans", 2*keySize)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(keys[:keySize])
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &sealedFiles{dir: dir, nameKey: keys[keySize:], cipher: aead, process: rand.Text() + "-"}, err
}

func (s *sealedFiles) hash(text []byte) string {
	mac := hmac.New(sha256.New, s.nameKey)
	mac.Write(text)
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// add puts a value into the set of a name. If that fails, a later plan is not judged.
func (s *sealedFiles) add(name string, value []byte) {
	dir := filepath.Join(s.dir, s.hash([]byte(name)))
	file := filepath.Join(dir, s.process+s.hash(value))
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) && os.MkdirAll(dir, 0o700) == nil {
		_ = os.WriteFile(file, s.cipher.Seal(nil, nil, value, nil), 0o600)
	}
}

// ofOtherProcesses yields the values that other shims have added under a name.
func (s *sealedFiles) ofOtherProcesses(name string) iter.Seq[[]byte] { return s.values(name, false) }

// ofThisProcess yields the values that this shim has added under a name.
func (s *sealedFiles) ofThisProcess(name string) iter.Seq[[]byte] { return s.values(name, true) }

// values skips a file that is still being written, which does not decrypt.
func (s *sealedFiles) values(name string, own bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		dir := filepath.Join(s.dir, s.hash([]byte(name)))
		entries, _ := os.ReadDir(dir) // most names have no values
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), s.process) != own {
				continue
			}
			sealed, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				continue
			}
			if value, err := s.cipher.Open(nil, nil, sealed, nil); err == nil && !yield(value) {
				return
			}
		}
	}
}
