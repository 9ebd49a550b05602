package awsconn

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"

	"terraform.local/asplanned/internal/provider/tfvalue"
)

// WrapServer keeps the `endpoints` block from the framework's validation, which
// walks the whole block anew for each of its three hundred arguments, and takes
// many seconds. The block has no validators: Configure checks it.
func WrapServer(server tfprotov6.ProviderServer) tfprotov6.ProviderServer {
	return skipEndpoints{server}
}

type skipEndpoints struct{ tfprotov6.ProviderServer }

func (s skipEndpoints) ValidateProviderConfig(
	ctx context.Context, req *tfprotov6.ValidateProviderConfigRequest,
) (*tfprotov6.ValidateProviderConfigResponse, error) {
	if req.Config == nil || req.Config.MsgPack == nil {
		return s.ProviderServer.ValidateProviderConfig(ctx, req)
	}
	reduced, err := withoutEndpoints(ctx, req.Config.MsgPack)
	if err != nil {
		return nil, err
	}
	resp, err := s.ProviderServer.ValidateProviderConfig(ctx, &tfprotov6.ValidateProviderConfigRequest{Config: &tfprotov6.DynamicValue{MsgPack: reduced}})
	if resp != nil && resp.PreparedConfig != nil {
		resp.PreparedConfig = req.Config
	}
	return resp, err
}

// withoutEndpoints decodes only our block: the others' types are not known here.
func withoutEndpoints(ctx context.Context, config []byte) ([]byte, error) {
	var blocks map[string]msgpack.RawMessage
	if msgpack.Unmarshal(config, &blocks) != nil || len(blocks[BlockName]) <= 1 {
		return config, nil //nolint:nilerr // an unknown configuration is not a map, and a null block is one byte
	}
	blockType := Block().Type().TerraformType(ctx)
	block, err := tfprotov6.DynamicValue{MsgPack: blocks[BlockName]}.Unmarshal(blockType)
	if err != nil || !block.IsKnown() {
		return config, err
	}
	fields := maps.Clone(tfvalue.Of(block).Fields())
	fields["endpoints"] = tftypes.NewValue(fields["endpoints"].Type(), []tftypes.Value{})
	encoded, err := tfprotov6.NewDynamicValue(blockType, tftypes.NewValue(blockType, fields))
	if err != nil {
		return nil, err
	}
	blocks[BlockName] = encoded.MsgPack
	return msgpack.Marshal(blocks)
}
