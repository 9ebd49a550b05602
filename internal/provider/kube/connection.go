package kube

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
)

// ErrUnknownConnection says that the kubernetes block depends on something that
// is not applied yet.
var ErrUnknownConnection = errors.New("the provider's kubernetes block is not known until apply")

// A Connection remembers the kubernetes block, and turns it into a client when
// one is first needed.
type Connection struct {
	mu       sync.Mutex
	settings Settings
	options  Options
	unknown  bool
	client   *Client
}

// Configure notes the kubernetes block. It reads no file.
func (c *Connection) Configure(ctx context.Context, config tfsdk.Config) diag.Diagnostics {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.settings, c.options, c.unknown, c.client = Settings{}, Options{}, false, nil

	var block types.Object
	diags := config.GetAttribute(ctx, path.Root(BlockName), &block)
	if diags.HasError() || block.IsNull() {
		return diags
	}
	if block.IsUnknown() {
		c.unknown = true
		return diags
	}
	arguments, block := splitBlock(ctx, block)
	c.options, diags = arguments.parse(ctx)
	// Connecting with the known part alone could reach another cluster.
	if raw, err := block.ToTerraformValue(ctx); err != nil || !raw.IsFullyKnown() {
		c.unknown = true
		return diags
	}
	diags.Append(block.As(ctx, &c.settings, basetypes.ObjectAsOptions{UnhandledNullAsEmpty: true})...)
	for _, d := range c.settings.disagreements(os.Getenv) {
		diags.AddWarning("An argument and its variable disagree", fmt.Sprintf(
			"The kubernetes block sets %[1]s, and the environment sets %[2]s to something else. The argument is used, as in hashicorp/kubernetes 3. "+
				"Its versions 2.x use the variable for kubernetes_manifest, so objects that those applied may be in another cluster. "+
				"Unset %[2]s, or give both the same value.", d.argument, d.variable))
	}
	if len(c.settings.Exec) > 1 {
		diags.AddAttributeError(path.Root(BlockName).AtName("exec"), "More than one exec block",
			"A connection takes its credentials from one program. Remove the other exec blocks.")
	}
	return diags
}

// Options returns the block's options, which are known even if its connection is not.
func (c *Connection) Options() Options {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.options
}

// OverriddenVariables returns the environment's variables that an argument contradicts.
func (c *Connection) OverriddenVariables() (variables []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, d := range c.settings.disagreements(os.Getenv) {
		variables = append(variables, d.variable)
	}
	return variables
}

// Client returns the connection's client. A failure is not remembered, since
// the same apply may yet write the kubeconfig.
func (c *Connection) Client() (*Client, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unknown {
		return nil, ErrUnknownConnection
	}
	if c.client == nil {
		client, err := NewClient(c.settings, os.Getenv)
		if err != nil {
			return nil, err
		}
		client.dryRuns = c.options.DryRuns
		c.client = client
	}
	return c.client, nil
}
