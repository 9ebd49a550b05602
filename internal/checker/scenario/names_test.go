package scenario

import (
	"os"
	"reflect"
	"strings"
	"testing"
)

func named(name string) Scenario {
	s := Applying("a_thing", Object(map[string]Value{"name": Text(name)}))
	s.FreshNames = []Path{Path{}.Key("name")}
	return s
}

func TestAFreshNameKeepsWhatIsUnusualAboutThePlainOne(t *testing.T) {
	for name, want := range map[string]string{"web": "web*", "line\n": "line*\n", "dir/": "dir*/", "WEB": "WEB^", "": ""} {
		s, suffix := named(name).UnderFreshNames()
		fresh := s.Steps[0].Config.Fields["name"].Text
		want = strings.NewReplacer("*", string(suffix), "^", strings.ToUpper(string(suffix))).Replace(want)
		if fresh != want || suffix.RemoveFrom(fresh) != name {
			t.Errorf("%q became %q, want %q", name, fresh, want)
		}
	}
}

func TestASavedScenarioKeepsItsFreshNamesAndItsLifecycleBlock(t *testing.T) {
	s := named("web")
	s.Lifecycle = Lifecycle{CreateBeforeDestroy: true, IgnoreChanges: []string{"name"}}
	content, err := File{Scenario: s}.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	if file, err := Parse(content, os.LookupEnv); err != nil || !reflect.DeepEqual(file.Scenario, s) {
		t.Errorf("got %+v, %v from %s", file.Scenario, err, content)
	}
}
