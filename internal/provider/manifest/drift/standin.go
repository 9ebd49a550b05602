package drift

import "terraform.local/asplanned/internal/provider/tree"

// Inside a Terraform collection, Overlay cannot show a value of another type. It
// shows a stand-in: "81" for 81, or null. ignore_changes copies that into the
// plan, and sending it would change or remove the value that it stands for.

// An Update is the manifests that bear on one update.
type Update struct {
	// Planned is what is to be applied, and Seen what its plan started from.
	Planned, Seen tree.Value
	// Declared is Seen without its drift.
	Declared tree.Value
	// Spared are the paths at which Planned has drift that Seen has not.
	Spared []tree.Path
}

// WithoutStandIns returns the planned manifest twice. In meant, each stand-in has
// become the live value. In declared it has become the value from which it had
// drifted, so that the next Overlay shows it again.
func (u Update) WithoutStandIns(live tree.Value) (meant, declared tree.Value) {
	if len(u.Spared) == 0 && u.Seen.Equal(u.Declared) {
		return u.Planned, u.Planned // without drift there is no stand-in
	}
	layout := LayoutOf(live)
	// take puts other's part in the place of each planned one that is chosen.
	take := func(other tree.Value, chosen func(versions) bool) (result tree.Value, paths []tree.Path) {
		var visit func(versions) tree.Value
		visit = func(v versions) tree.Value {
			switch {
			case v.live.IsNull():
				return v.declared
			case chosen(v):
				paths = append(paths, v.path)
				return v.live
			default:
				return v.mapped(visit)
			}
		}
		result = visit(versions{u.Planned, u.Seen, other, layout, nil})
		return result, paths
	}
	isKeptDrift := func(v versions) bool {
		return (v.isUnchanged() || v.path.Within(u.Spared)) && differsAsAWhole(v.declared, v.live)
	}
	_, kept := take(u.Declared, isKeptDrift)
	meant, resolved := take(live, func(v versions) bool { return v.path.Within(kept) && standsFor(v.declared, v.live) })
	declared, _ = take(u.Declared, func(v versions) bool {
		return isKeptDrift(v) && v.path.LeadsToAny(resolved)
	})
	return meant, declared
}

// differsAsAWhole reports whether two values differ, and not just in their parts.
func differsAsAWhole(a, b tree.Value) bool {
	return a.Kind() != b.Kind() || a.Text() != b.Text() || len(a.Items()) != len(b.Items())
}

func standsFor(shown, live tree.Value) bool {
	return shown.IsNull() || shown.IsScalar() && shown.Kind() != live.Kind() && shown.Text() == live.Text()
}
