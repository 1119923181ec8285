package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"runtime/debug"

	"golang.org/x/crypto/scrypt"
	"golang.org/x/text/unicode/norm"
)

const (
	// defaultCost is log2 of scrypt's N: 128 MiB of memory for each guess.
	defaultCost = 17
	// maxCost keeps an edited file from asking for all the memory there is.
	maxCost = 20
	// padding hides the exact length of names and values.
	padding = 64
)

// header is what the file holds about its password.
type header struct {
	salt []byte
	cost int
	// proof is derived like the keys, and tells a wrong password from damage.
	proof []byte
}

// keys are what one password and one salt give.
type keys struct {
	header
	aead  cipher.AEAD
	index []byte
}

func newKeys(password string, cost int) (*keys, error) {
	salt := make([]byte, 32)
	rand.Read(salt)
	return derive(password, salt, cost)
}

// keysFor returns the vault's keys, or ErrWrongPassword.
func (h header) keysFor(password string) (*keys, error) {
	derived, err := derive(password, h.salt, h.cost)
	if err != nil {
		return nil, err
	}
	if !hmac.Equal(derived.proof, h.proof) {
		return nil, ErrWrongPassword
	}
	return derived, nil
}

func derive(password string, salt []byte, cost int) (*keys, error) {
	// Keyboards and terminals differ in how they compose accents.
	secret, err := scrypt.Key(norm.NFC.Bytes([]byte(password)), salt, 1<<cost, 8, 1, 3*32)
	if err != nil {
		return nil, err
	}
	debug.FreeOSMemory()
	block, err := aes.NewCipher(secret[:32])
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &keys{header{salt, cost, secret[64:]}, aead, secret[32:64]}, err
}

// slot stands for an agent's key in the file, and names neither.
func (k *keys) slot(agent, key string) []byte {
	mac := hmac.New(sha256.New, k.index)
	fmt.Fprintf(mac, "%d %s%s", len(agent), agent, key)
	return mac.Sum(nil)
}

func (k *keys) seal(plain, binding []byte) []byte {
	padded := make([]byte, (len(plain)/padding+1)*padding)
	padded[copy(padded, plain)] = 0x80
	return k.aead.Seal(nil, nil, padded, binding)
}

func (k *keys) open(sealed, binding []byte) (plain []byte, intact bool) {
	padded, err := k.aead.Open(nil, nil, sealed, binding)
	if err != nil {
		return nil, false
	}
	return bytes.CutSuffix(bytes.TrimRight(padded, "\x00"), []byte{0x80})
}
