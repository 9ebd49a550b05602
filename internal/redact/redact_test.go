package redact

import (
	"strings"
	"testing"
)

func TestASecretIsHiddenInEachFormThatAMessageMayGiveIt(t *testing.T) {
	known := FromEnvironment([]string{
		"API_TOKEN=from-the-environment", "AUTHORIZATION=a-header", "OAUTH=an-oauth-value",
		"DB=postgres://u:in-a-url@localhost", "GIT_AUTHOR_NAME=ordinary-value",
	}).
		With(`qu"ote me`, "-----BEGIN KEY-----\n0123456789abcdefXYZ\n-----END KEY-----", "a")
	for _, form := range []string{
		"from-the-environment", "a-header", "an-oauth-value", "in-a-url", `qu"ote me`, `qu\"ote me`, "qu%22ote+me", "cXUib3RlIG1l", "0123456789abcdefXYZ",
	} {
		if got := known.Text("got " + form); strings.Contains(got, form) {
			t.Errorf("%q was left in", form)
		}
	}
	if prose := "an ordinary-value"; known.Text(prose) != prose {
		t.Errorf("prose became %q", known.Text(prose))
	}
}
