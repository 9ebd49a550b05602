package generate

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	quoted      = regexp.MustCompile("\"([^\"\\s]{1,64})\"|`([^`\\s]{1,64})`|'([^'\\s]{1,64})'")
	enumeration = regexp.MustCompile(`(?i)(?:one of|(?:values?|options) (?:are|is)|(?:values|options):|can be|either|allowed|supported|must be)\s*:?\s*` +
		`(?:\[([^\]]+)\]|((?:[\w./-]+\s*(?:,\s*or |,\s*and |,|\||\bor )\s*)+[\w/-]+))`)
	// allowedList matches a complete list of quoted values in an error.
	allowedList = regexp.MustCompile(`(?i)(?:one of|(?:supported|valid|allowed) values(?: are)?):?\s*\[?((?:"[^"]*",?\s*)+)`)
	// condition matches what an error asks of another argument, as in "only when type is 'LoadBalancer'".
	condition = regexp.MustCompile("(\\w+)[`'\"]? (?:is|is set to|to be|==?) [`'\"]([\\w-]+)[`'\"]")
	separator = regexp.MustCompile(`[\s,|"']+`)
	numeral   = regexp.MustCompile(`(?:^|[\s(\x60"\[])(-?\d{1,9})\b`)
	// A greater length is an upper limit, which nobody has to reach.
	lengthLimit = regexp.MustCompile(`(?i)(?:length|long)\D{0,40}\b([1-5]?\d)\b|\b([1-5]?\d) characters`)
	// offer matches the words from which on an error says what it would take. Before them it only quotes what it got.
	offer = words(`one of|must|should|expect(s|ed)?|valid|allowed|supported|accepts?|such as|example|e\.g|use|either`)
	// prose matches a word that shows a list to be part of a sentence, as in "can be specified, but".
	prose = words(`but|the|is|are|be|if|when|unless|otherwise|which|it|specified|provided|configured`)
	// aside matches a link's target or a reply's status, whose numbers are not values.
	aside = regexp.MustCompile(`(?i)\]\([^)]*\)|(code|status|http):? \d{3}\b`)
	// notAValue matches what a message quotes without offering it: a regular expression, or the id of an object.
	notAValue = regexp.MustCompile(`[\\^$]|\].*[*+?{]|[[:xdigit:]]{8}-[[:xdigit:]]{4}-`)
	hostName  = regexp.MustCompile(`^([\w-]+\.)+[A-Za-z]{2,}\.?$`)
	hostLike  = regexp.MustCompile(`\w\.[A-Za-z]{2,}|\d+\.\d+\.\d+\.\d+`)
)

// extractStrings returns the values that a description or a message offers.
func extractStrings(text string) []string {
	text = strings.ReplaceAll(text, `\"`, ``)
	var found []string
	for _, match := range quoted.FindAllStringSubmatch(text, -1) {
		found = append(found, strings.Trim(match[1]+match[2]+match[3], `"'`))
	}
	for _, match := range enumeration.FindAllStringSubmatch(text, -1) {
		if !prose.MatchString(match[2]) {
			found = append(found, separator.Split(match[1]+match[2], -1)...)
		}
	}
	for _, match := range lengthLimit.FindAllStringSubmatch(text, -1) {
		length, _ := strconv.Atoi(match[1] + match[2]) // the pattern admits only digits
		found = append(found, strings.Repeat("a", length))
	}
	return slices.DeleteFunc(found, func(s string) bool {
		return !word.MatchString(strings.Trim(s, "_")) && s != "*" || s == "or" || s == "and" || notAValue.MatchString(s) || pointsOutside(s)
	})
}

// offeredPart cuts off the part of an error in which it offers no value.
func offeredPart(text string) string {
	if at := offer.FindStringIndex(text); at != nil {
		return text[at[0]:]
	}
	return ""
}

// extractAllowed returns the values of an error that has exactly one list of them.
func extractAllowed(text string) []string {
	lists := allowedList.FindAllStringSubmatch(text, -1)
	if len(lists) != 1 {
		return nil
	}
	return slices.DeleteFunc(separator.Split(lists[0][1], -1), func(s string) bool { return s == "" || pointsOutside(s) })
}

// extractNumbers returns the numbers in a text that are no larger than limit.
func extractNumbers(text string, limit int) []string {
	var found []string
	for _, match := range numeral.FindAllStringSubmatch(aside.ReplaceAllString(text, "]"), -1) {
		if n, _ := strconv.Atoi(match[1]); max(n, -n) <= limit { // the pattern admits only digits
			found = append(found, strconv.Itoa(n))
		}
	}
	return found
}

// pointsOutside reports whether a string could name a file outside the working
// directory, or another machine. Nothing is ever derived from such a string.
func pointsOutside(s string) bool {
	if address, err := netip.ParseAddr(strings.Split(s, "/")[0]); err == nil {
		return !address.IsLoopback()
	}
	return paths.value.MatchString(s) || strings.HasPrefix(s, `\`) || strings.Contains(s, "..") ||
		strings.Contains(s, "://") || hostLike.MatchString(s)
}
