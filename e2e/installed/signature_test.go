package installed

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"oras.land/oras-go/v2"

	"cordon/e2e/harness"
	"cordon/e2e/hostile"
)

// eachForm runs a test for cosign 2's form of signature, and for cosign 3's.
func eachForm(t *testing.T, test func(t *testing.T, s *shipper, form string)) {
	for name, form := range map[string]string{"cosign2": oldForm, "cosign3": newForm} {
		t.Run(name, func(t *testing.T) { test(t, newShipper(t, ""), form) })
	}
}

// tag points a tag at what another tag or a digest names.
func (s *shipper) tag(repository, from, to string) {
	_, err := oras.Tag(s.t.Context(), s.repository(repository), from, to)
	assert.NoError(s.t, err)
}

func TestOnlyTheGivenKeysSignatureIsAccepted(t *testing.T) {
	eachForm(t, func(t *testing.T, s *shipper, form string) {
		right, wrong := s.newKey(), s.newKey()
		digest := s.push("greeter", answering(hostile.Cordon, "greet", "signed"))
		assert.Contains(t, s.refused("greeter", "--key", right+".pub"), "no signatures found")
		s.sign("sign", right, "greeter", digest, form)
		assert.Contains(t, s.refused("greeter", "--key", wrong+".pub"), "cosign did not confirm")
		assert.Contains(t, s.refused("greeter", "--key", right+".key"), "is not a public key")

		s.ok("module", "add", s.ref("greeter"), "--key", right+".pub", "--yes")
		assert.Contains(t, s.ok("call", "greet"), "signed")
		assert.Regexp(t, "manifest +"+digest+"\n +signed by +key sha256:[0-9a-f]{64}", s.ok("module", "list"))
		const note = "not checked against that signer"
		again := s.ok("module", "add", s.ref("greeter"), "--key", right+".pub", "--yes", "--replace")
		assert.NotContains(t, again, note)
		assert.Contains(t, s.ok("module", "add", s.ref("greeter"), "--unsigned", "--yes", "--replace"), note)
	})
}

func TestASignatureIsRequiredUnlessUnsigned(t *testing.T) {
	s := newShipper(t, "")
	binary := answering(hostile.Cordon, "greet", "text")
	s.push("greeter", binary)
	for _, flags := range []string{
		"", "--unsigned=false", "--key=", "--identity=a", "--issuer=b", "--identity= --issuer=b", "--key=k --unsigned",
		"--key=k --issuer=b", "--key=k --identity=a --issuer=b", "--identity=a --issuer=b --unsigned",
	} {
		assert.Contains(t, s.refused("greeter", strings.Fields(flags)...), "needs a signature", flags)
	}
	key := s.newKey() + ".pub"
	assert.Contains(t, s.fail("module", "add", s.file("m", binary), "--key", key, "--yes"), "a file has no signature")
	s.env = append(s.env, "PATH="+t.TempDir())
	assert.Contains(t, s.refused("greeter", "--key", key), "its signature cannot be checked")
}

func TestAMovedTagChangesNeitherWhatIsVerifiedNorWhatIsAdded(t *testing.T) {
	eachForm(t, func(t *testing.T, s *shipper, form string) {
		key := s.newKey()
		signed := s.push("greeter:a", answering(hostile.Cordon, "greet", "genuine"))
		unsigned := s.push("greeter:b", answering(hostile.Cordon, "greet", "swapped"))
		s.sign("sign", key, "greeter", signed, form)
		moveOnceRead := func(from, to string) {
			s.tag("greeter", from, "latest")
			var once sync.Once
			s.handle(func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
				if !strings.HasSuffix(r.URL.Path, "/latest") {
					once.Do(func() { s.tag("greeter", to, "latest") })
				}
				registry.ServeHTTP(w, r)
			})
		}
		moveOnceRead(unsigned, signed)
		assert.Contains(t, s.refused("greeter", "--key", key+".pub"), "signed "+unsigned+": no signatures found")

		moveOnceRead(signed, unsigned)
		s.ok("module", "add", s.ref("greeter"), "--key", key+".pub", "--yes")
		assert.Contains(t, s.ok("call", "greet"), "genuine")
		assert.Contains(t, s.ok("module", "list"), signed)
		now, err := s.repository("greeter").Resolve(t.Context(), "latest")
		require.NoError(t, err)
		assert.Equal(t, unsigned, now.Digest.String(), "the tag did move")
	})
}

