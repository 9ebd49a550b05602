package main

import (
	"slices"
	"testing"
)

func TestEachListedTargetGetsItsPackage(t *testing.T) {
	got := parseList("?   \tm/none\t[no test files]\nok  \tm/plain\t0.1s\nFuzzA\nFuzzB\nok  \tm/two\t0.1s\nFuzzA\nok  \tm/one\t(cached)\n")
	if want := []target{{"m/two", "FuzzA"}, {"m/two", "FuzzB"}, {"m/one", "FuzzA"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
