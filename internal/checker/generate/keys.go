package generate

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"math/big"
	"sync"
	"time"
)

// keyMaterial is PEM text that protects nothing: its keys are constants, so the
// same seed gives the same scenarios. Entries at one position belong together.
type keyMaterial struct{ privateKeys, publicKeys, requests, certificates []string }

var testKeys = sync.OnceValue(func() (material keyMaterial) {
	for _, filler := range []byte{1, 2} {
		key := must(ecdsa.ParseRawPrivateKey(elliptic.P256(), bytes.Repeat([]byte{filler}, 32)))
		subject := pkix.Name{CommonName: "localhost"}
		authority := &x509.Certificate{
			SerialNumber: big.NewInt(int64(filler)), Subject: subject,
			NotBefore: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), NotAfter: time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC),
			IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
		}
		signer := deterministicSigner{key}
		add := func(list *[]string, kind string, der []byte) {
			*list = append(*list, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
		}
		add(&material.privateKeys, "EC PRIVATE KEY", must(x509.MarshalECPrivateKey(key)))
		add(&material.publicKeys, "PUBLIC KEY", must(x509.MarshalPKIXPublicKey(key.Public())))
		add(&material.requests, "CERTIFICATE REQUEST", must(x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: subject}, signer)))
		add(&material.certificates, "CERTIFICATE", must(x509.CreateCertificate(rand.Reader, authority, authority, key.Public(), signer)))
	}
	return material
})

// deterministicSigner signs without randomness, as RFC 6979 describes.
type deterministicSigner struct{ key *ecdsa.PrivateKey }

func (r deterministicSigner) Public() crypto.PublicKey { return r.key.Public() }

func (r deterministicSigner) Sign(_ io.Reader, digest []byte, options crypto.SignerOpts) ([]byte, error) {
	return r.key.Sign(nil, digest, options)
}

// must is for calls whose arguments are all constants.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
