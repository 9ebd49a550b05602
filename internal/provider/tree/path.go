package tree

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Path leads to a part of a value. A step is a member's name or, on a list,
// an index in decimal.
type Path []string

// ParsePath reads a path as HCL writes it, such as
// `status.conditions[0].type` or `metadata.labels["example.com/tier"]`. It also
// takes the API server's form, which leaves the quotes out.
func ParsePath(text string) (Path, error) {
	var path Path
	for rest := "." + strings.TrimSpace(text); rest != ""; {
		var step string
		var err error
		switch rest[0] {
		case '.':
			step, rest, err = cutName(rest[1:])
		case '[':
			step, rest, err = cutIndex(rest[1:])
		default:
			err = fmt.Errorf("expected . or [ before %q", rest)
		}
		if err != nil {
			return nil, err
		}
		path = append(path, step)
	}
	return path, nil
}

func cutName(text string) (name, rest string, err error) {
	end := strings.IndexAny(text, ".[")
	if end < 0 {
		end = len(text)
	}
	name, rest = text[:end], text[end:]
	switch {
	case name == "":
		return "", "", errors.New("a name is missing")
	case !isPlainName(name):
		return "", "", fmt.Errorf("%q is not a plain name: write the whole key as [\"key\"]", name)
	}
	return name, rest, nil
}

func cutIndex(text string) (index, rest string, err error) {
	text = strings.TrimLeft(text, " ")
	if strings.HasPrefix(text, `"`) {
		quoted, err := strconv.QuotedPrefix(text)
		rest, closed := strings.CutPrefix(strings.TrimLeft(text[len(quoted):], " "), "]")
		if err != nil || !closed {
			return "", "", errors.New(`a [" is not closed by "]`)
		}
		index, err = strconv.Unquote(quoted)
		return index, rest, err
	}
	index, rest, closed := strings.Cut(text, "]")
	index = strings.TrimSpace(index)
	if !closed || index == "" || strings.ContainsAny(index, `*'?="`) {
		return "", "", errors.New(`a [ must hold one index or one "key", and be closed`)
	}
	return index, rest, nil
}

func isPlainName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r <= ' ' || strings.ContainsRune(`.[]"'*/\{}()=:,?`, r)
	})
}

// String returns the path as ParsePath reads it.
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		_, notIndex := strconv.ParseUint(step, 10, 31)
		switch {
		case notIndex == nil && i > 0:
			text.WriteString("[" + step + "]")
		case !isPlainName(step):
			text.WriteString("[" + strconv.Quote(step) + "]")
		case i > 0:
			text.WriteString("." + step)
		default:
			text.WriteString(step)
		}
	}
	return text.String()
}

// Field returns the path to a member.
func (p Path) Field(name string) Path { return append(slices.Clip(p), name) }

// Index returns the path to an item.
func (p Path) Index(index int) Path { return p.Field(strconv.Itoa(index)) }

// Within reports whether the path is one of these, or lies below one.
func (p Path) Within(roots []Path) bool {
	return slices.ContainsFunc(roots, func(root Path) bool {
		return len(root) <= len(p) && slices.Equal(root, p[:len(root)])
	})
}

// LeadsToAny reports whether one of the paths is this one, or lies below it.
func (p Path) LeadsToAny(paths []Path) bool {
	return slices.ContainsFunc(paths, func(path Path) bool { return path.Within([]Path{p}) })
}

// At returns the part of the value that a path leads to, or null.
func (v Value) At(path Path) Value {
	for _, step := range path {
		if index, err := strconv.Atoi(step); err == nil && v.kind == List {
			v = v.Item(index)
		} else {
			v = v.Get(step)
		}
	}
	return v
}
