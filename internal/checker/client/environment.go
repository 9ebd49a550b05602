package client

import (
	"os"
	"path/filepath"
	"runtime"
)

// ScrubbedEnvironment returns an environment without the user's credentials or settings,
// in which cloud SDKs do not ask the machine's metadata service for any.
func ScrubbedEnvironment(home string) []string {
	const nowhere = "127.0.0.1:1"
	env := []string{
		"HOME=" + home,
		"TMPDIR=" + home,
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_EC2_METADATA_SERVICE_ENDPOINT=http://" + nowhere,
		"AWS_METADATA_URL=http://" + nowhere,
		"GCE_METADATA_HOST=" + nowhere,
		"GCE_METADATA_IP=" + nowhere,
		"AZURE_POD_IDENTITY_AUTHORITY_HOST=http://" + nowhere,
		"ARM_MSI_ENDPOINT=http://" + nowhere,
		"ARM_USE_MSI=false",
		"ARM_USE_CLI=false",
		"ALIBABA_CLOUD_ECS_METADATA_DISABLED=true",
	}
	kept := []string{"PATH"}
	if runtime.GOOS == "windows" {
		kept = append(kept, "SystemRoot", "PATHEXT")
		env = append(env, "USERPROFILE="+home, "TEMP="+home, "TMP="+home,
			"APPDATA="+filepath.Join(home, "AppData"), "LOCALAPPDATA="+filepath.Join(home, "AppData"))
	}
	for _, name := range kept {
		env = append(env, name+"="+os.Getenv(name))
	}
	return env
}
