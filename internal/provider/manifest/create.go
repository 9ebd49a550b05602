package manifest

import (
	"context"
	"errors"
	"time"

	"terraform.local/asplanned/internal/provider/kube"
	"terraform.local/asplanned/internal/provider/manifest/drift"
	"terraform.local/asplanned/internal/provider/tree"
)

// finalReadTimeout bounds the one request that may follow a timeout or an interrupt.
const finalReadTimeout = 3 * time.Second

// A write is one create or update, over all of its attempts.
type write struct {
	*resource
	ref  kube.Ref
	args arguments
	revision

	endpoint kube.Endpoint
	answer   tree.Value
	// mayHaveWritten says that some attempt has, or may have, changed the server.
	mayHaveWritten bool
}

func (r *resource) newWrite(planned tree.Value) *write {
	manifest := planned.Get("manifest")
	return &write{resource: r, ref: refOf(planned), args: argumentsOf(planned), revision: revision{manifest: manifest, declared: manifest}}
}

// apply sends a body, and returns what was sent in the end.
func (w *write) apply(ctx context.Context, body tree.Value) (sent tree.Value, err error) {
	w.answer, sent, err = send(ctx, w.endpoint, body, kube.ApplyOptions{Manager: w.args.manager, Force: w.args.force})
	w.noteAttempt(err)
	return sent, err
}

// noteAttempt records whether a request that ended in err may have changed the server.
func (w *write) noteAttempt(err error) {
	w.mayHaveWritten = w.mayHaveWritten || err == nil || mayHaveTakenEffect(err)
}

// create makes an object that does not exist. Once it may exist, the result
// records it, also beside an error.
func (r *resource) create(ctx context.Context, planned tree.Value) (instance, diagnostics) {
	w := r.newWrite(planned)
	ctx, cancel := context.WithTimeout(ctx, w.args.timeouts["create"])
	defer cancel()
	attempts := func() error { return retry(ctx, r.writeRetryLimit(w.ref), func() error { return w.tryToCreate(ctx) }) }
	err := attempts()
	if errors.Is(err, errExists) && r.handovers.awaitDelete(ctx, w.ref) {
		err = attempts()
	}
	about := subjectOf(instance{}, planned)
	if err != nil && w.mayHaveWritten && !errors.Is(err, errExists) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finalReadTimeout)
		defer cancel()
		switch lookErr := w.lookForOurs(ctx); {
		case lookErr == nil:
			err = nil
		case !errors.Is(lookErr, kube.ErrGone) && !errors.Is(lookErr, errExists):
			// The next refresh will find the object, or drop it from the state.
			recorded := planned.With("object", fulfilled(planned.Get("object"), tree.Value{}, r.view().of(w.manifest), drift.Layout{}))
			return instance{recorded, w.manifest, privateState{CreateUnconfirmed: true}}, append(writeFailure(about, err),
				warning("Object may have been created", "The server's reply was lost, so %s is recorded in case it exists.", w.ref)...)
		}
	}
	if err != nil {
		return instance{}, writeFailure(about, err)
	}
	latest, diags := await(ctx, w.endpoint, w.answer, w.args.wait, "create")
	return w.applied(instance{}, planned, latest), diags
}

func (w *write) tryToCreate(ctx context.Context) error {
	endpoint, err := w.locate(ctx, w.ref)
	if err != nil {
		return err
	}
	w.endpoint = endpoint
	if err := w.lookForOurs(ctx); !errors.Is(err, kube.ErrGone) {
		return err
	}
	body := requestFor(w.manifest, tree.Value{}, tree.Value{}, w.args)
	_, err = w.apply(ctx, onlyIfNew(body))
	if kube.StatusOf(err).RefusesResourceVersion() {
		// Only the GET above, and a conflict, then protect an object that exists.
		w.args.force = false
		_, err = w.apply(ctx, body)
	}
	if kube.StatusOf(err).IsFieldConflict() {
		return errExists
	}
	return err
}

// lookForOurs succeeds if an earlier attempt, whose reply was lost, has created
// the object. Otherwise it returns ErrGone, or errExists for somebody else's.
func (w *write) lookForOurs(ctx context.Context) error {
	live, err := w.endpoint.Get(ctx)
	if err != nil {
		return err
	}
	if !w.mayHaveWritten || !(inspection{w.endpoint, w.manifest, live, w.args}).isOurCreate(ctx) {
		return errExists
	}
	w.answer = live
	return nil
}
