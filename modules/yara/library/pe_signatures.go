package library

import (
	"bytes"
	"crypto"
	"crypto/sha1"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/hex"
	"errors"
	"iter"
	"math/big"
	"strings"
	"time"

	"cordon/modules/internal/executable"
)

type signatures struct {
	list []signature
	// digests has the file's, by each algorithm that was asked for.
	digests map[crypto.Hash][]byte
}

type signature struct {
	*executable.Signature
	// signer is nil if the signature lacks the signer's certificate.
	signer  *certificate
	checked parsed[bool]
}

// A certificate is read without crypto/x509, which refuses many that malware is signed with.
type certificate struct {
	Raw    asn1.RawContent
	Signed struct {
		Version   int `asn1:"optional,explicit,default:0,tag:0"`
		Serial    asn1.RawValue
		Algorithm pkix.AlgorithmIdentifier
		Issuer    asn1.RawValue
		Validity  struct{ NotBefore, NotAfter time.Time }
		Subject   asn1.RawValue
	}
	Algorithm pkix.AlgorithmIdentifier
}

const (
	nestedSignatureOID = "1.3.6.1.4.1.311.2.4.1"
	maxSignatures      = 16
)

var errBadSignature = errors.New("the file has a signature that could not be read")

func parseSignatures(f *File) (*signatures, error) {
	m := f.image()
	if m == nil {
		return nil, nil
	}
	all := &signatures{digests: map[crypto.Hash][]byte{}}
	entries, _ := m.Certificates().Read(f, f.Size) // a table that lies outside the file has no signatures
	for executable.IsSignature(entries) {
		length := int(le.Uint32(entries))
		if length <= 8 || length > len(entries) {
			break
		}
		if err := all.add(entries[8:length]); err != nil {
			return nil, errBadSignature
		}
		entries = entries[min((length+7)&^7, len(entries)):]
	}
	return all, nil
}

// elements yields the values that lie one after another in some DER.
func elements(der []byte) iter.Seq[asn1.RawValue] {
	return func(yield func(asn1.RawValue) bool) {
		for len(der) > 0 {
			var element asn1.RawValue
			var err error
			if der, err = asn1.Unmarshal(der, &element); err != nil || !yield(element) {
				return
			}
		}
	}
}

// add reads a signature, and then those nested in it.
func (all *signatures) add(der []byte) error {
	parsed, _, err := executable.ParseSignature(der)
	if err != nil || len(all.list) == maxSignatures {
		return errBadSignature
	}
	s := signature{Signature: parsed}
	if s.signer, err = signerOf(parsed); err != nil {
		return err
	}
	all.list = append(all.list, s)
	for element := range elements(parsed.Signer.Unsigned.Bytes) {
		var a executable.Attribute
		if _, err := asn1.Unmarshal(element.FullBytes, &a); err != nil || a.Type.String() != nestedSignatureOID {
			continue
		}
		for nested := range elements(a.Values.Bytes) {
			if err := all.add(nested.FullBytes); err != nil {
				return err
			}
		}
	}
	return nil
}

// signerOf returns the signer's certificate, nil if there is none, or an error if it may be one that is unreadable.
func signerOf(s *executable.Signature) (_ *certificate, unreadable error) {
	for element := range elements(s.Certificates) {
		c := new(certificate)
		if _, err := asn1.Unmarshal(element.FullBytes, c); err != nil {
			unreadable = err
		} else if c.isOf(&s.Signer) {
			return c, nil
		}
	}
	return nil, unreadable
}

func (c *certificate) isOf(signer *executable.SignerInfo) bool {
	var serial *big.Int
	_, err := asn1.Unmarshal(c.Signed.Serial.FullBytes, &serial)
	return err == nil && serial.Cmp(signer.ID.Serial) == 0 &&
		bytes.Equal(c.Signed.Issuer.FullBytes, signer.ID.Issuer.FullBytes)
}

// fileDigest returns the digest that a signature ought to claim.
func (s *signature) fileDigest(f *File) ([]byte, error) {
	algorithm, err := s.Algorithm()
	if err != nil {
		return nil, errBadSignature
	}
	digests := f.pe.signatures.table.digests
	if digests[algorithm] == nil {
		digests[algorithm], err = f.image().Certificates().ImageDigest(f, f.Size, algorithm)
	}
	return digests[algorithm], err
}

