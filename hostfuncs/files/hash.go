package files

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"sync"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/trail"
)

// Hash returns the digests of a whole file, which it reads once.
func (s *Session) Hash(r abi.HashRequest) (abi.Digests, error) {
	d, _, err := s.HashAndLocate(r)
	return d, err
}

// HashAndLocate also returns the file's absolute path without links, for the host to keep.
func (s *Session) HashAndLocate(r abi.HashRequest) (d abi.Digests, real string, err error) {
	var hashes []hash.Hash
	var results []*string
	for _, a := range []struct {
		name   string
		start  func() hash.Hash
		result *string
	}{{"sha256", sha256.New, &d.SHA256}, {"md5", md5.New, &d.MD5}, {"sha1", sha1.New, &d.SHA1}, {"sha512", sha512.New, &d.SHA512}} {
		if r.Algorithm == a.name || r.Algorithm == "all" {
			hashes, results = append(hashes, a.start()), append(results, a.result)
		}
	}
	if hashes == nil {
		return d, "", abi.Errorf(abi.Invalid, "the algorithm must be sha256, md5, sha1, sha512 or all")
	}
	f, err := s.Open(r.Path)
	if err != nil {
		return d, "", err
	}
	defer f.Close()
	d.Path, d.Bytes = f.Path, f.Size
	if err := s.digest(f, hashes); err != nil {
		return abi.Digests{}, "", s.refuse(f.Path, err, "")
	}
	if overwritten, err := f.verify(); overwritten || err != nil {
		return abi.Digests{}, "", s.refuse(f.Path, errRewritten, "")
	}
	for i, h := range hashes {
		*results[i] = hex.EncodeToString(h.Sum(nil))
	}
	s.options.Trail.Update(func(details *trail.Details) {
		details.Path, details.Algorithm, details.Hash, details.Bytes = d.Path, r.Algorithm, *results[0], d.Bytes
	})
	return d, join(f.real), nil
}

// digest feeds a file to every hash. While the hashes take one block, each on a
// goroutine of its own, the next block is read.
func (s *Session) digest(f *File, hashes []hash.Hash) error {
	blockBytes := min(f.Size, 1<<20)
	reading, hashing := make([]byte, blockBytes), make([]byte, blockBytes)
	var running sync.WaitGroup
	defer running.Wait()
	for offset := int64(0); offset < f.Size; offset += blockBytes {
		if err := s.late(); err != nil {
			return err
		}
		block := reading[:min(blockBytes, f.Size-offset)]
		if _, err := f.ReadAt(block, offset); err != nil {
			return err
		}
		s.options.Progress.Add(int64(len(block)))
		running.Wait()
		for _, h := range hashes {
			running.Go(func() { h.Write(block) })
		}
		reading, hashing = hashing, reading
	}
	// A member of a zip archive meets its checksum only at its end.
	if _, err := f.ReadAt(make([]byte, 1), f.Size); !errors.Is(err, io.EOF) {
		return cmp.Or[error](err, errRewritten)
	}
	return nil
}
