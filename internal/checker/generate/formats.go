package generate

import (
	"path/filepath"
	"regexp"
	"strings"

	"terraform.local/asplanned/internal/checker/scenario"
)

// A format is a kind of string, with the signs by which it is recognised.
type format struct {
	// name matches an attribute's name, words separated by spaces.
	name *regexp.Regexp
	// text matches a description or an error message.
	text *regexp.Regexp
	// value matches an example.
	value *regexp.Regexp
	// samples starts with the simplest.
	samples func() []string
	// samplesOnly is set if a string of the kind points at a file or a host, so that only
	// the samples are safe to use.
	samplesOnly bool
}

func words(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(` + alternatives + `)\b`)
}

func lastWord(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(` + alternatives + `)$`)
}

func fixed(samples ...string) func() []string { return func() []string { return samples } }

func matches(pattern *regexp.Regexp, text string) bool {
	return pattern != nil && pattern.MatchString(text)
}

const pastTime = "2020-01-01T00:00:00Z"

// The times are fixed, so that a seed means the same on every day.
var (
	timestamps = &format{
		name: words(`rfc ?3339|timestamp|time|date|at|expiry|expires|deadline`), text: words(`rfc ?3339|iso[ -]?8601|timestamp|parsing time`),
		value: regexp.MustCompile(`^\d{4}-\d\d-\d\dT`),
		samples: fixed("2090-01-01T00:00:00Z", pastTime, "2091-01-31T12:30:45Z", "2024-02-29T23:59:59Z",
			"2090-06-15T08:00:00+02:00", "2021-06-15T08:00:00-07:00", "2090-01-01T00:00:00.5Z", "1970-01-01T00:00:00Z"),
	}
	durations = &format{
		name: words(`duration|timeouts?|ttl|interval|period|delay|lifetime`), text: words(`duration`),
		value:   regexp.MustCompile(`^(\d+(\.\d+)?(ms|s|m|h))+$`),
		samples: fixed("1h", "90m", "24h", "30s", "1h0m0s", "1.5h"),
	}
	// shortDurations stands in for durations where the provider may sleep that long.
	shortDurations = &format{samples: fixed("1ms", "0s", "2ms", "0.001s", "0m"), samplesOnly: true}

	quantities = &format{
		name:    lastWord(`(cpu|memory|storage|quantity|quota|limits|requests|capacity)( (size|limit|request|max))?`),
		text:    words(`quantity|quantities`),
		value:   regexp.MustCompile(`^\d+(\.\d+)?([KMGT]i|[kMGT])$`),
		samples: fixed("1Gi", "500m", "1024Mi", "0.5", "1000m", "2"),
	}

	paths = &format{
		name: lastWord(`paths?|files?|filenames?|dirs?|directory|folder`), value: regexp.MustCompile(`^(/|\.\.?/|~|[A-Za-z]:\\)`),
		samples: fixed("a.txt", "b.txt", "dir/c.txt", "./a.txt", "A.txt"), samplesOnly: true,
	}
)

