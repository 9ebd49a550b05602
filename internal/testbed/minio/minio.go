// Package minio runs a real MinIO server on a loopback port.
package minio

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/daemon"
	"terraform.local/asplanned/internal/testbed/tools"
)

const region = "us-east-1"

// A Server is a running MinIO. It takes the fake keys of cli.Environment.
type Server struct {
	*daemon.Process
	URL string
	// Client reaches it as its owner.
	Client *s3.Client
}

// Start runs a server that keeps its files in dir, and waits until it answers.
func Start(ctx context.Context, dir string) (*Server, error) {
	binary, err := tools.MinIO.Path()
	if err != nil {
		return nil, err
	}
	addresses, err := daemon.FreeAddresses(1)
	if err != nil {
		return nil, err
	}
	address := addresses[0]
	cmd := exec.Command(binary, "server", "--quiet", "--address", address, filepath.Join(dir, "data"))
	// With no console and no check for updates, it opens one port and calls nobody.
	cmd.Env = []string{
		"HOME=" + dir, "MINIO_BROWSER=off", "MINIO_UPDATE=off", "MINIO_CI_CD=on",
		"MINIO_ROOT_USER=" + cli.FakeAccessKey, "MINIO_ROOT_PASSWORD=" + cli.FakeSecretKey,
	}
	s := &Server{URL: "http://" + address}
	s.Client = s3.New(s3.Options{
		Region: region, BaseEndpoint: &s.URL, UsePathStyle: true, Retryer: aws.NopRetryer{},
		Credentials: credentials.NewStaticCredentialsProvider(cli.FakeAccessKey, cli.FakeSecretKey, ""),
	})
	if s.Process, err = daemon.Start(ctx, cmd, dir, s.ready); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Server) ready(ctx context.Context) error {
	_, err := s.Client.ListBuckets(ctx, &s3.ListBucketsInput{})
	return err
}

// AddBucket creates a bucket.
func (s *Server) AddBucket(ctx context.Context, name string) error {
	_, err := s.Client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &name})
	return err
}

// Arguments returns the HCL that leads a provider here and nowhere else. It
// suits both an official `provider "aws"` block and our `aws` block.
func (s *Server) Arguments() string {
	return fmt.Sprintf(`
  region                      = %q
  s3_use_path_style           = true
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
  endpoints {
    iam = %[2]q
    s3  = %[2]q
    sts = %[2]q
  }
`, region, s.URL)
}
