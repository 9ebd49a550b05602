//go:build compare

package moto

import (
	"os"
	"testing"

	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/tools"
)

func TestMain(m *testing.M) { os.Exit(clitest.Main(m)) }

func TestCompareOldAndNewProvidersReachTheServer(t *testing.T) {
	server := New(t)
	for _, provider := range []tools.Tool{tools.OldAWSProvider, tools.AWSProvider} {
		t.Run(provider.Version, func(t *testing.T) {
			m := clitest.NewModule(t)
			m.Env = append(m.Env, server.Environment()...)
			m.MirrorOfficial(provider)
			m.Write("main.tf", `provider "aws" {`+server.Arguments()+"}\n")
			m.Write("topic.tf", `resource "aws_sns_topic" "it" { name = "it" }`)
			m.Run("init")
			m.Apply()
			m.ExpectAttributes("aws_sns_topic.it", map[string]string{"arn": "arn:aws:sns:us-east-1:123456789012:it"})
		})
	}
}
