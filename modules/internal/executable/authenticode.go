package executable

import (
	"bytes"
	"crypto"
	_ "crypto/md5" // the digests that signatures use
	"crypto/rsa"
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha512"
	"crypto/x509"
	"crypto/x509/pkix"
	"debug/pe"
	"encoding/asn1"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
)

// CertificateTable places a PE's signatures, and the two header fields that signing changes.
type CertificateTable struct {
	Offset, Size            int64
	ChecksumAt, DirectoryAt int64
}

// Certificates returns the place of the signatures, whose offset or size is zero if there are none.
func (p *PE) Certificates() CertificateTable {
	security := p.Optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_SECURITY]
	return CertificateTable{
		Offset: int64(security.VirtualAddress), Size: int64(security.Size),
		ChecksumAt: p.optionalAt + 64, DirectoryAt: p.optionalAt + 112 + 4*int64(p.WordSize),
	}
}

// Read returns the table's bytes, given the file's size. Each entry has a header of 8 bytes.
func (t CertificateTable) Read(file io.ReaderAt, size int64) ([]byte, error) {
	const most = 16 << 20
	if t.Size <= 8 || t.Size > most || t.Offset < t.DirectoryAt+8 || t.Offset+t.Size > size {
		return nil, errors.New("its place or size is wrong")
	}
	table := make([]byte, t.Size)
	if n, err := file.ReadAt(table, t.Offset); n < len(table) {
		return nil, err
	}
	return table, nil
}

// IsSignature reports whether an entry of a certificate table has the revision and type of Authenticode.
func IsSignature(entry []byte) bool {
	return len(entry) > 8 && string(entry[4:8]) == "\x00\x02\x02\x00"
}

// ImageDigest covers every byte but the signatures and the two fields.
func (t CertificateTable) ImageDigest(file io.ReaderAt, size int64, algorithm crypto.Hash) ([]byte, error) {
	h, buffer := algorithm.New(), make([]byte, 512<<10)
	for _, part := range [][2]int64{
		{0, t.ChecksumAt}, {t.ChecksumAt + 4, t.DirectoryAt}, {t.DirectoryAt + 8, t.Offset}, {t.Offset + t.Size, size},
	} {
		if _, err := io.CopyBuffer(h, io.NewSectionReader(file, part[0], part[1]-part[0]), buffer); err != nil {
			return nil, err
		}
	}
	return h.Sum(nil), nil
}

// The parts of PKCS #7 (RFC 2315) and Authenticode that say who signed what.
type (
	ContentInfo struct {
		Type    asn1.ObjectIdentifier
		Content asn1.RawValue `asn1:"tag:0"`
	}
	SignedData struct {
		Version      int
		Digests      asn1.RawValue
		Content      ContentInfo
		Certificates asn1.RawValue `asn1:"optional,tag:0"`
		Revocations  asn1.RawValue `asn1:"optional,tag:1"`
		Signers      []SignerInfo  `asn1:"set"`
	}
	SignerInfo struct {
		Version int
		ID      struct {
			Issuer asn1.RawValue
			Serial *big.Int
		}
		Digest     pkix.AlgorithmIdentifier
		Attributes asn1.RawValue `asn1:"tag:0"`
		Algorithm  pkix.AlgorithmIdentifier
		Signature  []byte
		Unsigned   asn1.RawValue `asn1:"optional,tag:1"`
	}
	Attribute struct {
		Type   asn1.ObjectIdentifier
		Values asn1.RawValue
	}
	IndirectData struct {
		Subject asn1.RawValue
		Digest  struct {
			Algorithm pkix.AlgorithmIdentifier
			Value     []byte
		}
	}
)

var digestOIDs = map[string]crypto.Hash{
	"1.2.840.113549.2.5": crypto.MD5, "1.3.14.3.2.26": crypto.SHA1, "2.16.840.1.101.3.4.2.1": crypto.SHA256,
	"2.16.840.1.101.3.4.2.2": crypto.SHA384, "2.16.840.1.101.3.4.2.3": crypto.SHA512,
}

const messageDigestOID = "1.2.840.113549.1.9.4"

