// Package approvals makes a call wait for a person's yes.
//
// A server writes requests under data/, and trusts nothing it finds there. A
// person's commands write answers in decisions/, which a confined server can
// only read. An answer names the exact call, and the text that the person was
// shown for it; the server works both out again from the call it is about to
// run. So being able to write data/ is not enough to make an approval, or to
// turn one to another call.
package approvals

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"cordon/hostfuncs/statefile"
	"cordon/hostfuncs/trail"
	"cordon/runtime/audit"
)

const (
	// DecisionsFolder is where answers, and the key, live in the state folder.
	DecisionsFolder = "decisions"

	formatVersion = 1
	keyFile       = "key-v1"
	keyBytes      = 64
	requestExt    = ".request"
	decisionExt   = ".json"
)

// Request is a call that waits for an answer.
type Request struct {
	Version int    `json:"version"`
	ID      string `json:"-"`
	Nonce   string `json:"nonce"`
	Agent   string `json:"agent"`
	Tool    string `json:"tool"`
	Module  string `json:"module"`
	// ModuleDigest pins the code that will run.
	ModuleDigest string `json:"module_digest"`
	// CallDigest is keyed, and covers the call with its exact arguments.
	CallDigest string `json:"call_digest"`
	// Arguments is the copy for display, with secrets masked.
	Arguments []Argument `json:"arguments"`
	Created   time.Time  `json:"created"`
	Expires   time.Time  `json:"expires"`
}

// identify sets the id: 130 bits of a digest of all the rest. So an id that a
// person has read cannot come to mean another request.
func (r *Request) identify() {
	content, _ := json.Marshal(r) // Its times came from JSON or the clock.
	sum := sha256.Sum256(content)
	r.ID = strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:26])
}

// decision is kept in a file named by the request's id.
type decision struct {
	Version int       `json:"version"`
	Allow   bool      `json:"allow"`
	Expires time.Time `json:"expires"`
}

// Store is the approvals of one state folder. It is safe for concurrent use, and
// several processes may share the folder.
type Store struct {
	requests, decisions string
	log                 *audit.Log
	keys                atomic.Pointer[keys]
	// used holds the ids that this process has used up, in case a request is
	// put back.
	used sync.Map
}

// keys are the two halves of the key file.
type keys struct {
	aead   cipher.AEAD
	digest []byte
}

// Open reads the key, or makes it the first time. A server must therefore call
// it before it confines itself.
func Open(ctx context.Context, home string, log *audit.Log) (*Store, error) {
	s := &Store{requests: filepath.Join(home, "data", "approvals"), decisions: filepath.Join(home, DecisionsFolder), log: log}
	err := s.loadKeys()
	if errors.Is(err, fs.ErrNotExist) {
		err = statefile.Locked(ctx, s.decisions, s.makeKeys)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the approvals: %w", err)
	}
	return s, nil
}

func (s *Store) makeKeys() error {
	// Another process may have had the lock first.
	if err := s.loadKeys(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	key := make([]byte, keyBytes)
	rand.Read(key)
	if err := statefile.Write(s.decisions, keyFile, key); err != nil {
		return err
	}
	return s.loadKeys()
}

// loadKeys reads the key file. It runs before each use of the store, since a
// process that kept a replaced key would neither see others' requests nor be seen.
func (s *Store) loadKeys() error {
	key, err := statefile.Read(s.decisions, keyFile)
	if err != nil {
		return fmt.Errorf("cannot read the approvals' key (`cordon approvals` replaces a deleted one): %w", err)
	}
	if len(key) != keyBytes {
		path := filepath.Join(s.decisions, keyFile)
		return fmt.Errorf("%s is damaged: delete it, which only drops the pending requests", path)
	}
	block, err := aes.NewCipher(key[:32])
	if err != nil {
		return err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return err
	}
	s.keys.Store(&keys{aead, key[32:]})
	return nil
}

func (s *Store) digest(call Call) string {
	mac := hmac.New(sha256.New, s.keys.Load().digest)
	fmt.Fprintf(mac, "%q %q %q %q ", call.Agent, call.Tool, call.Module, call.ModuleDigest)
	mac.Write(call.Arguments)
	return hex.EncodeToString(mac.Sum(nil))
}

// writeRequest seals the request, so that a copy of data/ does not show its
// arguments, such as a secret's name.
func (s *Store) writeRequest(request Request) error {
	content, err := json.Marshal(request)
	if err != nil {
		return err
	}
	name := request.CallDigest + requestExt
	return statefile.Write(s.requests, name, s.keys.Load().aead.Seal(nil, nil, content, []byte(name)))
}

// readRequest reports false for a file that is missing or is no request.
func (s *Store) readRequest(name string) (request Request, valid bool, err error) {
	sealed, err := statefile.Read(s.requests, name)
	if errors.Is(err, fs.ErrNotExist) {
		return request, false, nil
	} else if err != nil {
		return request, false, err
	}
	content, sealErr := s.keys.Load().aead.Open(nil, nil, sealed, []byte(name))
	valid = sealErr == nil && json.Unmarshal(content, &request) == nil && request.Version == formatVersion
	request.identify()
	return request, valid, nil
}

func (s *Store) readDecision(name string) (answer decision, err error) {
	content, err := statefile.Read(s.decisions, name)
	if err != nil {
		return answer, err
	}
	if json.Unmarshal(content, &answer) != nil || answer.Version != formatVersion {
		return decision{}, nil //nolint:nilerr // A file that is no answer counts as one that has expired.
	}
	return answer, nil
}

type state int

const (
	expired state = iota
	pending
	allowed
	denied
)

func (s *Store) stateOf(request Request) (state, error) {
	answer, err := s.readDecision(request.ID + decisionExt)
	_, used := s.used.Load(request.ID)
	now := time.Now()
	switch {
	case errors.Is(err, fs.ErrNotExist) && now.Before(request.Expires):
		return pending, nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return expired, err
	case used || !now.Before(answer.Expires):
		return expired, nil
	case answer.Allow:
		return allowed, nil
	}
	return denied, nil
}

// eachRequest visits every request file. One that is not valid counts as expired.
func (s *Store) eachRequest(visit func(name string, request Request, is state) error) error {
	entries, err := os.ReadDir(s.requests)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), requestExt) {
			continue
		}
		request, valid, err := s.readRequest(entry.Name())
		is := expired
		if valid {
			is, err = s.stateOf(request)
		}
		if err == nil {
			err = visit(entry.Name(), request, is)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// announce records a step of a request, which is then good until expires.
func (s *Store) announce(change, actor string, request Request, expires time.Time) error {
	record := audit.Record{Agent: actor, Tool: change, Module: request.Module, Digest: request.ModuleDigest}
	record.Details = trail.Details{Approval: request.ID, Tool: request.Tool, Subject: request.Agent, Expires: expires}
	return s.log.Announce(record)
}
