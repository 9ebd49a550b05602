package cliconfig

import (
	"net/url"
	"os"
	"slices"
	"strings"

	svchost "github.com/hashicorp/terraform-svchost"
)

const tokenPrefix = "TF_TOKEN_"

// Token returns what a CLI would send to a host before it asks a credentials
// helper: the token of a TF_TOKEN_ variable, or else of a credentials block.
func (c Config) Token(host svchost.Hostname) string {
	if token, ok := environmentTokens()[host]; ok {
		return token
	}
	token := ""
	for _, block := range c.labelled("credentials") {
		if name, err := svchost.ForComparison(block.name); err == nil && name == host {
			token = block.argument("token").text()
		}
	}
	return token
}

// WithoutSecrets returns a copy that may be stored, and that any process may read. It lacks all
// credentials, each block that we do not know, and the user, password and query of each URL.
func (c Config) WithoutSecrets() Config {
	public := Config{PluginCacheDir: c.PluginCacheDir}
	for _, setting := range c.others {
		if setting.source != "" || setting.name == "host" {
			public.others = append(public.others, withPublicURLs(setting))
		}
	}
	if c.Installation != nil {
		public.Installation = readInstallation(withPublicURLs(c.Installation.block()))
	}
	return public
}

func withPublicURLs(i item) item {
	if address, err := url.Parse(i.text()); err == nil && address.Host != "" {
		address.User, address.RawQuery = nil, ""
		return stringArgument(i.name, address.String())
	} else if err != nil && strings.Contains(i.text(), "://") {
		return stringArgument(i.name, "") // a password with a character that it should have escaped
	}
	i.body = slices.Clone(i.body)
	for at, nested := range i.body {
		i.body[at] = withPublicURLs(nested)
	}
	return i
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
