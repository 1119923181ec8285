package dashboard

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"cordon/hostfuncs/statefile"
	"cordon/runtime/policy"
	"cordon/runtime/registry"
)

// A server is one running server's account of what it serves, which its flags and
// the policy at its start decide. It is only ever shown: nothing is granted by it.
type server struct {
	PID     int       `json:"pid"`
	Started time.Time `json:"started"`
	Modules []module  `json:"modules"`
}

// An account is the file ID.json. Its server holds a lock on ID.lock for as long as it lives.
const accountSuffix, lockSuffix = ".json", ".lock"

func serversFolder(p *policy.Policy) string { return filepath.Join(p.DataDir(), "servers") }

// Publish keeps this process's account of its current registry up to date, until ctx ends.
func Publish(ctx context.Context, p *policy.Policy, current func() *registry.Registry) error {
	started, ticker := time.Now().UTC(), time.Tick(time.Second)
	// Waiting keeps this out of the server's start, and one that only answers a probe leaves nothing behind.
	<-ticker
	if p.Home == "" {
		return nil
	}
	folder, id := serversFolder(p), rand.Text()
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	_, _ = runningServers(p) // This is only to clear away the accounts of servers that have ended.
	lock := flock.New(filepath.Join(folder, id+lockSuffix))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	var published *registry.Registry
	for {
		if r := current(); r != published {
			content, _ := json.Marshal(server{os.Getpid(), started, modulesOf(p, r)}) // It always encodes.
			if statefile.Write(folder, id+accountSuffix, content) == nil {
				published = r
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticker:
		}
	}
}

// runningServers returns the accounts of the servers that still run, and removes the others.
func runningServers(p *policy.Policy) ([]server, error) {
	folder, servers := serversFolder(p), []server{}
	files, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		id, isAccount := strings.CutSuffix(file.Name(), accountSuffix)
		if !isAccount {
			continue
		}
		lock := flock.New(filepath.Join(folder, id+lockSuffix))
		ended, err := lock.TryRLock()
		lock.Close()
		if err != nil {
			return nil, err
		}
		if ended {
			// Another process may be first to remove them.
			_ = os.Remove(filepath.Join(folder, file.Name()))
			_ = os.Remove(lock.Path())
			continue
		}
		content, err := statefile.Read(folder, file.Name())
		var running server
		if err == nil {
			err = json.Unmarshal(content, &running)
		}
		if errors.Is(err, fs.ErrNotExist) {
			continue // It has just ended.
		} else if err != nil {
			return nil, err
		}
		servers = append(servers, running)
	}
	return servers, nil
}