func TestASignatureOfAnotherDigestIsRefused(t *testing.T) {
	eachForm(t, func(t *testing.T, s *shipper, form string) {
		key := s.newKey()
		signed := s.push("greeter:a", answering(hostile.Cordon, "greet", "genuine"))
		other := s.push("greeter:b", answering(hostile.Cordon, "greet", "swapped"))
		s.sign("sign", key, "greeter", signed, form)
		suffix := map[string]string{oldForm: ".sig"}[form]
		s.tag("greeter", strings.Replace(signed, ":", "-", 1)+suffix, strings.Replace(other, ":", "-", 1)+suffix)
		s.env = append(s.env, "COSIGN_CHECK_CLAIMS=false")
		output := s.refused("greeter:b", "--key", key+".pub")
		assert.Contains(t, output, "cosign did not confirm")
		assert.NotContains(t, output, "no signatures found")
	})
}

func TestAnAttestationNeitherCountsAsASignatureNorHidesOne(t *testing.T) {
	s := newShipper(t, "")
	key := s.newKey()
	digest := s.push("greeter", answering(hostile.Cordon, "greet", "text"))
	report := s.file("report", []byte(`{"vulnerable":true}`))
	s.sign("attest", key, "greeter", digest, newForm, "--predicate", report, "--type", "https://example.com/scan")
	assert.Contains(t, s.refused("greeter", "--key", key+".pub"), "is an attestation")
	s.sign("sign", key, "greeter", digest, oldForm)
	s.ok("module", "add", s.ref("greeter"), "--key", key+".pub", "--yes")
}

// certify issues a certificate for a key pair, as Sigstore's authority would, from a new root. It returns both files.
func certify(t *testing.T, pair, identity, issuer string) (leafFile, rootFile string) {
	text, err := os.ReadFile(pair + ".pub")
	require.NoError(t, err)
	block, _ := pem.Decode(text)
	public, err := x509.ParsePKIXPublicKey(block.Bytes)
	require.NoError(t, err)
	authority, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	root := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"},
		IsCA:    true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	oidcIssuer := asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 57264, 1, 1}
	leaf := &x509.Certificate{
		EmailAddresses: []string{identity}, ExtraExtensions: []pkix.Extension{{Id: oidcIssuer, Value: []byte(issuer)}},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning},
	}
	issue := func(template *x509.Certificate, key *ecdsa.PublicKey) string {
		template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
		der, err := x509.CreateCertificate(rand.Reader, template, root, key, authority)
		require.NoError(t, err)
		file := filepath.Join(t.TempDir(), "certificate.pem")
		harness.Write(t, file, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))
		return file
	}
	rootFile = issue(root, &authority.PublicKey)
	return issue(leaf, public.(*ecdsa.PublicKey)), rootFile
}

func TestOnlyTheGivenIdentityAndIssuerAreAccepted(t *testing.T) {
	const identity, issuer = "author@example.com", "https://issuer.example"
	s := newShipper(t, "")
	key := s.newKey()
	leaf, root := certify(t, key, identity, issuer)
	digest := s.push("greeter", answering(hostile.Cordon, "greet", "text"))
	s.sign("sign", key, "greeter", digest, oldForm, "--certificate", leaf, "--certificate-chain", root)

	// The real cosign, told to trust this test's authority in place of Sigstore's, which has no logs.
	const wrapper = `#!/bin/sh
SIGSTORE_ROOT_FILE='%s' exec '%s' "$@" --insecure-ignore-sct --insecure-ignore-tlog`
	script := fmt.Sprintf(wrapper, root, harness.Need(t, "cosign"))
	folder := harness.Tree(t, map[string]string{"cosign": script})
	require.NoError(t, os.Chmod(filepath.Join(folder, "cosign"), 0o755))
	// If cosign saw the key, it would check that in place of the identity.
	s.env = append(s.env, "PATH="+folder, "COSIGN_KEY="+key+".pub")

	for _, wrong := range [][2]string{
		{"other@example.com", issuer}, {identity, "https://other.example"}, {".*", issuer}, {identity, ".*"},
	} {
		output := s.refused("greeter", "--identity", wrong[0], "--issuer", wrong[1])
		assert.Contains(t, output, "none of the expected identities matched")
	}
	s.ok("module", "add", s.ref("greeter"), "--identity", identity, "--issuer", issuer, "--yes")
	assert.Contains(t, s.ok("module", "list"), identity+" (issuer "+issuer+")")
}
