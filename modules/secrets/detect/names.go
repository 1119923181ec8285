package detect

import (
	"slices"
	"strings"
	"unicode"
)

// Kind is what a name suggests of its value.
type Kind int

// The kinds, from the least telling.
const (
	Ordinary     Kind = iota
	MaybeKey          // "key" or "auth" alone, which name many things
	Key               // a token or key, which a machine makes
	SharedSecret      // either made or chosen
	Password
)

var (
	// A name that ends in one of these is about a secret, and does not hold it.
	aboutSecret = strings.Fields(`id ids name names url uri path file filename dir type kind length len size count
		hash hashed sha sha1 sha256 md5 digest checksum fingerprint thumbprint version prefix suffix header field param env ref
		endpoint host port user username email label placeholder hint message msg error regex pattern format mode method provider
		enabled required expiry expires expiration ttl timeout time date at age policy algorithm alg arn alias usage selector`)
	notSecret = strings.Fields(`public pub pubkey publickey publishable site sitekey primary foreign cache sort partition row
		idempotency gpg pgp host hostkey page next continuation hashed monkey turkey hotkey bypass compass`)
	keyQualifiers = strings.Fields(`api access secret private priv auth license licence signing encryption
		crypto hmac jwt master app client consumer subscription account session service admin`)
)

// KindOf judges a variable or setting by the words in its name.
func KindOf(name string) Kind {
	words := splitWords(name)
	kind := Ordinary
	for i, word := range words {
		last := i == len(words)-1
		switch stem := strings.TrimSuffix(word, "s"); {
		case word == "pass" && last, word == "pwd" && name != "PWD", hasSuffix(word, "password", "passwd", "passphrase"):
			kind = Password
		case hasSuffix(word, "secret"):
			kind = max(kind, SharedSecret)
		case hasSuffix(stem, "token", "credential") || word == "creds" || word == "bearer":
			kind = max(kind, Key)
		case hasSuffix(stem, "key"):
			kind = max(kind, MaybeKey)
			if slices.Contains(keyQualifiers, strings.TrimSuffix(stem, "key")) || i > 0 && slices.Contains(keyQualifiers, words[i-1]) {
				kind = max(kind, Key)
			}
		case word == "auth" || word == "authorization" || last && (word == "api" || word == "access"):
			kind = max(kind, MaybeKey)
		}
	}
	if kind == Ordinary || slices.Contains(aboutSecret, words[len(words)-1]) {
		return Ordinary
	}
	// PRIMARY_DB_PASSWORD is a password whatever else its name says.
	if kind < SharedSecret && slices.ContainsFunc(words[max(0, len(words)-3):], func(w string) bool { return slices.Contains(notSecret, w) }) &&
		!(kind == Key && slices.ContainsFunc(words, func(w string) bool { return w == "api" || w == "access" })) {
		return Ordinary
	}
	return kind
}

// signingKeys end the names of keys with which anyone could forge a session, or read what is stored.
var signingKeys = strings.Fields(`cookiesecret sessionsecret jwtsecret signingsecret secretkeybase
	cryptokey encryptionkey signingkey hmackey jwtkey secretorkey`)

func isSigningKey(name string) bool {
	letters := strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	return hasSuffix(letters, signingKeys...)
}

// mayTakePhrase recognises the names under which web frameworks take the secret for their sessions.
func mayTakePhrase(name string) bool {
	last := strings.ToLower(name[strings.LastIndexByte(name, '.')+1:])
	return last == "secret" || last == "secret_key" || isSigningKey(name)
}

func hasSuffix(word string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasSuffix(word, s) })
}

// splitWords gives the lower-case words of snake_case, camelCase and the like.
func splitWords(name string) (words []string) {
	lower := strings.ToLower(name)
	if len(lower) != len(name) {
		name = lower
	}
	start := 0
	for i := 0; i <= len(name); i++ {
		separator := i == len(name) || !alnumBytes[name[i]]
		if separator || i > start && upperBytes[name[i]] && (!upperBytes[name[i-1]] || i+1 < len(name) && lowerBytes[name[i+1]]) {
			if word := lower[start:i]; hasSuffix(word, "sha1", "sha256", "md5") {
				words = append(words, word)
			} else if word = strings.TrimRight(word, "0123456789"); word != "" {
				words = append(words, word)
			}
			if start = i; separator {
				start++
			}
		}
	}
	return words
}

// SafeName returns a name to show beside a masked value, unless the name could be a secret itself.
func SafeName(name string) string {
	if digitBytes.count(name) > 3 || len(name) > 80 || isRandom(name) && len(name) >= 20 || len(findMarked(Line{Text: name})) > 0 {
		return Mask(name)
	}
	return name
}