// A Signature is one Authenticode signature, not yet checked.
type Signature struct {
	Signer SignerInfo
	// Claim has the digest that the file is said to have.
	Claim IndirectData
	// Certificates are in DER, one after another.
	Certificates []byte
	content      asn1.RawValue
}

// ParseSignature reads a signature, and returns the bytes that follow it.
func ParseSignature(der []byte) (s *Signature, rest []byte, err error) {
	var outer ContentInfo
	var signed SignedData
	s = new(Signature)
	rest, err = asn1.Unmarshal(der, &outer)
	if err != nil || !decodes(outer.Content.Bytes, &signed) || len(signed.Signers) != 1 ||
		!decodes(signed.Content.Content.Bytes, &s.content) || !decodes(s.content.FullBytes, &s.Claim) {
		return nil, nil, errors.New("it is not well-formed Authenticode")
	}
	s.Signer, s.Certificates = signed.Signers[0], signed.Certificates.Bytes
	return s, rest, nil
}

func decodes[T any](der []byte, into *T) bool {
	_, err := asn1.Unmarshal(der, into)
	return err == nil
}

// Algorithm returns the algorithm of the claimed digest.
func (s *Signature) Algorithm() (crypto.Hash, error) {
	algorithm, known := digestOIDs[s.Claim.Digest.Algorithm.Algorithm.String()]
	if !known {
		return 0, fmt.Errorf("unknown digest %s", s.Claim.Digest.Algorithm.Algorithm)
	}
	return algorithm, nil
}

// Certificate returns the signer's.
func (s *Signature) Certificate() (*x509.Certificate, error) {
	id := s.Signer.ID
	for certificates := s.Certificates; len(certificates) > 0; {
		var raw asn1.RawValue
		var err error
		if certificates, err = asn1.Unmarshal(certificates, &raw); err != nil {
			break
		}
		// Others in the chain may be of a sort that x509 refuses.
		c, err := x509.ParseCertificate(raw.FullBytes)
		if err == nil && c.SerialNumber.Cmp(id.Serial) == 0 && bytes.Equal(c.RawIssuer, id.Issuer.FullBytes) {
			return c, nil
		}
	}
	return nil, errors.New("the signer's certificate is missing or unreadable")
}

var signatureAlgorithms = map[x509.PublicKeyAlgorithm]map[crypto.Hash]x509.SignatureAlgorithm{
	x509.RSA: {
		crypto.SHA1: x509.SHA1WithRSA, crypto.SHA256: x509.SHA256WithRSA,
		crypto.SHA384: x509.SHA384WithRSA, crypto.SHA512: x509.SHA512WithRSA,
	},
	x509.ECDSA: {
		crypto.SHA1: x509.ECDSAWithSHA1, crypto.SHA256: x509.ECDSAWithSHA256,
		crypto.SHA384: x509.ECDSAWithSHA384, crypto.SHA512: x509.ECDSAWithSHA512,
	},
}

// SignedBy reports whether the certificate's key signed the claim. Without
// this, anyone could write a new digest into a borrowed signature.
func (s *Signature) SignedBy(c *x509.Certificate) (bool, error) {
	digest := digestOIDs[s.Signer.Digest.Algorithm.String()]
	algorithm, known := signatureAlgorithms[c.PublicKeyAlgorithm][digest]
	key, isRSA := c.PublicKey.(*rsa.PublicKey)
	if !known || isRSA && (key.N.BitLen() < 1024 || key.N.BitLen() > 16384) {
		return false, errors.New("its algorithm or key size is obsolete or unknown")
	}
	// They are signed as a SET, not under the tag that they are stored with.
	set := slices.Concat([]byte{0x31}, s.Signer.Attributes.FullBytes[1:])
	var attributes []Attribute
	if _, err := asn1.UnmarshalWithParams(set, &attributes, "set"); err != nil {
		return false, errors.New("its attributes are malformed")
	}
	h := digest.New()
	h.Write(s.content.Bytes)
	var claimed []byte
	i := slices.IndexFunc(attributes, func(a Attribute) bool { return a.Type.String() == messageDigestOID })
	return i >= 0 && decodes(attributes[i].Values.Bytes, &claimed) && bytes.Equal(claimed, h.Sum(nil)) &&
		c.CheckSignature(algorithm, set, s.Signer.Signature) == nil, nil
}
