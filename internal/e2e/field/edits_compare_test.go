//go:build compare

package field_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/field"
)

// A healthy resource type, with the choices for each $ in its body. Each choice means something else than the
// others, and the server keeps it as it is. @ is the resource's number.
type healthy struct {
	resourceType, body string
	choices            [][]string
}

var (
	words  = []string{`"teal"`, `"Teal"`, `"teal "`, `"60"`, `"1m"`, `"1.0"`, `"1"`, `"{\"a\":1}"`, `"{ \"a\": 1 }"`}
	labels = []string{`{ tier = "gold" }`, `{ tier = "Gold" }`, `{ tier = "gold", ttl = "60" }`,
		`{ tier = "gold", ttl = "1m" }`, `null`}
	lists     = []string{`["a", "b"]`, `["b", "a"]`, `["a"]`, `["a", "b", "c"]`}
	sets      = []string{`["ab", "bc"]`, `["bc"]`, `["ab", "bc", "cd"]`, `null`}
	documents = []string{`{ a = 1 }`, `{ a = 2 }`, `{ a = 1, b = [1, 2] }`, `{ a = 1, b = [2, 1] }`, `{ a = "1" }`}
	numbers   = []string{"60", "120", "3600"}
	flags     = []string{"true", "false"}
)

var healthyTypes = []healthy{
	{"kubernetes_config_map_v1", "metadata {\nname = \"NAME-@\"\nlabels = $\n}\ndata = { word = $ }",
		[][]string{labels, words}},
	{"kubernetes_secret_v1", "metadata {\nname = \"NAME-@-$\"\n}\ndata = { word = $, from = " +
		"kubernetes_config_map_v1.r@.data.word }", [][]string{{"a", "b"}, words}},
	{"kubernetes_limit_range_v1", "metadata {\nname = \"NAME-@\"\n}\nspec {\nlimit {\ntype = \"Pod\"\nmax = { " +
		"cpu = $ }\n}\n}", [][]string{{`"1"`, `"2"`, `"500m"`}}},
	{"vault_policy", `name = "NAME-@"` + "\n" + `policy = "path \"$\" { capabilities = [\"read\"] }"`,
		[][]string{{"a", "A", "b"}}},
	{"vault_token_auth_backend_role", "role_name = \"NAME-@\"\nallowed_policies = $\nrenewable = $\ntoken_period = $",
		[][]string{sets, flags, numbers}},
	{"vault_identity_entity", "name = \"NAME-@\"\nmetadata = $\npolicies = [vault_policy.r$.name]",
		[][]string{labels[:4], {"@", "0"}}},
	{"vault_identity_group", "name = \"NAME-@\"\nmember_entity_ids = $",
		[][]string{{"[vault_identity_entity.r@.id]", "[vault_identity_entity.r@.id, vault_identity_entity.r0.id]",
			"[]"}}},
	{"vault_generic_secret", "path = \"secret/NAME-@\"\ndata_json = jsonencode($)", [][]string{documents}},
	{"postgresql_role", "name = \"NAME_@\"\nconnection_limit = $\nlogin = $\nsearch_path = $",
		[][]string{numbers, flags, lists}},
	{"terraform_data", "input = { word = $, list = $ }\ntriggers_replace = $", [][]string{words, lists, numbers}},
}

// generated returns a module before and after one edit of each of its resources, but for the first of each type.
func generated(random *rand.Rand, edits int) (before, after string) {
	for n := range edits/len(healthyTypes) + 1 {
		for _, h := range healthyTypes {
			picks := make([]int, len(h.choices))
			for i := range picks {
				picks[i] = random.IntN(len(h.choices[i]))
			}
			before += h.text(n, picks)
			if i := random.IntN(len(picks)); n > 0 {
				picks[i] = (picks[i] + 1 + random.IntN(len(h.choices[i])-1)) % len(h.choices[i])
			}
			after += h.text(n, picks)
		}
	}
	return before, after
}

func (h healthy) text(n int, picks []int) string {
	body := h.body
	for i, pick := range picks {
		body = strings.Replace(body, "$", h.choices[i][pick], 1)
	}
	body = strings.ReplaceAll(body, "@", fmt.Sprint(n))
	return fmt.Sprintf("resource %q \"r%d\" {\n%s\n}\n", h.resourceType, n, body)
}

func TestCompareOrdinaryEditsAreNeverCertainNoise(t *testing.T) {
	const edits = 200
	before, after := generated(rand.New(rand.NewPCG(1, 2)), edits) //nolint:gosec // a test's data
	c := field.Case{Name: "edits", Dir: t.TempDir(), Steps: []int{1}, Providers: map[string]string{
		"hashicorp/vault": "5.9.0", "hashicorp/kubernetes": "3.1.0", "cyrilgdn/postgresql": "1.26.0",
	}}
	must(t, os.WriteFile(filepath.Join(c.Dir, "main.tf"), []byte(before), 0o600))
	p := field.Start(t, c)
	p.ReachFault()
	p.MustRun(p.CLI, "apply", "-auto-approve")
	p.Write("main.tf", strings.ReplaceAll(after, "NAME", p.Name))
	p.MustRun(p.CLI, "plan", "-out=p")
	p.Write("p.json", p.MustRun(p.CLI, "show", "-json", "p").Stdout)
	for _, given := range [][]string{{}, {"p"}, {"p.json"}} {
		named, kinds := certainAndNamed(t,
			p.MustRun(append([]string{"asplanned", "why", "--fail-on-noise", "--format=json"}, given...)...).Stdout)
		t.Logf("why %s names %d resources, as %v", given, len(named), kinds)
		if len(named) < edits {
			t.Errorf("why %s accounts for only %d of %d edits", given, len(named), edits)
		}
	}
	// The resources are healthy only if one apply ends it.
	p.MustRun("asplanned", "run", "--verify", "--", p.CLI, "apply", "p")
}

// certainAndNamed fails the test for each certain diagnosis, and returns all addresses, and how often each kind occurs.
func certainAndNamed(t *testing.T, text string) (named []string, kinds map[string]int) {
	t.Helper()
	var report struct {
		Diagnoses []struct {
			diagnosis
			Follows []string
		}
	}
	must(t, json.Unmarshal([]byte(text), &report))
	kinds = map[string]int{}
	for _, d := range report.Diagnoses {
		if d.Certain {
			t.Errorf("an edit is called %s", d.diagnosis)
		}
		named = slices.Concat(named, d.Addresses, d.Follows)
		kinds[d.Kind] += len(d.Addresses)
	}
	slices.Sort(named)
	return slices.Compact(named), kinds
}
