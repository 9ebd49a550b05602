package kube

import (
	"context"
	"net/http"
	"slices"
	"sync"

	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// Warnings collects the API server's Warning headers, such as those for a
// deprecated version or a breach of Pod Security.
type Warnings struct {
	mu    sync.Mutex
	texts []string
}

type warningsKey struct{}

// CollectWarnings returns a context whose requests add their warnings to the result.
func CollectWarnings(ctx context.Context) (context.Context, *Warnings) {
	w := &Warnings{}
	return context.WithValue(ctx, warningsKey{}, w), w
}

// Texts returns each warning once. They may quote values.
func (w *Warnings) Texts() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.texts)
}

func noteWarnings(ctx context.Context, header http.Header) {
	w, ok := ctx.Value(warningsKey{}).(*Warnings)
	if !ok {
		return
	}
	// A header that cannot be parsed is passed over, as kubectl does.
	parsed, _ := utilnet.ParseWarningHeaders(header.Values("Warning"))
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, warning := range parsed {
		if warning.Code == 299 && warning.Text != "" && !slices.Contains(w.texts, warning.Text) {
			w.texts = append(w.texts, warning.Text)
		}
	}
}
