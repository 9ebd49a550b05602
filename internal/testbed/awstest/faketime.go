package awstest

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform.local/asplanned/internal/provider"
	"terraform.local/asplanned/internal/testbed/awsmodel"
)

// Simulate runs play with a Simulator and a model as in a Bed. Time is that of
// testing/synctest, for the model too, so the provider's waits cost nothing. The SDK
// makes two attempts at each call.
func Simulate(t *testing.T, typeName string, options awsmodel.Options, play func(*testing.T, *Simulator, *awsmodel.Model)) {
	t.Helper()
	// Fake time stands still while a goroutine waits on the network. So the server
	// runs outside of it, keeps no connection open, and is told the time.
	var now atomic.Pointer[time.Time]
	options.Now = func() time.Time { return *now.Load() }
	model := awsmodel.Start(options)
	defer model.Close()
	model.AddBucket("bucket", awsmodel.Region)
	model.AddGroup("group", awsmodel.Region)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close")
		model.ServeHTTP(w, r)
	}))
	defer server.Close()
	schemas, err := providerSchema()
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		now.Store(new(time.Now()))
		go func() {
			for tick := time.Tick(250 * time.Millisecond); ; {
				select {
				case at := <-tick:
					now.Store(&at)
				case <-t.Context().Done():
					return
				}
			}
		}()
		play(t, &Simulator{
			T: t, TypeName: typeName, Type: schemas.ResourceSchemas[typeName].ValueType(),
			Delay: func() time.Duration { return 0 },
			Provider: fmt.Sprintf(`{"aws": {"region": %q, "access_key": "fake", "secret_key": "fake", "max_retries": 2, "s3_use_path_style": true,
				"skip_credentials_validation": true, "skip_requesting_account_id": true, "skip_metadata_api_check": "true",
				"endpoints": [{"s3": %[2]q, "autoscaling": %[2]q, "sts": %[2]q}]}}`, awsmodel.Region, server.URL),
		}, model)
	})
}

var providerSchema = sync.OnceValues(func() (*tfprotov6.GetProviderSchemaResponse, error) {
	return provider.NewServer(time.Now).GetProviderSchema(context.Background(), &tfprotov6.GetProviderSchemaRequest{})
})
