package casebook

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/hostfuncs/cases"
	"cordon/runtime/dashboard"
	"cordon/runtime/policy"
)

// A Viewer gives the dashboard its cases. Each question to the book is audited, so it asks one again only
// when the case's file has changed.
type Viewer struct {
	policy *policy.Policy
	store  cases.Store

	// mutex also keeps the sandbox to one case at a time.
	mutex sync.Mutex
	// book is opened by the first question, since most dashboards never show a case.
	book    *Book
	answers answerCache
}

// NewViewer returns a viewer of every agent's cases.
func NewViewer(p *policy.Policy) *Viewer {
	// There is room for the largest answer that the book can give.
	return &Viewer{policy: p, store: cases.StoreIn(p.DataDir()), answers: answerCache{room: 256 << 20}}
}

// Close releases the viewer.
func (v *Viewer) Close() error {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.book == nil {
		return nil
	}
	return v.book.Close()
}

// A stored is a case as the store has it now.
type stored struct {
	abi.CaseHeader
	id, revision string
}

// scan returns the cases, and why any other cannot be opened. It reads only their first lines.
func (v *Viewer) scan() (all []stored, unreadable []string, err error) {
	listed, err := v.store.List()
	if err != nil {
		return nil, nil, err
	}
	// An edit may leave the size as it was, so the file's time counts too.
	modified := map[string]int64{}
	files, _ := os.ReadDir(v.store.Folder) // List has just read it
	for _, file := range files {
		if info, err := file.Info(); err == nil {
			modified[strings.TrimSuffix(file.Name(), filepath.Ext(file.Name()))] = info.ModTime().UnixNano()
		}
	}
	for _, header := range listed.Cases {
		id := cases.ID(header.Owner, header.Name)
		all = append(all, stored{header, id, fmt.Sprintf("%x-%x-%x", header.Opened, header.Bytes, modified[id])})
	}
	return all, listed.Unreadable, nil
}

func (v *Viewer) find(id string) (stored, error) {
	all, unreadable, err := v.scan()
	if err != nil {
		return stored{}, err
	}
	for _, c := range all {
		if c.id == id {
			return c, nil
		}
	}
	if len(unreadable) > 0 {
		return stored{}, fmt.Errorf("the case is not among those that can be read: %s", strings.Join(unreadable, "; "))
	}
	return stored{}, fmt.Errorf("%w: there is no case %.64q. It may have been deleted", dashboard.ErrNotFound, id)
}

// ask returns the book's answer about a case, which is a JSON object, with the case's id as a further field.
func (v *Viewer) ask(ctx context.Context, c stored, tool string, a Args) (json.RawMessage, error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	a.Case, a.Owner = c.Name, c.Owner
	return v.answers.get(question{tool, a.Format, c.id, a.ID}, c.revision, time.Now(), func() ([]byte, error) {
		if v.book == nil {
			v.book = Open(v.policy)
		}
		// The answer is kept for the next reader, even if this one has gone.
		text, err := v.book.Ask(context.WithoutCancel(ctx), tool, a)
		if err != nil {
			return nil, err
		}
		return fmt.Appendf(nil, `{"case_id":%q,%s`, c.id, strings.TrimPrefix(text, "{")), nil
	})
}

// List returns a row for each case, and names those that could not be read.
func (v *Viewer) List(ctx context.Context) (json.RawMessage, error) {
	all, unreadable, err := v.scan()
	if err != nil {
		return nil, err
	}
	list := struct {
		Cases      []json.RawMessage `json:"cases"`
		NotChecked []string          `json:"not_checked,omitempty"`
	}{[]json.RawMessage{}, unreadable}
	for _, c := range all {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		row, err := v.ask(ctx, c, "case_export", Args{Format: "json-row"})
		if err != nil {
			list.NotChecked = append(list.NotChecked, c.Name+": "+err.Error())
			continue
		}
		list.Cases = append(list.Cases, row)
	}
	return json.Marshal(list)
}

// Revision returns a text that changes whenever the case does.
func (v *Viewer) Revision(id string) (string, error) {
	c, err := v.find(id)
	return c.revision, err
}

// Case returns a whole case but for its records.
func (v *Viewer) Case(ctx context.Context, id string) (json.RawMessage, error) {
	c, err := v.find(id)
	if err != nil {
		return nil, err
	}
	return v.ask(ctx, c, "case_export", Args{Format: "json"})
}

// Record returns one piece of evidence with its record.
func (v *Viewer) Record(ctx context.Context, id string, evidence int) (json.RawMessage, error) {
	c, err := v.find(id)
	if err != nil {
		return nil, err
	}
	record, err := v.ask(ctx, c, "case_record", Args{ID: evidence})
	if err != nil && strings.HasPrefix(err.Error(), string(abi.NotFound)+":") {
		return nil, fmt.Errorf("%w: the case has no evidence %d", dashboard.ErrNotFound, evidence)
	}
	return record, err
}