var errUncheckable = errors.New("the file has a signature that could not be checked")

// isVerified reports whether the signer's key signed this file. Nothing says whose key that is.
func (s *signature) isVerified(f *File) bool {
	verified := s.checked.get(f, func(f *File) (*bool, error) {
		digest, err := s.fileDigest(f)
		if err != nil || s.signer == nil || !bytes.Equal(digest, s.Claim.Digest.Value) {
			return nil, err
		}
		c, err := s.Certificate()
		if err != nil {
			return nil, errUncheckable
		}
		signed, err := s.SignedBy(c)
		if err != nil {
			return nil, errUncheckable
		}
		return &signed, nil
	})
	return verified != nil && *verified
}

// oidNames has OpenSSL's names for the parts of a name, and for algorithms.
var oidNames = map[string]string{
	"2.5.4.3": "CN", "2.5.4.4": "SN", "2.5.4.5": "serialNumber", "2.5.4.6": "C", "2.5.4.7": "L", "2.5.4.8": "ST",
	"2.5.4.9": "street", "2.5.4.10": "O", "2.5.4.11": "OU", "2.5.4.12": "title", "2.5.4.13": "description",
	"2.5.4.15": "businessCategory", "2.5.4.16": "postalAddress", "2.5.4.17": "postalCode",
	"2.5.4.18": "postOfficeBox", "2.5.4.20": "telephoneNumber", "2.5.4.41": "name", "2.5.4.42": "GN",
	"2.5.4.43": "initials", "2.5.4.46": "dnQualifier", "2.5.4.97": "organizationIdentifier",
	"1.2.840.113549.1.9.1": "emailAddress", "1.2.840.113549.1.9.2": "unstructuredName",
	"0.9.2342.19200300.100.1.1": "UID", "0.9.2342.19200300.100.1.25": "DC",
	"1.3.6.1.4.1.311.60.2.1.1": "jurisdictionL", "1.3.6.1.4.1.311.60.2.1.2": "jurisdictionST",
	"1.3.6.1.4.1.311.60.2.1.3": "jurisdictionC",

	"1.2.840.113549.1.1.2": "md2WithRSAEncryption", "1.2.840.113549.1.1.4": "md5WithRSAEncryption",
	"1.2.840.113549.1.1.5": "sha1WithRSAEncryption", "1.2.840.113549.1.1.10": "rsassaPss",
	"1.2.840.113549.1.1.11": "sha256WithRSAEncryption", "1.2.840.113549.1.1.12": "sha384WithRSAEncryption",
	"1.2.840.113549.1.1.13": "sha512WithRSAEncryption", "1.3.14.3.2.3": "md5WithRSA", "1.3.14.3.2.29": "sha1WithRSA",
	"1.2.840.10040.4.3": "dsaWithSHA1", "1.2.840.10045.4.1": "ecdsa-with-SHA1",
	"1.2.840.10045.4.3.2": "ecdsa-with-SHA256", "1.2.840.10045.4.3.3": "ecdsa-with-SHA384",
	"1.2.840.10045.4.3.4": "ecdsa-with-SHA512",
}

func oidName(oid asn1.ObjectIdentifier) string {
	if name, known := oidNames[oid.String()]; known {
		return name
	}
	return oid.String()
}

// oneLine writes a name as OpenSSL 1.1 does: /C=US/O=Example, with as many whole parts as fit in 255 bytes.
func oneLine(name asn1.RawValue) Value {
	const longest = 255
	var line []byte
	for set := range elements(name.Bytes) {
		for element := range elements(set.Bytes) {
			var a executable.Attribute
			if _, err := asn1.Unmarshal(element.FullBytes, &a); err != nil {
				return String(string(line))
			}
			part := appendEscaped([]byte("/"+oidName(a.Type)+"="), a.Values.Bytes)
			if len(line)+len(part) > longest {
				return String(string(line))
			}
			line = append(line, part...)
		}
	}
	return String(string(line))
}

