package cli

import (
	"fmt"
	"os"
	"path/filepath"
)

// Environment returns a whole environment in which a CLI or a provider finds no
// real credentials or settings, and has no reason to leave the machine.
func Environment(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + home,
		"CHECKPOINT_DISABLE=1",
		"TF_IN_AUTOMATION=1",
		"TF_INPUT=0",
		// The CLI hides what a provider prints, so a data race must end the provider to be seen.
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=" + FakeAccessKey,
		"AWS_SECRET_ACCESS_KEY=" + FakeSecretKey,
		// Go sends all but loopback through the proxy, and nothing can listen on port 0.
		// So a client that falls back to its default endpoint reaches no other host.
		"HTTP_PROXY=http://127.0.0.1:0",
		"HTTPS_PROXY=http://127.0.0.1:0",
	}
}

// OfflineEnvironment lays out a home and a CLI configuration under root, and
// returns the Environment that leads to them. With only a mirror to install from,
// a provider that was not put there is an error rather than a call to a registry.
func OfflineEnvironment(root string) ([]string, error) {
	home := filepath.Join(root, "home")
	if err := os.MkdirAll(mirrorDir(home), 0o755); err != nil {
		return nil, err
	}
	settings := filepath.Join(root, "offline.tfrc")
	content := fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", mirrorDir(home))
	return append(Environment(home), "TF_CLI_CONFIG_FILE="+settings), os.WriteFile(settings, content, 0o644)
}

// The credentials in Environment.
const (
	FakeAccessKey = "fake-access-key"
	FakeSecretKey = "fake-secret-key"
)

// mirrorDir is the implied local mirror of a home.
func mirrorDir(home string) string { return filepath.Join(home, ".terraform.d", "plugins") }
