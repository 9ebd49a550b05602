package cliconfig

import (
	"os"
	"slices"
	"strings"

	svchost "github.com/hashicorp/terraform-svchost"
)

const tokenPrefix = "TF_TOKEN_"

func (c *Config) addTokens(credentials item) {
	for _, block := range credentials.body {
		host, err := svchost.ForComparison(block.name)
		if err != nil {
			continue // as the CLIs do, after a complaint
		}
		if c.tokens == nil {
			c.tokens = map[svchost.Hostname]string{}
		}
		c.tokens[host] = block.argument("token").text()
	}
}

// Token returns what a CLI would send to a host before it asks a credentials
// helper: the token of a TF_TOKEN_ variable, or else of a credentials block.
func (c Config) Token(host svchost.Hostname) string {
	if token, ok := environmentTokens()[host]; ok {
		return token
	}
	return c.tokens[host]
}

// TokenVariables returns the credentials blocks as NAME=VALUE entries, so that a
// CLI can be given them without a file. Hosts that have a variable are left out.
func (c Config) TokenVariables() []string {
	alreadySet := environmentTokens()
	var entries []string
	for host, token := range c.tokens {
		if _, ok := alreadySet[host]; !ok && token != "" {
			entries = append(entries, tokenPrefix+strings.NewReplacer("-", "__", ".", "_").Replace(host.String())+"="+token)
		}
	}
	slices.Sort(entries)
	return entries
}

func environmentTokens() map[svchost.Hostname]string {
	tokens := map[svchost.Hostname]string{}
	for _, entry := range os.Environ() {
		name, token, _ := strings.Cut(entry, "=")
		encoded, ok := strings.CutPrefix(name, tokenPrefix)
		if !ok {
			continue
		}
		host, err := svchost.ForComparison(svchost.ForDisplay(strings.NewReplacer("__", "-", "_", ".").Replace(encoded)))
		if err == nil {
			tokens[host] = token
		}
	}
	return tokens
}

// CredentialsHelper returns the name and the arguments of the credentials_helper
// block. The name is empty without one.
func (c Config) CredentialsHelper() (name string, args []string) {
	for _, helper := range c.labelled("credentials_helper") {
		name, args = helper.name, helper.argument("args").texts
	}
	return name, args
}

// Services returns the service URLs that a host block fixes for a host, or nil.
func (c Config) Services(host svchost.Hostname) map[string]string {
	var services map[string]string
	for _, block := range c.labelled("host") {
		name, err := svchost.ForComparison(block.name)
		if err != nil || name != host {
			continue
		}
		services = map[string]string{}
		for _, service := range block.argument("services").body {
			services[service.name] = service.text()
		}
	}
	return services
}

// labelled returns the blocks of a type, each named for its label.
func (c Config) labelled(blockType string) []item {
	var blocks []item
	for _, block := range c.others {
		if block.name == blockType {
			blocks = append(blocks, block.body...)
		}
	}
	return blocks
}