var formats = []*format{
	timestamps, durations, quantities, paths,
	{name: words(`date`), text: words(`yyyy-mm-dd`), value: regexp.MustCompile(`^\d{4}-\d\d-\d\d$`), samples: fixed("2090-01-01", "2020-02-29")},
	{
		name: words(`cron|recurrence|schedule`), text: words(`cron`),
		value:   regexp.MustCompile(`^([\d*/,-]+ ){2}(\S+ ){2}\S+$`),
		samples: fixed("0 0 * * *", "30 6 * * 1", "*/5 * * * *"),
	},
	{name: words(`timezone|time zone|tz`), text: words(`time ?zone`), samples: fixed("UTC", "Europe/Paris", "Etc/UTC")},
	{
		name: words(`json|policy|document`), text: words(`json`), value: regexp.MustCompile(`^\s*[{\[]`),
		samples: fixed(`{"a":1}`, `{"b": [1, 2], "a": "x"}`, `{}`, `[]`, `{"a":null}`),
	},
	{name: words(`ya?ml`), text: words(`ya?ml`), samples: fixed("a: 1\n", "b: [1, 2]\na: x\n")},
	{name: words(`base64|b64`), text: words(`base-?64`), samples: fixed("YQ==", "aGVsbG8=", "/w==")},
	{name: lastWord(`oids?`), text: words(`oids?`), samples: fixed("1.2.3", "1.3.6.1.4.1.1")},
	{name: words(`hex`), text: words(`hex|hexadecimal`), samples: fixed("0a", "DEADBEEF", "00ff")},
	{
		name: words(`uuid|guid`), text: words(`uuid|guid`), value: regexp.MustCompile(`^[[:xdigit:]]{8}-[[:xdigit:]]{4}-`),
		samples: fixed("0a1b2c3d-0000-4000-8000-00000000000a", "0A1B2C3D-0000-4000-8000-00000000000B"),
	},
	{
		name: lastWord(`permissions?|mode`), text: words(`octal`), value: regexp.MustCompile(`^0[0-7]{3}$`),
		samples: fixed("0700", "0755", "755", "0777"),
	},
	{
		name: words(`version`), text: words(`semver|semantic version`),
		value:   regexp.MustCompile(`^\d+\.\d+\.\d+$`),
		samples: fixed("1.0.0", "1.2", "v2.0.0"),
	},
	{name: lastWord(`namespace`), samples: fixed("default")},
	{name: words(`content type|mime`), text: words(`mime`), samples: fixed("text/plain", "application/json")},
	{name: words(`regexp?|pattern`), text: words(`(a|valid) regular expression`), samples: fixed("a.*", "^b$")},
	{text: words(`integer|numeric|a number`), value: regexp.MustCompile(`^-?\d+(\.\d+)?$`), samples: fixed("1", "2", "0", "01", "1.0")},
	{name: lastWord(`algorithms?|cipher|hash`), samples: fixed("ECDSA", "RSA", "ED25519", "SHA256", "AES256")},
	{name: lastWord(`curve`), samples: fixed("P256", "P384", "P-256")},
	{name: lastWord(`protocols?`), samples: fixed("tcp", "udp", "TCP", "https")},
	{name: words(`private key`), text: words(`private key`), samples: func() []string { return testKeys().privateKeys }},
	{name: words(`public key`), text: words(`public key`), samples: func() []string { return testKeys().publicKeys }},
	{
		name: words(`csr|(cert|certificate) request`), text: words(`csr|certificate (signing )?request`),
		samples: func() []string { return testKeys().requests },
	},
	{
		name: lastWord(`(certs?|certificates?)( pem| data| chain| body)?`), text: regexp.MustCompile(`(?i)certificate.*\bPEM\b|\bPEM\b.*certificate`),
		samples: func() []string { return testKeys().certificates },
	},
	{
		name: lastWord(`cidrs?|cidr blocks?|subnets?`), text: words(`cidr`),
		value:   regexp.MustCompile(`^[\d.]{7,}/\d+$`),
		samples: fixed("127.0.0.0/24", "127.0.1.0/24", "127.0.0.1/32"), samplesOnly: true,
	},
	{
		name:  lastWord(`ips?|ipv[46]|addr|address(es)?|hosts?|hostnames?|servers?|domains?|dns names?|fqdn`),
		text:  words(`ip(v[46])? address(es)?|valid ip|host ?name`),
		value: regexp.MustCompile(`^\d+(\.\d+){3}$`), samples: fixed("127.0.0.1", "localhost", "127.0.0.2", "::1", "0:0:0:0:0:0:0:1", "LOCALHOST"),
		samplesOnly: true,
	},
	{
		// Nothing is expected to listen on port 1.
		name: lastWord(`urls?|uris?|endpoints?|webhook|proxy`), text: words(`valid url|valid uri`), value: regexp.MustCompile(`^\w+://`),
		samples: fixed("http://127.0.0.1:1/a", "https://127.0.0.1:1/", "http://127.0.0.1:1", "HTTP://localhost:1/b"), samplesOnly: true,
	},
	{
		name: words(`e ?mails?`), text: words(`e-?mail address`),
		value:   regexp.MustCompile(`^\S+@\S+$`),
		samples: fixed("a@localhost", "B@example.invalid"), samplesOnly: true,
	},
	{name: lastWord(`commands?|cmd|program|script|interpreter`), samples: fixed("true", "echo"), samplesOnly: true},
}

// Values that suit any attribute of their type, simplest first.
var (
	plainStrings   = texts("a", "b", "abc")
	awkwardStrings = texts("Mixed Case", " padded ", "line\n", "two\r\nlines", "é✓", "0", "true", "a,b", "<&>\"", strings.Repeat("long", 20))
	plainNumbers   = numbers("1", "2", "3", "10")
	largerNumbers  = numbers("7", "24", "31", "60", "100", "256")
	fractions      = numbers("0.5", "0.1", "1.0000001")
	// hugeNumbers are for values that are certainly not a size.
	hugeNumbers = numbers("-1000", "65536", "3000000", "2147483647", "2147483648", "9007199254740993", "9223372036854775807", "-9223372036854775808")
	booleans    = []scenario.Value{scenario.Boolean(true), scenario.Boolean(false)}

	noSizeName = regexp.MustCompile(`^(min|max|minimum|maximum)$|\b(seed|offset|priority|years|months|days|hours|minutes|seconds)$`)
	sleepWord  = regexp.MustCompile(`(?i)\b(sleep|wait|delay|pause)`)
)

func texts(spellings ...string) []scenario.Value   { return each(spellings, scenario.Text) }
func numbers(spellings ...string) []scenario.Value { return each(spellings, scenario.Num) }

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Confine moves an example's file paths below the working directory, so that a
// check does not overwrite, and then delete, a file of the user's.
func Confine(example scenario.Value) scenario.Value {
	return example.Transform(func(path scenario.Path, v scenario.Value) scenario.Value {
		name := strings.ReplaceAll(lastName(path), "_", " ")
		if v.Kind == scenario.String && v.Text != "" && paths.name.MatchString(name) && !filepath.IsLocal(v.Text) && !strings.Contains(v.Text, "://") {
			v.Text = strings.TrimLeft(filepath.ToSlash(filepath.Clean(v.Text[len(filepath.VolumeName(v.Text)):])), "./")
		}
		return v
	})
}
