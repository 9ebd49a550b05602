package why

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
)

// A meter takes the output of a plan. On a terminal it shows how far that has got, as one line that changes.
type meter struct {
	refreshed atomic.Int64
	// errors holds the errors of a plan under -json, which writes nothing to its standard error.
	errors  tail
	line    []byte
	done    chan struct{}
	drawing sync.WaitGroup
}

func startMeter(out io.Writer, doing string) *meter {
	m := &meter{done: make(chan struct{})}
	if file, ok := out.(*os.File); !ok || !term.IsTerminal(file.Fd()) || os.Getenv("TERM") == "dumb" {
		return m
	}
	m.drawing.Go(func() {
		const erase = "\r" + ansi.EraseEntireLine
		defer fmt.Fprint(out, erase)
		for start := time.Now(); ; {
			fmt.Fprintf(out, "%s%s: %s", erase, doing, time.Since(start).Round(time.Second))
			if count := m.refreshed.Load(); count > 0 {
				fmt.Fprintf(out, ", %d refreshed", count)
			}
			select {
			case <-m.done:
				return
			case <-time.After(200 * time.Millisecond):
			}
		}
	})
	return m
}

func (m *meter) Write(output []byte) (int, error) {
	for part := range bytes.Lines(output) {
		if m.line = append(m.line, part...); !bytes.HasSuffix(part, []byte("\n")) {
			continue
		}
		if bytes.Contains(m.line, []byte("Refreshing state...")) {
			m.refreshed.Add(1)
		}
		if bytes.HasPrefix(m.line, []byte(`{"@level":"error"`)) {
			_, _ = m.errors.Write(m.line) // it cannot fail
		}
		m.line = m.line[:0]
	}
	return len(output), nil
}

func (m *meter) stop() {
	close(m.done)
	m.drawing.Wait()
}

// A tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(output []byte) (int, error) {
	const most = 1 << 20
	t.kept = append(t.kept, output...)
	t.kept = t.kept[max(0, len(t.kept)-most):]
	return len(output), nil
}

func (t *tail) String() string { return string(t.kept) }
