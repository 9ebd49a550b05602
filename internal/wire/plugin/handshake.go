package plugin

import (
	"encoding/json"
	"os"

	goplugin "github.com/hashicorp/go-plugin"
)

const (
	cookieName  = "TF_PLUGIN_MAGIC_COOKIE"
	cookieValue = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"
)

// Handshake is what a CLI and a provider of a protocol version agree on.
func Handshake(protocol int) goplugin.HandshakeConfig {
	return goplugin.HandshakeConfig{ProtocolVersion: uint(protocol), MagicCookieKey: cookieName, MagicCookieValue: cookieValue}
}

// StartedAsPlugin reports whether a CLI has started this program as a provider.
func StartedAsPlugin() bool { return os.Getenv(cookieName) != "" }

// Attachment returns the environment entry by which a CLI uses a running provider
// for a source address, rather than start one.
func Attachment(source string, running *goplugin.ReattachConfig) (string, error) {
	type address struct{ Network, String string }
	type attachment struct {
		Protocol             goplugin.Protocol
		ProtocolVersion, Pid int
		// Test keeps the CLI from ending the process.
		Test bool
		Addr address
	}
	encoded, err := json.Marshal(map[string]attachment{source: {
		Protocol:        goplugin.ProtocolGRPC,
		ProtocolVersion: running.ProtocolVersion,
		Pid:             running.Pid,
		Test:            true,
		Addr:            address{running.Addr.Network(), running.Addr.String()},
	}})
	return "TF_REATTACH_PROVIDERS=" + string(encoded), err
}
