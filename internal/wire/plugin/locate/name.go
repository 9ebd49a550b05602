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

	"terraform.local/asplanned/internal/files/cliconfig"
)

// findByName takes the newest version from the first place that has any.
func findByName(argument string, q query, projects []string, scratch string) (Provider, error) {
	folder := path.Join(q.host, q.namespace, q.name)
	places := searchPlaces(projects)
	for _, place := range places {
		// Glob fails only on a malformed pattern, which parseQuery rules out.
		unpacked, _ := fs.Glob(os.DirFS(place), path.Join(folder, q.version, Platform, filePrefix+q.name+"*"))
		packed, _ := fs.Glob(os.DirFS(place), path.Join(folder, filePrefix+q.name+"_"+q.version+"_"+Platform+".zip"))
		matches := slices.Concat(unpacked, packed)
		if len(matches) == 0 {
			continue
		}
		newest := slices.MaxFunc(matches, func(a, b string) int {
			return cmp.Or(versionIn(a).Compare(versionIn(b)), hostRank(a)-hostRank(b))
		})
		return fromFile(filepath.Join(place, newest), scratch)
	}
	return Provider{}, fmt.Errorf("%s is not a file, and no provider of that name for %s is in:\n  %s\n"+
		"Run `terraform init` on a configuration that requires it, or give the path of its binary",
		argument, Platform, strings.Join(places, "\n  "))
}

// hostRank prefers the registry that a source means to Terraform if it names none.
func hostRank(match string) int {
	if strings.HasPrefix(match, "registry.terraform.io/") {
		return 1
	}
	return 0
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

// searchPlaces lists the projects' own folders, the plugin caches, the mirrors of the
// CLI configuration in its order, and the user's plugin folders.
func searchPlaces(projects []string) []string {
	var inProjects, caches, mirrors []string
	for _, project := range projects {
		inProjects = append(inProjects, filepath.Join(cliconfig.DataDir(project), "providers"), filepath.Join(project, "terraform.d", "plugins"))
	}
	caches = append(caches, os.Getenv("TF_PLUGIN_CACHE_DIR"))
	for _, file := range cliconfig.AllFiles() {
		config, _ := cliconfig.Load(file) // a file that cannot be read adds no place, and a failed search lists all that it tried
		caches = append(caches, config.PluginCacheDir)
		if config.Installation != nil {
			for _, method := range config.Installation.Methods {
				mirrors = append(mirrors, method.Path)
			}
		}
	}
	userFolders := cliconfig.ImpliedMirrors()
	if dir, err := cliconfig.Terraform.Dir(); err == nil {
		userFolders = append(userFolders, filepath.Join(dir, "plugin-cache")) // where Terraform's manual suggests a cache
	}

	var places []string
	for _, place := range slices.Concat(inProjects, caches, mirrors, userFolders) {
		if place != "" && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return places
}
