package locate

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var archiveSyntax = regexp.MustCompile(`^` + filePrefix + `([a-z0-9-]+)_(\d+\.\d+\.\d+).*\.zip$`)

// unpack takes the binary out of a release archive, and nothing else.
func unpack(archive, scratch string) (Provider, error) {
	reader, err := zip.OpenReader(archive)
	if err != nil {
		return Provider{}, fmt.Errorf("reading %s: %w", archive, err)
	}
	defer reader.Close()
	at := slices.IndexFunc(reader.File, func(f *zip.File) bool {
		return strings.HasPrefix(f.Name, filePrefix) && !strings.ContainsAny(f.Name, `/\`)
	})
	if at < 0 {
		return Provider{}, fmt.Errorf("%s is not a valid provider archive: it holds no file named %sNAME", archive, filePrefix)
	}
	dir, err := os.MkdirTemp(scratch, "unpacked-")
	if err != nil {
		return Provider{}, err
	}
	p := describe(archive, filepath.Join(dir, reader.File[at].Name))
	if match := archiveSyntax.FindStringSubmatch(filepath.Base(archive)); match != nil {
		p.Name, p.Version = match[1], match[2]
		if address, ok := addressOf(filepath.Dir(archive)); ok {
			p.Origin = originOf(address)
		}
	}
	if err := extract(reader.File[at], p.Binary); err != nil {
		return Provider{}, fmt.Errorf("unpacking %s: %w", archive, err)
	}
	return p, nil
}

func extract(file *zip.File, name string) error {
	// The zip reader fails on a file that is longer than it declares, so this check is enough.
	const largest = 4 << 30
	if file.UncompressedSize64 > largest {
		return fmt.Errorf("%s is larger than %d GiB", file.Name, largest>>30)
	}
	source, err := file.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
