package dashboard

import (
	"errors"
	"io/fs"
	"net/http"
	"sync"
	"time"

	"cordon/runtime/audit"
)

// chainState is the outcome of the last pass over the chain.
type chainState struct {
	// State is "intact", "broken", "unreadable" or "checking".
	State   string `json:"state"`
	Problem string `json:"problem,omitempty"`
	// Position is that of the line where the chain breaks, if there is such a line.
	Position int64     `json:"position,omitempty"`
	Checked  time.Time `json:"checked,omitzero"`
	audit.Report
}

// chainWatch verifies the whole chain again and again while someone is looking,
// since an edit can be anywhere. It rests in between, for longer on a long log.
type chainWatch struct {
	index *index

	mu sync.Mutex
	// last is what the pass found that began in the index's epoch.
	last  chainState
	epoch int
	// intact is the newest intact chain, which every later one must continue.
	intact  audit.Report
	running bool
	due     time.Time
}

func (d *Dashboard) chainState(r *http.Request) (chainState, error) {
	return d.chain.state(), queryOf(r).finish()
}

func (c *chainWatch) state() chainState {
	epoch := c.index.currentEpoch()
	c.mu.Lock()
	defer c.mu.Unlock()
	outdated := epoch != c.epoch
	if !c.running && (outdated || time.Now().After(c.due)) {
		c.running = true
		go c.verify(c.intact)
	}
	if c.last.State == "" || outdated && c.last.State == "intact" {
		return chainState{State: "checking"}
	}
	return c.last
}

func (c *chainWatch) verify(earlier audit.Report) {
	start := time.Now()
	c.index.checkAll()
	epoch := c.index.currentEpoch()
	report, err := audit.VerifySince(c.index.path, earlier)
	found := chainState{State: "intact", Checked: time.Now(), Report: report}
	bad, broken := errors.AsType[*audit.BadRecord](err)
	switch {
	case broken:
		found.State, found.Problem, found.Position = "broken", err.Error(), bad.Position
	case errors.Is(err, fs.ErrNotExist):
		found.State, found.Problem = "broken", err.Error()
	case err != nil:
		found.State, found.Problem = "unreadable", err.Error()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		c.intact = report
	}
	c.last, c.epoch, c.running = found, epoch, false
	c.due = time.Now().Add(max(time.Second, 20*time.Since(start)))
}
