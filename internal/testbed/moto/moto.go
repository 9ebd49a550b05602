// Package moto runs moto, a model of AWS, on a loopback port.
//
// Use only resource types that make moto contact nothing. Never invoke a Lambda
// function, start a Batch job or subscribe an HTTP endpoint to a topic.
package moto

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/clitest"
	"terraform.local/asplanned/internal/testbed/daemon"
	"terraform.local/asplanned/internal/testbed/tools"
)

// A Server is a running moto, which keeps its data in memory.
type Server struct {
	*daemon.Process
	URL string
}

// New starts a server for one test.
func New(t testing.TB) *Server {
	t.Helper()
	return clitest.NewServer(t, tools.Moto, Start)
}

// Start runs a server with dir as its home, and waits until it answers.
func Start(ctx context.Context, dir string) (*Server, error) {
	binary, err := tools.Moto.Path()
	if err != nil {
		return nil, err
	}
	ports, err := daemon.FreePorts(1)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(binary, "-H", "127.0.0.1", "-p", ports[0])
	cmd.Dir, cmd.Env = dir, append(cli.Environment(dir), "TMPDIR="+dir)
	s := &Server{URL: "http://127.0.0.1:" + ports[0]}
	if s.Process, err = daemon.Start(ctx, cmd, dir, daemon.Answers(s.URL+"/moto-api/data.json")); err != nil {
		return nil, err
	}
	return s, nil
}

// Environment returns what to add to cli.Environment, which has the credentials.
func (s *Server) Environment() []string { return []string{"AWS_ENDPOINT_URL=" + s.URL} }

// services are the ones that hashicorp/aws 4.8.0 can use here, because it does not
// read AWS_ENDPOINT_URL. Its calls to any other end at the proxy of cli.Environment.
var services = []string{
	"autoscaling", "cloudfront", "cloudwatch", "cloudwatchlogs", "dynamodb", "ec2", "ecr", "ecs", "iam", "kms",
	"lambda", "route53", "s3", "secretsmanager", "sns", "sqs", "ssm", "sts",
}

// Arguments returns the HCL that, with Environment, leads a `provider "aws"` block
// here. It suits every release from 4.8.0 on.
func (s *Server) Arguments() string {
	var endpoints strings.Builder
	for _, service := range services {
		fmt.Fprintf(&endpoints, "    %-14s = %q\n", service, s.URL)
	}
	return `
  region                      = "us-east-1"
  s3_use_path_style           = true
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  endpoints {
` + endpoints.String() + "  }\n"
}
