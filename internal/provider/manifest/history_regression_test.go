package manifest_test

import "testing"

// A change to what the histories draw gives these seeds other stories.
func TestRareHistoriesKeepThePromise(t *testing.T) {
	t.Parallel()
	for name, seed := range map[string]int{
		"an item is put between two of ours after the plan":            2332,
		"the first item is replaced after the plan":                    2449,
		"a list is emptied after a plan that changes an item":          2418,
		"an item is removed after a plan that adds a field to it":      4073,
		"an item is removed after a plan that removes another":         4608,
		"an item is removed after a plan that removes a field from it": 4670,
		"a list is changed after a plan that stops computing it":       3065,
		"a key is added after a plan that removes its map":             3282,
		"a computed list is emptied and then edited":                   2374,
		"a key that a killed apply removed becomes computed":           7157,
		"a removed key becomes computed after a refresh":               9100,
		"an apply brings back spec, and with it a default":             5435,
		"the server refuses to empty a list that is shared":            7650,
		"a list becomes shared after the plan that removes it":         9045,
	} {
		t.Run(name, func(t *testing.T) { runHistories(t, seed, 1, noTiming) })
	}
	for name, seed := range map[string]int{
		"a field becomes computed with the value that it drifted to": 8416,
		"the version changes after a failed update":                  271,
		"the version changes as a field becomes computed":            518,
		"a computed item that the plan changes is removed":           525,
		"a list without keys is changed after a failed update":       669,
		"an item is removed after a plan that starts computing it":   914,
		"the reply is lost to the first of two requests":             2871,
		"a field that only we owned is taken after the plan":         5212,
		"a webhook rewrites the keys of a Secret made anew":          5370,
	} {
		t.Run(name, func(t *testing.T) { runHistories(t, seed, 1, drawnTiming) })
	}
}
