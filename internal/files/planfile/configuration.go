package planfile

import (
	"archive/zip"
	"encoding/json"
	"path"
	"strings"

	"terraform.local/asplanned/internal/files/hclfile"
	"terraform.local/asplanned/internal/files/tfconfig"
)

// ReadConfiguration returns the copy of each module that a saved plan holds, by the key that
// tfconfig.InstalledModule has. It returns nil if there is none to read, as in an encrypted plan.
func ReadConfiguration(name string) map[string]tfconfig.Files {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return nil
	}
	defer archive.Close()
	var modules []tfconfig.InstalledModule
	if list, err := readEntry(archive, "tfconfig/modules.json"); err != nil || json.Unmarshal(list, &modules) != nil {
		return nil
	}
	sources, total := map[string]map[string][]byte{}, uint64(0)
	for _, entry := range archive.File {
		key, isCopy := strings.CutPrefix(path.Dir(entry.Name), "tfconfig/m-")
		if !isCopy {
			continue
		}
		if total += entry.UncompressedSize64; entry.UncompressedSize64 > hclfile.MaxBytes || total > MaxBytes {
			return nil
		}
		if sources[key] == nil {
			sources[key] = map[string][]byte{}
		}
		if sources[key][path.Base(entry.Name)], err = readEntry(archive, entry.Name); err != nil {
			return nil
		}
	}
	files, byFolder := map[string]tfconfig.Files{}, map[string]tfconfig.Files{}
	for _, module := range modules {
		if byFolder[module.Dir] == nil {
			byFolder[module.Dir] = tfconfig.Parse(module.Dir, sources[module.Key])
		}
		files[module.Key] = byFolder[module.Dir]
	}
	return files
}
