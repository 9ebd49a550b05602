package tracer

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/values"
)

// A Use is an argument, or an output of the root module, that a value reaches.
type Use struct {
	// Address is that of Block, or output.NAME if Block is nil.
	Address string
	Block   *Block
	// Argument is the top-level one, or a meta-argument such as replace_triggered_by.
	Argument string
	Origin   Origin
}

type useIndex struct {
	ofBlock map[*Block][]Use
	ofRange map[hcl.Range][]Use
}

// UsesOf lists what refers to the attribute at a path of a resource, or to something that holds it.
func (c *Config) UsesOf(address string, path cty.Path) []Use {
	block := c.Block(address)
	if block == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.index().ofBlock[block]), func(u Use) bool {
		return !u.Origin.Overlaps(path)
	})
}

// UsesAt lists all that an edit of a Literal or a Function could reach.
func (c *Config) UsesAt(at hcl.Range) []Use { return c.index().ofRange[at] }

// OutputOrigins lists where the value of an output of the root module starts.
func (c *Config) OutputOrigins(name string) []Origin {
	if c == nil || c.root.outputs[name] == nil || c.root.outputs[name].Body.Attributes["value"] == nil {
		return nil
	}
	w := newWalk()
	w.expression(c.root.outputs[name].Body.Attributes["value"].Expr, &scope{module: c.root}, request{exact: true})
	return w.found
}

func (c *Config) index() *useIndex {
	if c.uses != nil {
		return c.uses
	}
	c.uses = &useIndex{map[*Block][]Use{}, map[hcl.Range][]Use{}}
	blocks, hasProvider := slices.Clone(c.ordered), map[string]bool{}
	for _, b := range c.ordered {
		if provider := b.Provider(); !hasProvider[provider.Address] {
			blocks, hasProvider[provider.Address] = append(blocks, provider), true
		}
	}
	for _, b := range blocks {
		for _, path := range b.Arguments() {
			c.uses.add(Use{Address: b.Address, Block: b, Argument: values.Text(values.KeyOf(path[0]))}, b.Origins(path))
		}
		c.uses.add(Use{Address: b.Address, Block: b, Argument: "replace_triggered_by"}, b.ReplaceTriggers())
		c.uses.add(Use{Address: b.Address, Block: b, Argument: "for_each"}, b.RepetitionOrigins())
		for _, name := range []string{"provisioner", "connection", "lifecycle"} {
			c.uses.add(Use{Address: b.Address, Block: b, Argument: name}, b.writtenOriginsOf(name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.root.outputs)) {
		c.uses.add(Use{Address: "output." + name, Argument: "value"}, c.OutputOrigins(name))
	}
	return c.uses
}

func (x *useIndex) add(use Use, origins []Origin) {
	for _, use.Origin = range origins {
		switch o := use.Origin; o.Kind {
		case Reference:
			x.ofBlock[o.Block] = append(x.ofBlock[o.Block], use)
		case Literal, Function:
			x.ofRange[o.Range] = append(x.ofRange[o.Range], use)
		default:
		}
	}
}
