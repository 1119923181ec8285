package datasets

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"cordon/hostfuncs/connect"
)

// pull brings each collection of some TAXII servers up to date, one at a time. It returns how many now are.
func (in *Installer) pull(ctx context.Context, set *Set, connectors []string) (current int, failures error) {
	in.say("%s, from TAXII", set.Name)
	st, err := in.open(ctx, set)
	if err != nil {
		return 0, err
	}
	defer st.close(ctx)
	client := connect.Open(&in.policy.Settings)
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, in.limits.download)
	defer cancel()
	for _, name := range connectors {
		server := taxiiServer{in, client, name}
		collections, err := server.collections(ctx)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
		}
		if err == nil {
			failures = errors.Join(failures, server.noteWithdrawn(st, collections))
		}
		for _, c := range collections {
			if err := server.pullCollection(ctx, set, st, c); err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s, %.100q: %w", name, c.Title, err))
			} else {
				current++
			}
		}
	}
	return current, failures
}

// noteWithdrawn names the collections that were pulled before, and that the server no longer offers.
func (t taxiiServer) noteWithdrawn(st *store, offered []collection) (failures error) {
	for _, s := range st.live.Sources {
		isOffered := slices.ContainsFunc(offered, func(c collection) bool { return c.objects.String() == s.From })
		if !isOffered && !s.Added && path.Dir(s.Name) == "taxii/"+t.name && st.isIntact(s) {
			failures = errors.Join(failures, fmt.Errorf("%s no longer offers %.200q; its indicators still match, "+
				"until you delete %s", t.name, s.From, filepath.Join(st.dir, s.Folder)))
		}
	}
	return failures
}

// pullCollection keeps a collection as one file, so that a revocation meets the object that it revokes.
func (t taxiiServer) pullCollection(ctx context.Context, set *Set, st *store, c collection) error {
	// No name that the server chooses is a path.
	s := source{From: c.objects.String()}
	s.Name = fmt.Sprintf("taxii/%s/%.6x.json", t.name, sha256.Sum256([]byte(s.From)))
	held := objects{latest: map[string]version{}}
	if old, found := st.find(s.Name, false); found && st.isIntact(old) {
		if held.load(filepath.Join(st.dir, old.Folder, old.Name)) == nil {
			s = old
		}
	}
	held.changed = 0
	after, err := t.eachPage(ctx, c, s.AddedAfter, held.add)
	if err != nil {
		return err
	}
	s.AddedAfter = after
	if held.changed > 0 {
		fill := func(d *draft) error { return d.write(s.Name, bytes.NewReader(held.encode()), time.Now()) }
		if err := t.stage(ctx, set, st, &s, fill); err != nil {
			return err
		}
		if err := t.announce("data.update", set, s); err != nil {
			return err
		}
	}
	if len(held.latest) > 0 {
		if err := st.commit(s); err != nil {
			return err
		}
	}
	t.say("  %s, %.100q: %s, %d new or changed", t.name, c.Title, Count(len(held.latest), "object"), held.changed)
	return nil
}

// objects has the latest version of each in a collection. Of an object it reads only what tells the versions apart.
type objects struct {
	latest         map[string]version
	bytes, changed int
}

type version struct {
	modified time.Time
	text     json.RawMessage
}

const maxCollectionBytes = 1 << 30

func (o *objects) load(file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var stored envelope
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	return o.add(stored.Objects)
}

func (o *objects) add(page []json.RawMessage) error {
	for _, text := range page {
		var object struct{ ID, Modified string }
		if json.Unmarshal(text, &object) != nil || object.ID == "" {
			return errors.New("it holds an object with no id, which is not STIX")
		}
		modified, _ := time.Parse(time.RFC3339Nano, object.Modified) // some kinds have no versions
		old := o.latest[object.ID]
		if modified.Before(old.modified) || bytes.Equal(text, old.text) {
			continue
		}
		o.latest[object.ID] = version{modified, text}
		o.changed++
		o.bytes += len(text) - len(old.text)
	}
	if o.bytes > maxCollectionBytes {
		return fmt.Errorf("it is over %s", Size(maxCollectionBytes))
	}
	return nil
}

func (o *objects) encode() []byte {
	texts := make([][]byte, 0, len(o.latest))
	for _, id := range slices.Sorted(maps.Keys(o.latest)) {
		texts = append(texts, o.latest[id].text)
	}
	return slices.Concat([]byte(`{"objects":[`), bytes.Join(texts, []byte(",\n")), []byte("]}\n"))
}
