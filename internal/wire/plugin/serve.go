package plugin

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

// Serve answers a CLI as a provider of that protocol, until it is told to end. As go-plugin does,
// it replaces os.Stdout and os.Stderr by its stream to the CLI.
func Serve(protocol int, newServer func([]grpc.ServerOption) *grpc.Server) {
	goplugin.Serve(&goplugin.ServeConfig{
		HandshakeConfig: Handshake(protocol),
		Plugins:         goplugin.PluginSet{"provider": ConnectionOnly{}},
		GRPCServer:      newServer,
		TLSProvider:     serverTLS,
		Logger:          hclog.NewNullLogger(),
	})
}

// serverTLS is go-plugin's mutual TLS with our cheaper certificate. It returns nil if the CLI asks for none.
func serverTLS() (*tls.Config, error) {
	client := os.Getenv(clientCertVariable)
	if client == "" {
		return nil, nil
	}
	trusted := x509.NewCertPool()
	if !trusted.AppendCertsFromPEM([]byte(client)) {
		return nil, errors.New(clientCertVariable + " holds no certificate")
	}
	own, err := newCredentials()
	if err != nil {
		return nil, err
	}
	config, err := own.clientConfig()
	if err != nil {
		return nil, err
	}
	config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, trusted
	return config, addToHandshake(own.Certificate)
}

// addToHandshake puts a certificate into the line that go-plugin is about to print, which names only one of its own making.
func addToHandshake(certificate []byte) error {
	const certificateField = 5
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	stdout := os.Stdout
	os.Stdout = writer
	go func() {
		line, _ := bufio.NewReader(reader).ReadString('\n') // the CLI complains of one that is not whole
		fields := strings.Split(strings.TrimSpace(line), "|")
		if len(fields) > certificateField {
			fields[certificateField] = base64.RawStdEncoding.EncodeToString(certificate)
		}
		fmt.Fprintln(stdout, strings.Join(fields, "|"))
	}()
	return nil
}
