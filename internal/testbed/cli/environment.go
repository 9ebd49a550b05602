package cli

import (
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
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=" + FakeAccessKey,
		"AWS_SECRET_ACCESS_KEY=" + FakeSecretKey,
		// Go sends all but loopback through the proxy, and nothing can listen on port 0.
		// So a client that falls back to its default endpoint reaches no other host.
		"HTTP_PROXY=http://127.0.0.1:0",
		"HTTPS_PROXY=http://127.0.0.1:0",
	}
}

// The credentials in Environment.
const (
	FakeAccessKey = "fake-access-key"
	FakeSecretKey = "fake-secret-key"
)

// mirrorDir is the implied local mirror of a home.
func mirrorDir(home string) string { return filepath.Join(home, ".terraform.d", "plugins") }
