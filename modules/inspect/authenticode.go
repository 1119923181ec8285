package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"

	"cordon/modules/internal/executable"
	"cordon/modules/sdk"
)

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

// Two of the statuses. The others each finish a sentence that starts with "It".
const unsigned, intact = "none in the file", "signed"

// checkSignature says what a PE's signature shows, and adds to gaps what it does not.
func checkSignature(gaps *sdk.Gaps, file io.ReaderAt, size int64, table executable.CertificateTable) *signature {
	if table.Offset == 0 || table.Size == 0 {
		gaps.Add("Windows signs its own files in catalogues, which were not read")
		return &signature{Status: unsigned}
	}
	gaps.Add("the certificate's chain, revocation and timestamp were not checked: anyone can make one in any name")
	s := &signature{Status: intact}
	if err := s.check(gaps, file, size, table); err != nil {
		s.Status = "has a signature of unknown validity"
		gaps.Add("the signature could not be checked: " + sdk.Clip(err.Error(), 120))
	} else if !*s.DigestMatches || !*s.SignerSigned {
		s.Status = "has a signature that is not valid"
	}
	return s
}

func (s *signature) check(gaps *sdk.Gaps, file io.ReaderAt, size int64, table executable.CertificateTable) error {
	blob, err := table.Read(file, size)
	if err != nil {
		return err
	}
	signed, spare, err := executable.ParseSignature(blob[8:])
	if err != nil {
		return err
	}
	next := min((int64(le.Uint32(blob))+7)&^7, table.Size)
	if more := blob[next:]; executable.IsSignature(more) && len(more) <= len(spare) {
		gaps.Add(sdk.Count(len(more), "byte") + " of further signatures were not checked")
		spare = spare[:len(spare)-len(more)]
	}
	if len(bytes.Trim(spare, "\x00")) > 0 {
		s.oddities = append(s.oddities, fmt.Sprintf("%d bytes that the signature does not cover are stored behind it", len(spare)))
	}

	certificate, err := signed.Certificate()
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

	algorithm, err := signed.Algorithm()
	if err != nil {
		return err
	}
	s.Algorithm = algorithm.String()
	digest, err := table.ImageDigest(file, size, algorithm)
	if err != nil {
		return err
	}
	s.DigestMatches = new(bytes.Equal(digest, signed.Claim.Digest.Value))
	valid, err := signed.SignedBy(certificate)
	if err == nil {
		s.SignerSigned = &valid
	}
	return err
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
