package main

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"math/big"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/executable"
	"cordon/scripts/specimen"
)

// signer makes signatures for the tests. The conformance check has osslsigncode make them.
type signer struct {
	t           testing.TB
	key         *ecdsa.PrivateKey
	certificate *x509.Certificate
}

func newSigner(t testing.TB) signer {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(7), Subject: pkix.Name{CommonName: "Test Publisher"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	certificate, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	return signer{t, key, certificate}
}

// Where these are in a 64-bit specimen.
const checksumAt, directoryAt = 0x58 + 64, 0x58 + 144

func digestOf(unsigned []byte) []byte {
	sum := sha256.Sum256(slices.Concat(unsigned[:checksumAt], unsigned[checksumAt+4:directoryAt], unsigned[directoryAt+8:]))
	return sum[:]
}

func (s signer) sign(program []byte) []byte {
	der := func(value any) []byte {
		b, err := asn1.Marshal(value)
		require.NoError(s.t, err)
		return b
	}
	tagged := func(b []byte) asn1.RawValue {
		return asn1.RawValue{Class: asn1.ClassContextSpecific, IsCompound: true, Bytes: b}
	}
	set := func(b []byte) asn1.RawValue { return asn1.RawValue{Tag: asn1.TagSet, IsCompound: true, Bytes: b} }
	algorithm := pkix.AlgorithmIdentifier{Algorithm: asn1.ObjectIdentifier{2, 16, 840, 1, 101, 3, 4, 2, 1}}

	claim := executable.IndirectData{Subject: asn1.NullRawValue}
	claim.Digest.Algorithm, claim.Digest.Value = algorithm, digestOf(program)
	claimSum := sha256.Sum256(der(claim)[2:])
	attributes := der(executable.Attribute{
		Type: asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 4}, Values: set(der(claimSum[:])),
	})
	attributesSum := sha256.Sum256(der(set(attributes)))
	sealed, err := ecdsa.SignASN1(rand.Reader, s.key, attributesSum[:])
	require.NoError(s.t, err)
	info := executable.SignerInfo{
		Digest: algorithm, Attributes: tagged(attributes), Algorithm: algorithm, Signature: sealed,
	}
	info.ID.Issuer.FullBytes, info.ID.Serial = s.certificate.RawIssuer, s.certificate.SerialNumber
	blob := der(executable.ContentInfo{Type: algorithm.Algorithm, Content: tagged(der(executable.SignedData{
		Digests:      set(nil),
		Content:      executable.ContentInfo{Type: algorithm.Algorithm, Content: tagged(der(claim))},
		Certificates: tagged(s.certificate.Raw), Signers: []executable.SignerInfo{info},
	}))})

	signed := slices.Concat(program, le.AppendUint32(nil, uint32(8+len(blob))), []byte{0, 2, 2, 0}, blob)
	le.PutUint32(signed[directoryAt:], uint32(len(program)))
	le.PutUint32(signed[directoryAt+4:], uint32(8+len(blob)))
	return signed
}

func TestSignature(t *testing.T) {
	original := specimen.PE(plain)
	by := newSigner(t)
	signed := by.sign(original)
	s := summaryOf(t, "a.exe", signed)
	assert.Equal(t, []any{"signed", "CN=Test Publisher", "SHA-256"}, []any{s.Signature.Status, s.Signature.Signer, s.Signature.Algorithm})
	assert.Contains(t, s.Gaps(), "chain, revocation and timestamp were not checked")
	assert.Equal(t, []string{"the signer's certificate is self-signed, so its name proves nothing"}, s.Signs)

	alter := func(b []byte) []byte { return bytes.Replace(b, []byte("abcd"), []byte("evil"), 1) }
	impostor := newSigner(t)
	impostor.certificate = by.certificate
	for name, c := range map[string]struct {
		file []byte
		want [2]bool
	}{
		"code changed":            {alter(signed), [2]bool{false, true}},
		"bytes appended":          {append(bytes.Clone(signed), 1), [2]bool{false, true}},
		"code and digest changed": {bytes.Replace(alter(signed), digestOf(original), digestOf(alter(original)), 1), [2]bool{true, false}},
		"certificate borrowed":    {impostor.sign(original), [2]bool{true, false}},
	} {
		got := summaryOf(t, "a.exe", c.file).Signature
		assert.Equal(t, c.want, [2]bool{*got.DigestMatches, *got.SignerSigned}, name)
		assert.Equal(t, "has a signature that is not valid", got.Status, name)
	}

	stuffed := append(bytes.Clone(signed), "smuggled"...)
	le.PutUint32(stuffed[directoryAt+4:], uint32(len(stuffed)-len(original)))
	assert.Contains(t, summaryOf(t, "a.exe", stuffed).Signs[0], "8 bytes that the signature does not cover")

	entry := signed[len(original):]
	twice := slices.Concat(signed, make([]byte, -len(entry)&7), entry)
	le.PutUint32(twice[directoryAt+4:], uint32(len(twice)-len(original)))
	dual := summaryOf(t, "a.exe", twice)
	assert.Equal(t, s.Signs, dual.Signs)
	assert.Contains(t, dual.Gaps(), "further signatures were not checked")

	cut := summaryOf(t, "a.exe", signed[:len(signed)-10])
	assert.Equal(t, "has a signature of unknown validity", cut.Signature.Status)
	assert.Contains(t, cut.Gaps(), "the signature could not be checked: its place or size is wrong")
	assert.Nil(t, cut.Signature.DigestMatches)
}
