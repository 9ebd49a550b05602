// Package minio runs a real MinIO server on a loopback port.
package minio

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/tools"
)

const region = "us-east-1"

// A Server is a running MinIO. It takes the fake keys of cli.Environment.
type Server struct {
	URL string
	// Client reaches it as its owner.
	Client *s3.Client

	process *os.Process
	exited  chan struct{}
}

// Start runs a server that keeps its files in dir, and waits until it answers.
func Start(ctx context.Context, dir string) (*Server, error) {
	binary, err := tools.MinIO.Path()
	if err != nil {
		return nil, err
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "minio.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(binary, "server", "--quiet", "--address", address, filepath.Join(dir, "data"))
	cmd.Stdout, cmd.Stderr = log, log
	// With no console and no check for updates, it opens one port and calls nobody.
	cmd.Env = []string{
		"HOME=" + dir, "MINIO_BROWSER=off", "MINIO_UPDATE=off", "MINIO_CI_CD=on",
		"MINIO_ROOT_USER=" + cli.FakeAccessKey, "MINIO_ROOT_PASSWORD=" + cli.FakeSecretKey,
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + address, process: cmd.Process, exited: make(chan struct{})}
	s.Client = s3.New(s3.Options{
		Region: region, BaseEndpoint: &s.URL, UsePathStyle: true, Retryer: aws.NopRetryer{},
		Credentials: credentials.NewStaticCredentialsProvider(cli.FakeAccessKey, cli.FakeSecretKey, ""),
	})
	go func() {
		_ = cmd.Wait() // Stop kills it, and an early exit is explained by the log
		close(s.exited)
	}()
	if err := s.awaitReady(ctx); err != nil {
		s.Stop()
		output, readErr := os.ReadFile(log.Name())
		return nil, fmt.Errorf("starting MinIO: %w\n%s", errors.Join(err, readErr), output)
	}
	return s, nil
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func (s *Server) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		_, err := s.Client.ListBuckets(ctx, &s3.ListBucketsInput{})
		if err == nil {
			return nil
		}
		select {
		case <-s.exited:
			return errors.New("it exited")
		case <-ctx.Done():
			return err
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Stop ends the server and waits for it.
func (s *Server) Stop() {
	_ = s.process.Kill() // fails only if it has already exited
	<-s.exited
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
