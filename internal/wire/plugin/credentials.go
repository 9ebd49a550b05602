package plugin

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"slices"
	"time"
)

const (
	// clientCertVariable gives a plugin the certificate of the one client that it may serve.
	clientCertVariable = "PLUGIN_CLIENT_CERT"
	hostName           = "localhost"
)

// credentials are one end's of a mutual TLS connection, each in DER.
type credentials struct {
	Certificate, Key []byte
	// Peer is the other end's certificate, once that is known.
	Peer []byte
}

// newCredentials makes a certificate like go-plugin's, but on P-256. Its P-521 costs as
// much as all the rest of a small provider's start.
func newCredentials() (credentials, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return credentials{}, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: hostName, Organization: []string{"asplanned"}}, DNSNames: []string{hostName},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign, BasicConstraintsValid: true, IsCA: true,
		NotBefore: time.Now().Add(-time.Minute), NotAfter: time.Now().AddDate(30, 0, 0),
	}
	var made credentials
	if made.Certificate, err = x509.CreateCertificate(rand.Reader, template, template, key.Public(), key); err != nil {
		return credentials{}, err
	}
	made.Key, err = x509.MarshalECPrivateKey(key)
	return made, err
}

func (c credentials) environmentEntry() string {
	return clientCertVariable + "=" + string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Certificate}))
}

// peerIsGoPlugin tells by its certificate whether a provider is served by go-plugin. That is made for
// several clients in turn. Another server may end with its first connection, or with its parent.
func (c credentials) peerIsGoPlugin() bool {
	peer, err := x509.ParseCertificate(c.Peer)
	return err == nil && slices.Equal(peer.Subject.Organization, []string{"HashiCorp"})
}

// clientConfig trusts only the peer. Without one it trusts nobody, until go-plugin has read the handshake.
func (c credentials) clientConfig() (*tls.Config, error) {
	key, err := x509.ParseECPrivateKey(c.Key)
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	if c.Peer != nil {
		peer, err := x509.ParseCertificate(c.Peer)
		if err != nil {
			return nil, err
		}
		trusted.AddCert(peer)
	}
	return &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{c.Certificate}, PrivateKey: key}},
		RootCAs:      trusted, ServerName: hostName, MinVersion: tls.VersionTLS12,
	}, nil
}
