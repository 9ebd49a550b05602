package settings

import (
	"cmp"
	"slices"

	"terraform.local/asplanned/internal/mend"
)

// Merge joins files that are given in the order of their precedence. Each block keeps its origin.
//
// Of the files that route one pattern, or give one argument of a mend for the same type, path
// and `where`, only the first counts, also if it sets the argument to false. All else adds up.
func Merge(files ...File) File {
	var all File
	patterns, subjects := map[string]bool{}, map[string]bool{}
	isOverruled := func(m mend.Mend) bool { return subjects[m.Subject()] }
	for _, file := range files {
		all.Name = cmp.Or(all.Name, file.Name)
		for _, route := range file.Routes {
			if !patterns[route.Pattern] {
				patterns[route.Pattern] = true
				all.Routes = append(all.Routes, route)
			}
		}
		all.Mends = append(all.Mends, slices.DeleteFunc(slices.Clone(file.Mends), isOverruled)...)
		all.Off = append(all.Off, slices.DeleteFunc(slices.Clone(file.Off), isOverruled)...)
		for _, m := range slices.Concat(file.Mends, file.Off) {
			subjects[m.Subject()] = true
		}
	}
	return all
}
