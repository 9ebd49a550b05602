// Package bom handles the byte-order mark that some editors put at the start of a text file.
package bom

import (
	"bytes"
	"errors"
)

// Strip returns UTF-8 text without its mark. UTF-16 is an error, since no CLI reads it.
func Strip(content []byte) ([]byte, error) {
	if bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff")) {
		return nil, errors.New("it is in UTF-16, and Terraform reads only UTF-8: save it as that")
	}
	return bytes.TrimPrefix(content, []byte("\ufeff")), nil
}
