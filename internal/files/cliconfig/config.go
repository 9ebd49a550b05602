package cliconfig

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// maxBytes is the limit on one file.
const maxBytes = 1 << 20

// A Config is the content of one file, or of several merged.
type Config struct {
	// PluginCacheDir has its environment variables expanded.
	PluginCacheDir string
	// Installation is nil without a provider_installation block. Even an empty
	// one turns the implied mirrors off.
	Installation *Installation

	// others holds all further settings, also those that we do not know.
	others []item
}

// An Installation is a provider_installation block.
type Installation struct {
	// DevOverrides maps source addresses, as they were written, to folders.
	DevOverrides map[string]string
	Methods      []Method
}

// A Method is one way of installing providers.
type Method struct {
	// Kind is "direct", "filesystem_mirror", "network_mirror" or the like.
	Kind string
	// Path is the folder of a filesystem_mirror.
	Path             string
	Include, Exclude []string

	block item
}

// Load merges files, in the order of CLI.Files. With an error it also returns
// what the other files hold.
func Load(files ...string) (Config, error) {
	var config Config
	var problems []error
	for _, name := range files {
		items, err := readFile(name)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", name, err))
		}
		config.merge(items)
	}
	return config, errors.Join(problems...)
}

func readFile(name string) ([]item, error) {
	// It may be /dev/null, which people name to have no configuration.
	file, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err) // without the name, which Load adds
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxBytes>>20)
	}
	return parse(content)
}

// labelledBlocks are the types of block that have one label.
var labelledBlocks = []string{"host", "credentials", "credentials_helper", "oci_credentials"}

// merge adds a later file.
func (c *Config) merge(items []item) {
	for _, next := range items {
		switch {
		case next.name == "provider_installation":
			if c.Installation == nil { // the CLIs complain of a second one, and ignore it
				c.Installation = readInstallation(next)
			}
		case next.source != "":
			c.addArgument(next)
		case slices.Contains(labelledBlocks, next.name):
			c.replaceLabelled(next)
		default:
			c.others = append(c.others, next)
		}
	}
}

// addArgument keeps the first value that is set. A flag is on if any file turns it on.
func (c *Config) addArgument(argument item) {
	at := slices.IndexFunc(c.others, func(i item) bool { return i.name == argument.name })
	switch {
	case at < 0:
		c.others = append(c.others, argument)
	case c.others[at].source == "false", c.others[at].source == `""`:
		c.others[at] = argument
	}
	if argument.name == "plugin_cache_dir" && c.PluginCacheDir == "" {
		c.PluginCacheDir = os.ExpandEnv(argument.text())
	}
}

// replaceLabelled lets a block replace an earlier one of the same type and label.
func (c *Config) replaceLabelled(block item) {
	for _, labelled := range block.body {
		c.others = slices.DeleteFunc(c.others, func(i item) bool {
			return i.name == block.name && len(i.body) == 1 && i.body[0].name == labelled.name
		})
		c.others = append(c.others, item{name: block.name, body: []item{labelled}})
	}
}

func readInstallation(block item) *Installation {
	installation := &Installation{DevOverrides: map[string]string{}}
	for _, nested := range block.body {
		if nested.name == "dev_overrides" {
			for _, override := range nested.body {
				installation.DevOverrides[override.name] = override.text()
			}
			continue
		}
		installation.Methods = append(installation.Methods, Method{
			Kind:    nested.name,
			Path:    nested.argument("path").text(),
			Include: nested.argument("include").texts,
			Exclude: nested.argument("exclude").texts,
			block:   nested,
		})
	}
	return installation
}
