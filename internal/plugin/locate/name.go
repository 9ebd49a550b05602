package locate

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	goversion "github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/hclfile"
)

// findByName takes the newest version from the first place that has any. parts
// is a match of nameSyntax.
func findByName(argument string, parts, projects []string, scratch string) (Provider, error) {
	host, namespace, name, version := parts[1], parts[2], parts[3], parts[4]
	folder, version := path.Join(cmp.Or(host, "*"), cmp.Or(namespace, "*"), name), cmp.Or(version, "*")
	places := searchPlaces(projects)
	for _, place := range places {
		// Glob fails only on a malformed pattern, which nameSyntax rules out.
		unpacked, _ := fs.Glob(os.DirFS(place), path.Join(folder, version, Platform, filePrefix+name+"*"))
		packed, _ := fs.Glob(os.DirFS(place), path.Join(folder, filePrefix+name+"_"+version+"_"+Platform+".zip"))
		matches := slices.Concat(unpacked, packed)
		if len(matches) == 0 {
			continue
		}
		newest := slices.MaxFunc(matches, func(a, b string) int { return versionIn(a).Compare(versionIn(b)) })
		return fromFile(filepath.Join(place, newest), scratch)
	}
	return Provider{}, fmt.Errorf("%s is no file, and no provider of that name for %s is in:\n  %s\nRun `terraform init` on a configuration that requires it, or give the path of its binary",
		argument, Platform, strings.Join(places, "\n  "))
}

func versionIn(match string) *goversion.Version {
	const position = 3 // HOST/NAMESPACE/NAME/VERSION, or an archive in its place
	text := strings.Split(match, "/")[position]
	if strings.HasSuffix(text, ".zip") {
		_, text, _ = strings.Cut(strings.TrimSuffix(text, "_"+Platform+".zip"), "_")
	}
	if version, err := goversion.NewVersion(text); err == nil {
		return version
	}
	return goversion.Must(goversion.NewVersion("0"))
}

func searchPlaces(projects []string) []string {
	var places []string
	for _, project := range projects {
		data := cmp.Or(os.Getenv("TF_DATA_DIR"), filepath.Join(project, ".terraform"))
		places = append(places, filepath.Join(data, "providers"), filepath.Join(project, "terraform.d", "plugins"))
	}
	places = append(places, os.Getenv("TF_PLUGIN_CACHE_DIR"))
	settings := []string{os.Getenv("TF_CLI_CONFIG_FILE")}
	var implied []string
	if home, err := os.UserHomeDir(); err == nil {
		settings = append(settings, filepath.Join(home, ".terraformrc"), filepath.Join(home, ".tofurc"))
		implied = []string{
			filepath.Join(home, ".terraform.d", "plugins"), filepath.Join(home, ".terraform.d", "plugin-cache"),
			filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "terraform", "plugins"),
		}
	}
	if appData := os.Getenv("APPDATA"); appData != "" {
		settings = append(settings, filepath.Join(appData, "terraform.rc"), filepath.Join(appData, "tofu.rc"))
		implied = append(implied, filepath.Join(appData, "terraform.d", "plugins"))
	}
	for _, file := range settings {
		places = append(places, placesInSettings(file)...)
	}
	return slices.DeleteFunc(append(places, implied...), func(place string) bool { return place == "" })
}

// placesInSettings reads the plugin cache and the file system mirrors from a CLI
// configuration. What it cannot read, it passes over: the search lists the
// places that it did try.
func placesInSettings(file string) []string {
	content, err := hclfile.Read(file)
	if err != nil {
		return nil
	}
	parsed, _ := hclfile.Parse(content, "settings")
	if parsed == nil {
		return nil
	}
	var places []string
	_ = hclsyntax.VisitAll(parsed.Body.(*hclsyntax.Body), func(node hclsyntax.Node) hcl.Diagnostics {
		if attribute, ok := node.(*hclsyntax.Attribute); ok && (attribute.Name == "plugin_cache_dir" || attribute.Name == "path") {
			if value, diags := attribute.Expr.Value(nil); !diags.HasErrors() && value.Type() == cty.String {
				places = append(places, os.ExpandEnv(value.AsString()))
			}
		}
		return nil
	})
	slices.Sort(places) // attributes are visited in no fixed order
	return places
}
