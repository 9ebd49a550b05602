package diagnose

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

	"terraform.local/asplanned/internal/wire/protocol"
)

// A configuration is how the CLI has configured the provider instance.
type configuration struct {
	request protocol.Message
	// value is decoded when it is first needed. It is null if that fails.
	value func() cty.Value
}

func newConfiguration(request protocol.Message, provider Provider) *configuration {
	return &configuration{request, sync.OnceValue(func() cty.Value {
		catalog, err := provider.Catalog()
		if err != nil {
			return cty.NullVal(cty.DynamicPseudoType)
		}
		value, _ := request.Value("config", catalog.Provider.Type)
		return value
	})}
}
