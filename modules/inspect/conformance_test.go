//go:build conformance

package main

import (
	"bytes"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/tabletest"
	"cordon/scripts/specimen"
)

func TestConformanceAuthenticode(t *testing.T) {
	osslsigncode, dir := tabletest.Oracle(t, "osslsigncode"), t.TempDir()
	save := func(name, label string, der []byte, err error) string {
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}), 0o600))
		return filepath.Join(dir, name)
	}
	by := newSigner(t)
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	template := &x509.Certificate{
		SerialNumber: by.certificate.SerialNumber, Subject: by.certificate.Subject, ExtKeyUsage: by.certificate.ExtKeyUsage,
		NotBefore: by.certificate.NotBefore, NotAfter: by.certificate.NotAfter,
	}
	flip := func(at func(size int) int) func([]byte) {
		return func(b []byte) { b[at(len(b))] ^= 1 }
	}
	changes := map[string]func([]byte){
		"nothing": func([]byte) {},
		"header":  flip(func(int) int { return 0x20 }),
		"code":    flip(func(int) int { return 0x700 }),
		"seal":    flip(func(size int) int { return size - 20 }),
	}

	agreed, valid, total := 0, 0, 0
	for _, key := range []crypto.Signer{rsaKey, by.key} {
		der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
		certificate := save("certificate", "CERTIFICATE", der, err)
		der, err = x509.MarshalPKCS8PrivateKey(key)
		keyFile := save("key", "PRIVATE KEY", der, err)
		for _, program := range [][]byte{specimen.PE(plain), append(specimen.PE(packed), "overlay"...), build(t, "windows")} {
			for _, digest := range []string{"sha1", "sha256", "sha384", "sha512"} {
				output := filepath.Join(t.TempDir(), "signed")
				out, ok := osslsigncode(program, "sign", "-certs", certificate, "-key", keyFile, "-h", digest, "-out", output, "-in")
				require.True(t, ok, out)
				signed, err := os.ReadFile(output)
				require.NoError(t, err)
				for name, change := range changes {
					file := bytes.Clone(signed)
					change(file)
					out, verified := osslsigncode(file, "verify", "-CAfile", certificate, "-in")
					got := summaryOf(t, "a.exe", file).Signature
					require.NotNil(t, got.DigestMatches, got.Status)
					if total++; assert.Equal(t, []any{verified, !digestMismatch.MatchString(out), "CN=Test Publisher"},
						[]any{got.Status == "signed", *got.DigestMatches, got.Signer}, "%s %s\n%s", digest, name, out) {
						agreed++
					}
					if verified {
						valid++
					}
				}
			}
		}
	}
	assert.Equal(t, total/len(changes), valid)
	fmt.Printf("Authenticode against osslsigncode: %d of %d files agree (%d valid, %d altered)\n", agreed, total, valid, total-valid)
}

var (
	digestMismatch = regexp.MustCompile(`Calculated message digest.*MISMATCH`)
	peImport       = regexp.MustCompile(`(?m)^\tDLL Name: (\S+)|^\t[0-9a-f]+\s+(?:<none>\s+)?([0-9a-f]+)\s+(\S+)(?:\t\S+)?$`)
	elfImport      = regexp.MustCompile(`(?m)\*UND\*\s.*?(\S+)$`)
)

func TestConformanceImports(t *testing.T) {
	objdump := tabletest.Oracle(t, "objdump")
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(t, err)
	programs := map[string][]byte{"go.exe": build(t, "windows"), "specimen": specimen.PE(plain), "packed specimen": specimen.PE(packed)}
	for _, glob := range []string{strings.TrimSpace(string(root)) + "/src/debug/pe/testdata/*-exec", "/usr/bin/[a-g]*"} {
		paths, _ := filepath.Glob(glob) // the patterns are well formed
		for _, path := range paths {
			if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() < 8<<20 {
				programs[path], err = os.ReadFile(path)
				require.NoError(t, err)
			}
		}
	}

	agreed, files, functions := map[string]int{}, map[string]int{}, 0
	for name, content := range programs {
		var want, got []string
		format := "ELF"
		switch {
		case bytes.HasPrefix(content, []byte("MZ")):
			out, ok := objdump(content, "-p")
			require.True(t, ok, out)
			format = "PE"
			library := ""
			for _, m := range peImport.FindAllStringSubmatch(out, -1) {
				switch ordinal, _ := strconv.ParseUint(m[2], 10, 16); {
				case m[1] != "":
					library = m[1]
				case m[3] == "<none>":
					want = append(want, fmt.Sprint(library, "#", ordinal))
				case library != "":
					want = append(want, library+m[3])
				}
			}
		case bytes.HasPrefix(content, []byte("\x7fELF")):
			out, _ := objdump(content, "-T") // fails on a static program, which has none
			for _, m := range elfImport.FindAllStringSubmatch(out, -1) {
				want = append(want, m[1])
			}
		default:
			continue
		}
		x := lister(t, content)
		x.Limits.ResultBytes = 4 << 20
		for _, row := range x.Ask("path=a", "view=imports").Rows {
			if format == "ELF" {
				row = row[1:]
			}
			got = append(got, fmt.Sprint(row...))
		}
		if files[format]++; assert.Equal(t, want, got, name) {
			agreed[format]++
		}
		functions += len(want)
	}
	fmt.Printf("Imports against objdump: %d of %d PE and %d of %d ELF files agree, with %d imports\n", agreed["PE"], files["PE"], agreed["ELF"], files["ELF"], functions)
}
