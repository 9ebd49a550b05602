package checker

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"

	"terraform.local/asplanned/internal/checker/shard"
)

// claimOut returns the folder for a run's findings and results, which is the run's own
// until it calls release. That is out or, while another run of the same shard is using
// out, the first free one of out/run-2, out/run-3 and so on.
func claimOut(out string, part shard.Shard) (dir string, release func(), err error) {
	dir = out
	for next := 2; ; next++ {
		_, missing := os.Stat(dir)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return "", nil, fmt.Errorf("the output folder cannot be made: %w", err)
		}
		lock := flock.New(filepath.Join(dir, fmt.Sprintf(".running-%d-of-%d", part.Index, part.Count)))
		locked, err := lock.TryLock()
		// A file system without locks is not a reason to refuse a run.
		unsupported := errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK)
		if err != nil && !unsupported {
			return "", nil, fmt.Errorf("the output folder cannot be written: %w", err)
		}
		if unsupported || locked && stillNamed(lock) {
			return dir, func() {
				// Whatever stays is harmless: the lock ends with the process.
				_ = os.Remove(lock.Path())
				_ = lock.Close()
				if missing != nil {
					_ = os.Remove(dir) // succeeds only if it is empty
				}
			}, nil
		}
		_ = lock.Close()
		dir = filepath.Join(out, fmt.Sprintf("run-%d", next))
	}
}

// stillNamed is false if the run that held the lock has removed its file since it was opened.
func stillNamed(lock *flock.Flock) bool {
	held, err := lock.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(lock.Path())
	return err == nil && os.SameFile(held, named)
}
