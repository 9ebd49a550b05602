// Package spelling finds the standard spelling of a text, so that two texts which
// mean the same can be compared. Each function reports false for a text that it
// cannot parse, or not without losing a part of it.
package spelling

import (
	"net/netip"
	"strings"
)

// Case ignores upper and lower case.
func Case(text string) (string, bool) { return strings.ToLower(text), true }

// Whitespace ignores space around the text and at the ends of its lines, which
// includes CRLF. Indentation and space between words often have a meaning, and stay.
func Whitespace(text string) (string, bool) {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t\r")
	}
	return strings.Join(lines, "\n"), true
}

// TrailingDot ignores the one dot that ends a fully qualified name.
func TrailingDot(text string) (string, bool) {
	name := strings.TrimSuffix(text, ".")
	return name, name != "" && !strings.HasSuffix(name, ".")
}

// CIDR reads a prefix, or an address as the prefix that holds only it. The bits of
// the host stay, since 10.0.0.5/24 may be the address of an interface.
func CIDR(text string) (string, bool) {
	if address, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(address, address.BitLen()).String(), address.Zone() == ""
	}
	prefix, err := netip.ParsePrefix(text)
	return prefix.String(), err == nil
}
