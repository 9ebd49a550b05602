package install

import (
	"fmt"
	"path/filepath"
	"strings"

	"terraform.local/asplanned/internal/release"
)

const nextStepsText = `To use it with no edit to any module, name a resource type in asplanned.hcl, such as
route "kubernetes_manifest" {}, and put this before your usual command:

  asplanned run -- terraform apply

To write the switch into your code instead, in the folder where you run terraform:

  asplanned adopt           # prints a diff, changes nothing
  asplanned adopt --write

Or by hand: paste this into each module that uses it, then run "terraform init" or "tofu init":

  terraform {
    required_providers {
      asplanned = { source = "` + release.Address + `" }
    }
  }

Then add one line to each resource that it should manage:

  provider = asplanned`

const excludeLine = `exclude = ["` + release.Address + `"]`

func otherVersionsText(versions []string) string {
	return fmt.Sprintf(`The mirror also holds %s. A configuration keeps the version in its
.terraform.lock.hcl until you run "terraform init -upgrade".`, strings.Join(versions, ", "))
}

func mirrorBlock(mirror, indent string) string {
	return indent + strings.Join([]string{
		"filesystem_mirror {",
		fmt.Sprintf("  path    = %q", filepath.ToSlash(mirror)),
		fmt.Sprintf("  include = [%q]", release.Address),
		"}",
	}, "\n"+indent)
}

func hiddenText(file, mirror string) string {
	return fmt.Sprintf("The provider_installation block in %s hides this mirror from init.\nAdd to that block:\n\n%s",
		file, mirrorBlock(mirror, "  "))
}

func excludeText(file string, kinds []string) string {
	return fmt.Sprintf("So that init does not look for this provider on the network, add to the\n%s block in %s:\n\n  %s",
		strings.Join(kinds, " and the "), file, excludeLine)
}

func unreadableText(err error, mirror string) string {
	return fmt.Sprintf("Could not read %v\nIf it has a provider_installation block, that hides this mirror from init unless it holds:\n\n%s",
		err, mirrorBlock(mirror, "  "))
}

func customMirrorText(mirror string) string {
	if parent := filepath.Dir(mirror); filepath.Base(mirror) == "plugins" && filepath.Base(parent) == "terraform.d" {
		return "init finds this mirror when it runs in " + filepath.Dir(parent) + "."
	}
	return fmt.Sprintf(`To make init look in this mirror, put this in your CLI configuration
(~/.terraformrc, or terraform.rc in %%APPDATA%% on Windows):

  provider_installation {
%s
    direct {
      %s
    }
  }`, mirrorBlock(mirror, "    "), excludeLine)
}

func displacedText(u user, files []string) string {
	return fmt.Sprintf("OpenTofu reads its settings from %s now that this folder exists.\nMove these there to keep them in force:\n\n  %s",
		u.configDir, strings.Join(files, "\n  "))
}

func checksumText(mirror string) string {
	return fmt.Sprintf(`This replaced another build of %s, so the checksum has changed, and a
configuration whose .terraform.lock.hcl holds the old one will refuse to run.
In each, record the new one (with "tofu" for OpenTofu):

  terraform providers lock -fs-mirror="%s" %s`, release.Version, mirror, release.Address)
}
