package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strconv"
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
		"612d686561646572", "612D686561646572",
	} {
		if got := known.Text("got " + form); strings.Contains(got, form) {
			t.Errorf("%q was left in", form)
		}
	}
	if prose := "an ordinary-value"; known.Text(prose) != prose {
		t.Errorf("prose became %q", known.Text(prose))
	}
}

func TestASecretIsHiddenInJSONInAURLAndInBasicCredentials(t *testing.T) {
	const secret = "p&ss <w/ö+rd>?😀"
	known := Secrets{}.With(secret)
	inJSON, err := json.Marshal(secret)
	if err != nil {
		t.Fatal(err)
	}
	basic := func(user string) string { return base64.StdEncoding.EncodeToString([]byte(user + ":" + secret)) }
	for text, want := range map[string]string{
		string(inJSON):                                                         `"(sensitive)"`,
		strconv.Quote(string(inJSON)):                                          `"\"(sensitive)\""`,
		`p&ss <w\/\u00F6+rd>?\ud83d\ude00 100%`:                                "(sensitive) 100%",
		"/v1/" + url.PathEscape(secret) + "/a%20b":                             "/v1/(sensitive)/a%20b",
		"?p=" + strings.ToLower(url.QueryEscape(secret)):                       "?p=(sensitive)",
		url.UserPassword("root", secret).String() + "@localhost":               "root:(sensitive)@localhost",
		"Basic " + basic("root"):                                               "Basic (sensitive)",
		"Basic " + basic("admin"):                                              "Basic (sensitive)",
		"Basic " + basic("tester") + ".":                                       "Basic (sensitive).",
		"?auth=" + url.QueryEscape(basic("root")):                              "?auth=(sensitive)",
		"a " + base64.RawURLEncoding.EncodeToString([]byte("x"+secret+"tail")): "a (sensitive)",
		`Basic cm9vdDpvdGhlcg== \u0026 a+b%2`:                                  `Basic cm9vdDpvdGhlcg== \u0026 a+b%2`,
	} {
		if got := known.Text(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}
