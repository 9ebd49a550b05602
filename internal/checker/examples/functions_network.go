package examples

import (
	"math/big"
	"net"

	"github.com/apparentlymart/go-cidr/cidr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/gocty"
)

var (
	cidrHost = ofNetwork(1, func(network *net.IPNet, n []int64) (string, error) {
		host, err := cidr.HostBig(network, big.NewInt(n[0]))
		return host.String(), err
	})
	cidrSubnet = ofNetwork(2, func(network *net.IPNet, n []int64) (string, error) {
		subnet, err := cidr.SubnetBig(network, int(n[0]), big.NewInt(n[1]))
		return subnet.String(), err
	})
)

// ofNetwork makes a function of a prefix such as "10.0.0.0/16" and count whole numbers.
func ofNetwork(count int, call func(*net.IPNet, []int64) (string, error)) function.Function {
	spec := &function.Spec{Type: function.StaticReturnType(cty.String), Params: []function.Parameter{{Name: "prefix", Type: cty.String}}}
	for range count {
		spec.Params = append(spec.Params, function.Parameter{Name: "number", Type: cty.Number})
	}
	spec.Impl = func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		_, network, err := net.ParseCIDR(args[0].AsString())
		if err != nil {
			return cty.NilVal, err
		}
		numbers := make([]int64, count)
		for i := range numbers {
			if err := gocty.FromCtyValue(args[i+1], &numbers[i]); err != nil {
				return cty.NilVal, err
			}
		}
		text, err := call(network, numbers)
		return cty.StringVal(text), err
	}
	return function.New(spec)
}
