package suggest

import (
	"strings"
	"testing"
)

func TestOnlyANearNameIsSuggested(t *testing.T) {
	names := []string{"converge", "crash", "hang", "aws_s3_bucket_acl", "aws_s3_bucket", strings.Repeat("x", 300)}
	for given, want := range map[string]string{
		"converges":              ` Did you mean "converge"?`,
		"carsh":                  ` Did you mean "crash"?`,
		"aws_s3_buckets":         ` Did you mean "aws_s3_bucket"?`,
		"import":                 "",
		"":                       "",
		strings.Repeat("x", 301): "",
	} {
		if got := DidYouMean(given, names); got != want {
			t.Errorf("for %q, got %q, want %q", given, got, want)
		}
	}
	if name, found := Nearest("a", nil); found {
		t.Errorf("got %q from no names", name)
	}
}
