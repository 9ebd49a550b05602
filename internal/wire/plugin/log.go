package plugin

import (
	"bufio"
	"bytes"
	"io"
)

// copyWithoutTrace copies a provider's log, but for the JSON lines of the level trace.
func copyWithoutTrace(to io.Writer, from io.Reader) {
	const longestPiece = 64 << 10
	lines, atStart, skipping := bufio.NewReaderSize(from, longestPiece), true, false
	for {
		piece, err := lines.ReadSlice('\n')
		if atStart {
			// hclog sorts the keys, so the level comes before any value that could hold such a text.
			head, _, _ := bytes.Cut(piece, []byte(`,"@message":`))
			skipping = bytes.HasPrefix(head, []byte(`{"@`)) && bytes.HasSuffix(head, []byte(`"@level":"trace"`))
		}
		if !skipping {
			_, _ = to.Write(piece) // the provider must be able to go on writing
		}
		if atStart = err == nil; err != nil && err != bufio.ErrBufferFull { //nolint:errorlint // it is never wrapped
			return
		}
	}
}
