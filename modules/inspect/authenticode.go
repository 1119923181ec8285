package main

import (
	"bytes"
	"crypto"
	_ "crypto/md5" // the digests that signatures use
	"crypto/rsa"
	_ "crypto/sha1"
	"crypto/sha256"
	_ "crypto/sha512"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"

	"cordon/modules/sdk"
)

// certificateTable places a PE's signature, and the two header fields that
// signing changes.
type certificateTable struct {
	offset, size            int64
	checksumAt, directoryAt int64
}

type signature struct {
	Status      string `json:"status"`
	Signer      string `json:"signer,omitempty"`
	Issuer      string `json:"issuer,omitempty"`
	Valid       string `json:"certificate_valid,omitempty"`
	Certificate string `json:"certificate_sha256,omitempty"`
	Algorithm   string `json:"digest,omitempty"`
	// Each is absent if it could not be checked.
	DigestMatches *bool `json:"digest_matches_file,omitempty"`
	SignerSigned  *bool `json:"signed_by_signers_key,omitempty"`

	oddities []string
}

// The parts of PKCS #7 (RFC 2315) and Authenticode that say who signed what.
type (
	contentInfo struct {
		Type    asn1.ObjectIdentifier
		Content asn1.RawValue `asn1:"tag:0"`
	}
	signedData struct {
		Version      int
		Digests      asn1.RawValue
		Content      contentInfo
		Certificates asn1.RawValue `asn1:"optional,tag:0"`
		Revocations  asn1.RawValue `asn1:"optional,tag:1"`
		Signers      []signerInfo  `asn1:"set"`
	}
	signerInfo struct {
		Version int
		ID      struct {
			Issuer asn1.RawValue
			Serial *big.Int
		}
		Digest     pkix.AlgorithmIdentifier
		Attributes asn1.RawValue `asn1:"tag:0"`
		Algorithm  pkix.AlgorithmIdentifier
		Signature  []byte
	}
	attribute struct {
		Type   asn1.ObjectIdentifier
		Values asn1.RawValue
	}
	indirectData struct {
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

const (
	messageDigestOID = "1.2.840.113549.1.9.4"
	maxSignature     = 16 << 20
)

// checkSignature says what a PE's signature shows, and adds to gaps what it does not.
func checkSignature(gaps *sdk.Gaps, file io.ReaderAt, size int64, table certificateTable) *signature {
	if table.offset == 0 || table.size == 0 {
		gaps.Add("Windows signs its own files in catalogues, which were not read")
		return &signature{Status: "none in the file"}
	}
	gaps.Add("the certificate's chain, revocation and timestamp were not checked: anyone can make one in any name")
	s := &signature{Status: "signed"}
	if err := s.check(gaps, file, size, table); err != nil {
		s.Status = "has a signature of unknown validity"
		gaps.Add("the signature could not be checked: " + sdk.Clip(err.Error(), 120))
	} else if !*s.DigestMatches || !*s.SignerSigned {
		s.Status = "has a signature that is not valid"
	}
	return s
}

func (s *signature) check(gaps *sdk.Gaps, file io.ReaderAt, size int64, table certificateTable) error {
	if table.size <= 8 || table.size > maxSignature || table.offset < table.directoryAt+8 || table.offset+table.size > size {
		return errors.New("its place or size is wrong")
	}
	blob := make([]byte, table.size)
	if n, err := file.ReadAt(blob, table.offset); n < len(blob) {
		return err
	}
	var (
		outer   contentInfo
		signed  signedData
		content asn1.RawValue
		claim   indirectData
	)
	spare, err := asn1.Unmarshal(blob[8:], &outer)
	if err != nil || !decodes(outer.Content.Bytes, &signed) || len(signed.Signers) != 1 ||
		!decodes(signed.Content.Content.Bytes, &content) || !decodes(content.FullBytes, &claim) {
		return errors.New("it is not well-formed Authenticode")
	}
	const revisionAndType = "\x00\x02\x02\x00"
	next := min((int64(le.Uint32(blob))+7)&^7, table.size)
	if more := blob[next:]; len(more) > 8 && len(more) <= len(spare) && string(more[4:8]) == revisionAndType {
		gaps.Add(sdk.Count(len(more), "byte") + " of further signatures were not checked")
		spare = spare[:len(spare)-len(more)]
	}
	if len(bytes.Trim(spare, "\x00")) > 0 {
		s.oddities = append(s.oddities, fmt.Sprintf("%d bytes that the signature does not cover are stored behind it", len(spare)))
	}

	signer := signed.Signers[0]
	certificate, err := signer.certificate(signed.Certificates.Bytes)
	if err != nil {
		return err
	}
	fingerprint := sha256.Sum256(certificate.Raw)
	s.Signer, s.Issuer = sdk.Clip(certificate.Subject.String(), 200), sdk.Clip(certificate.Issuer.String(), 200)
	s.Valid = sdk.Stamp(certificate.NotBefore) + " to " + sdk.Stamp(certificate.NotAfter)
	s.Certificate = hex.EncodeToString(fingerprint[:])
	if bytes.Equal(certificate.RawIssuer, certificate.RawSubject) {
		s.oddities = append(s.oddities, "the signer's certificate is self-signed, so its name proves nothing")
	}

	algorithm, known := digestOIDs[claim.Digest.Algorithm.Algorithm.String()]
	if !known {
		return fmt.Errorf("unknown digest %s", claim.Digest.Algorithm.Algorithm)
	}
	s.Algorithm = algorithm.String()
	digest, err := imageDigest(file, size, table, algorithm)
	if err != nil {
		return err
	}
	s.DigestMatches = new(bytes.Equal(digest, claim.Digest.Value))
	valid, err := signer.signed(content.Bytes, certificate)
	if err == nil {
		s.SignerSigned = &valid
	}
	return err
}

func decodes[T any](der []byte, into *T) bool {
	_, err := asn1.Unmarshal(der, into)
	return err == nil
}

func (si signerInfo) certificate(certificates []byte) (*x509.Certificate, error) {
	for len(certificates) > 0 {
		var raw asn1.RawValue
		var err error
		if certificates, err = asn1.Unmarshal(certificates, &raw); err != nil {
			break
		}
		// Others in the chain may be of a sort that x509 refuses.
		c, err := x509.ParseCertificate(raw.FullBytes)
		if err == nil && c.SerialNumber.Cmp(si.ID.Serial) == 0 && bytes.Equal(c.RawIssuer, si.ID.Issuer.FullBytes) {
			return c, nil
		}
	}
	return nil, errors.New("the signer's certificate is missing or unreadable")
}

var signatureAlgorithms = map[x509.PublicKeyAlgorithm]map[crypto.Hash]x509.SignatureAlgorithm{
	x509.RSA:   {crypto.SHA1: x509.SHA1WithRSA, crypto.SHA256: x509.SHA256WithRSA, crypto.SHA384: x509.SHA384WithRSA, crypto.SHA512: x509.SHA512WithRSA},
	x509.ECDSA: {crypto.SHA1: x509.ECDSAWithSHA1, crypto.SHA256: x509.ECDSAWithSHA256, crypto.SHA384: x509.ECDSAWithSHA384, crypto.SHA512: x509.ECDSAWithSHA512},
}

// signed reports whether the certificate's key signed the content. Without
// this, anyone could write a new digest into a borrowed signature.
func (si signerInfo) signed(content []byte, c *x509.Certificate) (bool, error) {
	digest := digestOIDs[si.Digest.Algorithm.String()]
	algorithm, known := signatureAlgorithms[c.PublicKeyAlgorithm][digest]
	if key, isRSA := c.PublicKey.(*rsa.PublicKey); !known || isRSA && (key.N.BitLen() < 1024 || key.N.BitLen() > 16384) {
		return false, errors.New("its algorithm or key size is obsolete or unknown")
	}
	// They are signed as a SET, not under the tag that they are stored with.
	set := slices.Concat([]byte{0x31}, si.Attributes.FullBytes[1:])
	var attributes []attribute
	if _, err := asn1.UnmarshalWithParams(set, &attributes, "set"); err != nil {
		return false, errors.New("its attributes are malformed")
	}
	h := digest.New()
	h.Write(content)
	var claimed []byte
	i := slices.IndexFunc(attributes, func(a attribute) bool { return a.Type.String() == messageDigestOID })
	return i >= 0 && decodes(attributes[i].Values.Bytes, &claimed) && bytes.Equal(claimed, h.Sum(nil)) &&
		c.CheckSignature(algorithm, set, si.Signature) == nil, nil
}

// imageDigest covers every byte but the signature and the two fields.
func imageDigest(file io.ReaderAt, size int64, t certificateTable, algorithm crypto.Hash) ([]byte, error) {
	h, buffer := algorithm.New(), make([]byte, 512<<10)
	for _, part := range [][2]int64{{0, t.checksumAt}, {t.checksumAt + 4, t.directoryAt}, {t.directoryAt + 8, t.offset}, {t.offset + t.size, size}} {
		if _, err := io.CopyBuffer(h, io.NewSectionReader(file, part[0], part[1]-part[0]), buffer); err != nil {
			return nil, err
		}
	}
	return h.Sum(nil), nil
}

func (s *signature) signs() []string {
	if s == nil {
		return nil
	}
	var signs []string
	if s.DigestMatches != nil && !*s.DigestMatches {
		signs = append(signs, "the file was changed after it was signed, or the signature was copied from another file")
	}
	if s.SignerSigned != nil && !*s.SignerSigned {
		signs = append(signs, "the signature is forged or damaged: the named signer's key did not make it")
	}
	return append(signs, s.oddities...)
}
