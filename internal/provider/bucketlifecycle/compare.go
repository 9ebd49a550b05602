package bucketlifecycle

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// settings is a rule as a flat map: each field that has an effect, with its
// value. A field's name starts with that of its block.
type settings map[string]string

func (r rule) settings() settings {
	f := settings{"status": r.status}
	number := func(field string, n int64) {
		if n != 0 {
			f[field] = strconv.FormatInt(n, 10)
		}
	}
	versions := func(field string, n noncurrent) {
		f[field] = strconv.Itoa(int(n.days))
		number(field+"."+newerName, int64(n.newer))
	}
	if r.filter.prefix != "" {
		f["filter.prefix"] = r.filter.prefix
	}
	for key, value := range r.filter.tags {
		f["filter.tags["+strconv.Quote(key)+"]"] = value
	}
	if r.filter.above != nil {
		f["filter."+aboveName] = strconv.FormatInt(*r.filter.above, 10)
	}
	number("filter."+belowName, r.filter.below)
	if e := r.expiration; e != nil {
		number("expiration.days", int64(e.days))
		if !e.date.IsZero() {
			f["expiration.date"] = e.date.Format(time.RFC3339)
		}
		if e.marker {
			f["expiration."+markerName] = "true"
		}
	}
	for _, t := range r.transitions {
		f["transition."+t.class] = t.date.Format(time.RFC3339) + "+" + strconv.Itoa(int(t.days))
	}
	if r.noncurrentExpiration != nil {
		versions(noncurrentExpirationName, *r.noncurrentExpiration)
	}
	for _, t := range r.noncurrentTransitions {
		versions(noncurrentTransitionName+"."+t.class, t)
	}
	number(abortName, int64(r.abortDays))
	return f
}

// of returns the settings of one block.
func (f settings) of(block string) settings {
	part := settings{}
	for field, value := range f {
		if name, _, _ := strings.Cut(field, "."); name == block {
			part[field] = value
		}
	}
	return part
}

// limits reports whether a rule that still has these settings would act on more
// objects without a field.
func (f settings) limits(field string) bool {
	if action, ok := strings.CutSuffix(field, "."+newerName); ok {
		_, acts := f[action]
		return acts
	}
	return strings.HasPrefix(field, "filter.")
}

func (l lifecycle) settingsByID() map[string]settings {
	byID := make(map[string]settings, len(l.rules))
	for _, r := range l.rules {
		byID[r.id] = r.settings()
	}
	return byID
}

// digest is the same for lifecycles that mean the same.
func (l lifecycle) digest() string {
	// fmt prints maps in the order of their keys.
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", l.minimumSize, l.settingsByID()))
	return fmt.Sprintf("%x", sum[:12])
}

// A fieldSet lists fields by the id of their rule.
type fieldSet map[string][]string

const (
	// noRule stands for the settings outside all rules. No rule has an empty id.
	noRule = ""
	// wholeRule is the field of a rule that is missing altogether.
	wholeRule = "rule"
)

func (s fieldSet) add(id, field string) { s[id] = append(s[id], field) }

func (s fieldSet) has(id, field string) bool { return slices.Contains(s[id], field) }

func (s fieldSet) only(keep func(id, field string) bool) fieldSet {
	kept := fieldSet{}
	for id, fields := range s {
		for _, field := range fields {
			if keep(id, field) {
				kept.add(id, field)
			}
		}
	}
	return kept
}

// String lists the first few fields, as the user would look for them.
func (s fieldSet) String() string {
	var items []string
	for id, fields := range s {
		for _, field := range fields {
			switch {
			case id == noRule:
				items = append(items, field)
			case field == wholeRule:
				items = append(items, fmt.Sprintf("rule %q", id))
			default:
				items = append(items, fmt.Sprintf("%s of rule %q", field, id))
			}
		}
	}
	slices.Sort(items)
	return joinFirstFew(items)
}

func joinFirstFew(items []string) string {
	const most = 10
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// A difference says how the server's lifecycle departs from a wanted one.
type difference struct {
	// missing fields make a rule do less; widening ones make it do more.
	missing, widening fieldSet
	// altered fields have another value, or were not wanted at all.
	altered fieldSet
}

func (d difference) isNone() bool { return len(d.missing)+len(d.widening)+len(d.altered) == 0 }

// compare matches rules by id, whatever their order.
func compare(wanted, live lifecycle) difference {
	d := difference{missing: fieldSet{}, widening: fieldSet{}, altered: fieldSet{}}
	unmatched := live.settingsByID()
	for _, r := range wanted.rules {
		if has, ok := unmatched[r.id]; ok {
			d.noteRule(r.id, r.settings(), has)
		} else {
			d.missing.add(r.id, wholeRule)
		}
		delete(unmatched, r.id)
	}
	for id := range unmatched {
		d.altered.add(id, wholeRule)
	}
	switch {
	case wanted.minimumSize == variedMinimumSize && live.minimumSize != variedMinimumSize:
		d.missing.add(noRule, minimumSizeName)
	case wanted.minimumSize == defaultMinimumSize && live.minimumSize == variedMinimumSize:
		d.altered.add(noRule, minimumSizeName)
	}
	return d
}

func (d difference) noteRule(id string, wants, has settings) {
	for _, field := range slices.Sorted(maps.Keys(wants)) {
		switch value, ok := has[field]; {
		case !ok && has.limits(field):
			d.widening.add(id, field)
		case !ok:
			d.missing.add(id, field)
		case value != wants[field]:
			d.altered.add(id, field)
		}
	}
	for field := range has {
		if _, ok := wants[field]; !ok {
			d.altered.add(id, field)
		}
	}
}

// absent lists what was wanted and is not there, whatever follows from that.
func (d difference) absent() fieldSet {
	all := maps.Clone(d.missing)
	for id, fields := range d.widening {
		all[id] = slices.Concat(all[id], fields)
	}
	return all
}
