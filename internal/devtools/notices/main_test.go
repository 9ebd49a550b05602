package main

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/release"
)

func TestTheNoticesCoverEveryLinkedModule(t *testing.T) {
	files, err := moduleFiles(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	notices := words(release.Notices)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text, err := readText(files[name])
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(release.Notices, "\n"+name+"\n") || !strings.Contains(notices, words(text)) {
			t.Errorf("the notices lack %s: run `make notices`", name)
		}
	}
	// Go's own, a notice that the Apache licence asks for, and a module that only Windows links.
	for _, name := range []string{"go/LICENSE", "github.com/aws/aws-sdk-go-v2/NOTICE.txt", "github.com/inconshreveable/mousetrap/LICENSE"} {
		if !strings.Contains(release.Notices, "\n"+name+"\n") {
			t.Errorf("the notices lack %s", name)
		}
	}
}
