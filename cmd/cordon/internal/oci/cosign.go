package oci

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cordon/runtime/registry"
)

// maxCosignBytes bounds what is kept of each of cosign's outputs.
const maxCosignBytes = 4 << 20

// signatureTypes are those of a signature in cosign 2's form, and in cosign 3's.
var signatureTypes = []string{"cosign container image signature", "https://sigstore.dev/cosign/sign/v1"}

// Trust is the operator's choice of who must have signed: a key, an identity with its issuer, or nobody.
type Trust struct {
	KeyFile, Identity, Issuer string
	Unsigned                  bool
}

// A Signer is a Trust that has been checked. No signature satisfies the zero Signer.
type Signer struct {
	// Name is the key's fingerprint, or the identity and issuer. It is empty if no signature is wanted.
	Name     string
	unsigned bool
	flags    []string
}

// Signer refuses all but exactly one choice.
func (t Trust) Signer() (Signer, error) {
	switch {
	case t == Trust{Unsigned: true}:
		return Signer{unsigned: true}, nil
	case t.KeyFile != "" && t == Trust{KeyFile: t.KeyFile}:
		return keySigner(t.KeyFile)
	case t.Identity != "" && t.Issuer != "" && t == Trust{Identity: t.Identity, Issuer: t.Issuer}:
		return Signer{
			Name:  fmt.Sprintf("%s (issuer %s)", t.Identity, t.Issuer),
			flags: []string{"--certificate-identity=" + t.Identity, "--certificate-oidc-issuer=" + t.Issuer},
		}, nil
	}
	return Signer{}, errors.New("a module from a registry needs a signature, and one choice of signer\n" +
		"hint: give --key FILE, or --identity ID with --issuer URL, or --unsigned to check none")
}

func keySigner(file string) (Signer, error) {
	// cosign would take some relative names for the address of a key service.
	file, err := filepath.Abs(file)
	if err != nil {
		return Signer{}, err
	}
	text, err := registry.ReadFile(file)
	if err != nil {
		return Signer{}, fmt.Errorf("reading the key: %w", err)
	}
	block, _ := pem.Decode(text)
	if block == nil || block.Type != "PUBLIC KEY" {
		return Signer{}, fmt.Errorf("%s is not a public key in PEM, such as cosign.pub", file)
	}
	return Signer{
		Name: fmt.Sprintf("key sha256:%x", sha256.Sum256(block.Bytes)),
		// The operator's key is the whole of the trust, so no transparency log is asked.
		flags: []string{"--key=" + file, "--insecure-ignore-tlog"},
	}, nil
}

// verify returns nil if the signer signed the digest, or no signature is wanted.
func (r *Repository) verify(ctx context.Context, signer Signer, digest string) error {
	if signer.unsigned {
		return nil
	}
	program, err := exec.LookPath("cosign")
	if err != nil {
		return fmt.Errorf("its signature cannot be checked: %w\nhint: install cosign", err)
	}
	args := slices.Concat([]string{"verify", r.At(digest)}, signer.flags)
	if r.remote.PlainHTTP {
		args = append(args, "--allow-http-registry")
	}
	err = runCosign(ctx, program, args, digest)
	if err == nil {
		return nil
	}
	// Once anyone has attached anything in the new form, cosign 3 looks at the old form only if it is told to.
	if runCosign(ctx, program, append(args, "--new-bundle-format=false"), digest) == nil {
		return nil
	}
	return fmt.Errorf("cosign did not confirm that %s signed %s: %w", signer.Name, digest, err)
}

// A claim is one statement whose signature cosign has verified.
type claim struct {
	Critical struct {
		Type  string `json:"type"`
		Image struct {
			Digest string `json:"docker-manifest-digest"`
		} `json:"image"`
	} `json:"critical"`
}

// runCosign returns nil only if cosign succeeds and reports a signature of the digest. Success alone is too little:
// cosign 3 also succeeds for an attestation, such as a report that the module is vulnerable.
func runCosign(ctx context.Context, program string, args []string, digest string) error {
	var stdout, stderr boundedBuffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), setsCosignFlag)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	if err := cmd.Run(); err != nil {
		if _, cause, ok := strings.Cut(stderr.kept.String(), "error during command execution: "); ok {
			return errors.New(strings.Join(strings.Fields(cause), " "))
		}
		return fmt.Errorf("%w: %s", err, bytes.TrimSpace(stderr.kept.Bytes()))
	}
	var claims []claim
	if err := json.Unmarshal(stdout.kept.Bytes(), &claims); err != nil {
		return fmt.Errorf("its report cannot be read: %w", err)
	}
	for _, c := range claims {
		if c.Critical.Image.Digest == digest && slices.Contains(signatureTypes, c.Critical.Type) {
			return nil
		}
	}
	return errors.New("what it verified is an attestation, or is about another digest")
}

// setsCosignFlag reports whether cosign would read an environment entry as a flag, which could name another signer
// or turn a check off. COSIGN_REPOSITORY only says where signatures are kept.
func setsCosignFlag(entry string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
	return strings.HasPrefix(name, "COSIGN_") && name != "COSIGN_REPOSITORY"
}

// A boundedBuffer fails a write that would take it past maxCosignBytes.
type boundedBuffer struct{ kept bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.kept.Len()+len(p) > maxCosignBytes {
		return 0, fmt.Errorf("it printed more than %d MiB", maxCosignBytes>>20)
	}
	return b.kept.Write(p)
}
