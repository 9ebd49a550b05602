package spelling

import (
	"strings"
	"testing"
)

func TestSpellings(t *testing.T) {
	for name, c := range map[string]struct {
		standard func(string) (string, bool)
		// The texts of each group mean the same, and differ from those of every other.
		groups  [][]string
		refused []string
	}{
		"whitespace":   {Whitespace, [][]string{{"a b\n c", " a b \r\n c\n"}, {"a b\nc"}, {"ab\n c"}, {"a  b\n c"}}, nil},
		"case":         {Case, [][]string{{"Été", "éTÉ"}, {"ete"}}, nil},
		"trailing_dot": {TrailingDot, [][]string{{"a.test", "a.test."}, {".a.test"}}, []string{"", ".", "a.test.."}},
		"cidr": {
			CIDR,
			[][]string{{"10.0.0.1", "10.0.0.1/32"}, {"10.0.0.1/24"}, {"10.0.0.0/24"}, {"2001:DB8:0::/48", "2001:db8::/48"}, {"::ffff:10.0.0.1"}},
			[]string{"", "010.0.0.1", "10.0.0.0/33", "fe80::1%eth0"},
		},
		"number": {
			Number,
			[][]string{{"1", "1.0", "+1", "10e-1"}, {"0", "-0", ".0"}, {"9007199254740992"}, {"9007199254740993"}},
			[]string{"", ".", "0x1", "0644", "1/1", "1_0", "NaN", "Inf", " 1", "1e999999999"},
		},
		"quantity": {
			Quantity,
			[][]string{{"0.5", "500m", "5e-1"}, {"1Gi", "1024Mi", "1073741824"}, {"1G"}, {"1m"}, {"1M"}, {"0.1n"}, {"0.2n"}, {"9Ei"}, {"10Ei"}},
			[]string{"", "Gi", "1GB", "1K", "1e999999999"},
		},
		"duration": {
			Duration,
			[][]string{
				{"24h", "86400", "24h0m0s", "P1D", "PT24H", "86400.0"}, {"1m", "60", "PT1M"}, {"P1M"}, {"P30D", "30d", "2592000"}, {"P1Y", "P12M"}, {"P365D"},
				{"0", "0s", "PT0S"}, {"100ms", "0.1", "PT0.1S"}, {"-1h", "-PT1H"}, {"1h"}, {"P1W", "168h"},
				{"1.5h", "90m"}, {"1.5us", "1500ns"},
			},
			[]string{"", "P", "PT", "P1DT", "PT1H2H", "1.5d", "1d1h", "forever", "0.1ns", "1.0000000001s", "9999999h"},
		},
		"timestamp": {
			Timestamp,
			[][]string{
				{
					"2030-01-01T00:00:00Z", "2030-01-01t00:00:00.000z", "2030-01-01T09:00:00+09:00", "2029-12-31 19:00:00-05", "2030-01-01T01:00:00+0100",
					"2030-01-01 00:00:00", "2030-01-01 09:00:00 +0900 JST", "2030-01-01 00:00:00 UTC", "Tue, 01 Jan 2030 00:00:00 GMT",
					"2030-01-01T00:00Z", "20300101T000000Z", "2030-01-01", "1893456000", "1893456000000",
				},
				{"2030-01-01T00:00:00.001Z"},
				{"2030-01-01T00:00:00+01:00"},
			},
			[]string{"", "0", "2030-02-30", "2030-01-01 00:00:00 EST", "Tue, 01 Jan 2030 00:00:00 PST", "2030-01-01T00:00:00.0000000001Z"},
		},
		"json": {
			JSON,
			[][]string{
				{`{"a":1,"b":["<",null]}`, ` { "b": ["\u003c", null], "a": 1.0 }`}, {`{"a":"1","b":["<",null]}`}, {`{"a":1,"b":[null,"<"]}`},
				{`{}`}, {`[]`}, {`{"a":null}`}, {`9007199254740992`}, {`9007199254740993`},
			},
			[]string{"", "{", "{} {}", `{"a":1,"a":2}`, `"\ud800"`, strings.Repeat("[", 1000) + strings.Repeat("]", 1000)},
		},
		"yaml": {
			YAML,
			[][]string{
				{"a: [x]\nb: [x]", "---\n# note\nb: &l\n  - 'x'\na: *l\n", `{"a":["x"],"b":["x"]}`}, {"a: [x]\nb: [x]\n---\nc: 1"},
				{"a: 1"}, {"a: 1.0"}, {"a: 1.1"}, {"a: 1.10"}, {"a: 1e3"}, {"a: 1000"},
				{"a: '1'"}, {"a: yes"}, {"a: 'yes'"}, {"a: true", "a: True"},
				{"a: n"}, {"a: 'n'"}, {"a: 1:30.5"}, {"a: '1:30.5'"},
				{"a: 010"}, {"a: 10"}, {"a: !Ref x"}, {"a: x"}, {"a:", "a: ~"},
			},
			[]string{"", "password #1", "a: [", "a: 1\na: 2", "a: &a [*a]", aliasBomb()},
		},
	} {
		t.Run(name, func(t *testing.T) {
			groupOf := map[string]int{}
			for i, group := range c.groups {
				want, _ := c.standard(group[0])
				if other, seen := groupOf[want]; seen {
					t.Errorf("%q is taken for %q", group[0], c.groups[other][0])
				}
				groupOf[want] = i
				for _, text := range group {
					if got, ok := c.standard(text); !ok || got != want {
						t.Errorf("%q gives %q, %t, but %q gives %q", text, got, ok, group[0], want)
					}
				}
			}
			for _, text := range c.refused {
				if got, ok := c.standard(text); ok {
					t.Errorf("%q is read as %q", text, got)
				}
			}
		})
	}
}

func aliasBomb() string {
	text := "a: &a [x, x]\n"
	for name := 'b'; name <= 'z'; name++ {
		text += strings.NewReplacer("N", string(name), "P", string(name-1)).Replace("N: &N [*P, *P, *P, *P]\n")
	}
	return text
}

// FuzzSpellings checks that no text panics, and that a standard spelling is its own.
func FuzzSpellings(f *testing.F) {
	for _, text := range []string{"1.5Gi", "P1DT2H", "2030-01-01 00:00:00+00", `{"a":[1]}`, "a: &x [1]\nb: *x", "::1/128", "---", "?"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, standard := range []func(string) (string, bool){Whitespace, TrailingDot, CIDR, Number, Quantity, Duration, Timestamp, JSON, YAML} {
			first, ok := standard(text)
			if second, again := standard(first); ok && again && second != first {
				t.Errorf("%q gives %q, and that %q", text, first, second)
			}
		}
	})
}
