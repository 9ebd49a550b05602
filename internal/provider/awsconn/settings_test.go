package awsconn

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
)

// Loading opens no connection, so no metadata service is asked.
func TestSkipMetadataAPICheckReachesTheSDKEitherWay(t *testing.T) {
	for written, want := range map[string]imds.ClientEnableState{
		"": imds.ClientDefaultEnableState, "true": imds.ClientDisabled, "1": imds.ClientDisabled, "false": imds.ClientEnabled, "0": imds.ClientEnabled,
	} {
		s := settings{metadata: metadataState(written)}
		loaded, err := s.load(t.Context(), "us-east-1")
		if err != nil {
			t.Fatal(err)
		}
		if got := loaded.ConfigSources[0].(config.LoadOptions).EC2IMDSClientEnableState; got != want {
			t.Errorf("%q gives %v, want %v", written, got, want)
		}
	}
}
