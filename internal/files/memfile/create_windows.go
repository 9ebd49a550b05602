package memfile

import "os"

func create(dir string) (*File, error) {
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return nil, err
	}
	return &File{file, file.Name()}, nil
}

func remove(path string) { _ = os.Remove(path) } // its folder is removed too