func appendEscaped(text, value []byte) []byte {
	const digits = "0123456789ABCDEF"
	for _, b := range value {
		if b < ' ' || b > '~' {
			text = append(text, '\\', 'x', digits[b>>4], digits[b&15])
		} else {
			text = append(text, b)
		}
	}
	return text
}

func serialOf(c *certificate) Value {
	const longest = 20
	serial := c.Signed.Serial.Bytes
	if len(serial) == 0 || len(serial) > longest {
		return Value{}
	}
	pairs := make([]string, len(serial))
	for i := range serial {
		pairs[i] = hex.EncodeToString(serial[i : i+1])
	}
	return String(strings.Join(pairs, ":"))
}

// remembered defines a text of a certificate that is worked out once, since a thousand rules may ask for it.
func remembered(s fields[certificate], name string, get func(*certificate) Value) {
	s.define(name, Text, ReadsTables, func(f *File, c *certificate, _ []Value) Value {
		key := certificateField{c, name}
		if _, known := f.pe.certificateTexts[key]; !known {
			if f.pe.certificateTexts == nil {
				f.pe.certificateTexts = map[certificateField]Value{}
			}
			f.pe.certificateTexts[key] = get(c)
		}
		return f.pe.certificateTexts[key]
	})
}

type certificateField struct {
	of   *certificate
	name string
}

func defineSigner(s fields[certificate]) {
	remembered(s, "issuer", func(c *certificate) Value { return oneLine(c.Signed.Issuer) })
	remembered(s, "subject", func(c *certificate) Value { return oneLine(c.Signed.Subject) })
	remembered(s, "serial", serialOf)
	remembered(s, "algorithm", func(c *certificate) Value { return String(oidName(c.Algorithm.Algorithm)) })
	remembered(s, "algorithm_oid", func(c *certificate) Value { return String(c.Algorithm.Algorithm.String()) })
	remembered(s, "thumbprint", func(c *certificate) Value {
		sum := sha1.Sum(c.Raw)
		return String(hex.EncodeToString(sum[:]))
	})
	s.integer("version", func(c *certificate) Value { return Int(c.Signed.Version + 1) })
	s.integer("not_before", func(c *certificate) Value { return Int(c.Signed.Validity.NotBefore.Unix()) })
	s.integer("not_after", func(c *certificate) Value { return Int(c.Signed.Validity.NotAfter.Unix()) })
	s.define("valid_on(i)", Integer, ReadsTables, func(_ *File, c *certificate, args []Value) Value {
		valid := c.Signed.Validity
		return Bool(valid.NotBefore.Unix() <= args[0].Int && args[0].Int <= valid.NotAfter.Unix())
	})
}

func init() {
	table := fields[signatures]{prefix: "pe.", find: func(f *File, _ []Value) *signatures {
		return f.pe.signatures.get(f, parseSignatures)
	}}
	table.define("is_signed", Integer, ReadsAll, func(f *File, all *signatures, _ []Value) Value {
		for i := range all.list {
			if all.list[i].isVerified(f) {
				f.Doubt = "" // about an earlier one
				return Bool(true)
			}
		}
		return Bool(false)
	})
	each := array(table, "signatures", "number_of_signatures", func(all *signatures) []signature { return all.list })
	each.define("verified", Integer, ReadsAll, func(f *File, s *signature, _ []Value) Value {
		return Bool(s.isVerified(f))
	})
	each.text("digest", func(s *signature) Value { return String(hex.EncodeToString(s.Claim.Digest.Value)) })
	each.text("digest_alg", func(s *signature) Value {
		algorithm, err := s.Algorithm()
		if err != nil {
			return Value{}
		}
		return String(Lower(strings.ReplaceAll(algorithm.String(), "-", "")))
	})
	each.define("file_digest", Text, ReadsAll, func(f *File, s *signature, _ []Value) Value {
		digest, err := s.fileDigest(f)
		if err != nil {
			f.Doubt = errUncheckable.Error()
		}
		return String(hex.EncodeToString(digest))
	})
	defineSigner(fields[certificate]{each.prefix, each.indexes, func(f *File, args []Value) *certificate {
		if s := each.find(f, args); s != nil {
			return s.signer
		}
		return nil
	}})
}
