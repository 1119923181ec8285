package dashboard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
)

// ErrNotFound is wrapped by the error for a case, or a piece of one, that does not exist.
var ErrNotFound = errors.New("not found")

// Cases gives the documents that docs/openapi.yaml describes. The dashboard passes them on unread.
type Cases interface {
	List(ctx context.Context) (json.RawMessage, error)
	// Revision is cheap, and changes whenever the case does.
	Revision(id string) (string, error)
	Case(ctx context.Context, id string) (json.RawMessage, error)
	Record(ctx context.Context, id string, evidence int) (json.RawMessage, error)
}

var errNotModified = errors.New("not modified")

func (d *Dashboard) caseList(r *http.Request) (json.RawMessage, error) {
	if err := queryOf(r).finish(); err != nil {
		return nil, err
	}
	return d.config.Cases.List(r.Context())
}

func (d *Dashboard) oneCase(w http.ResponseWriter, r *http.Request) {
	asJSON(func(r *http.Request) (json.RawMessage, error) {
		if err := queryOf(r).finish(); err != nil {
			return nil, err
		}
		// The revision is taken first, so that the document is never older than its tag.
		revision, err := d.config.Cases.Revision(r.PathValue("case"))
		if err != nil {
			return nil, err
		}
		tag := strconv.Quote(revision)
		w.Header().Set("ETag", tag)
		if r.Header.Get("If-None-Match") == tag {
			return nil, errNotModified
		}
		return d.config.Cases.Case(r.Context(), r.PathValue("case"))
	})(w, r)
}

func (d *Dashboard) caseRecord(r *http.Request) (json.RawMessage, error) {
	if err := queryOf(r).finish(); err != nil {
		return nil, err
	}
	evidence, err := strconv.ParseInt(r.PathValue("evidence"), 10, 32)
	if err != nil || evidence < 1 {
		return nil, fmt.Errorf("%w: evidence is named by its id, a whole number from 1", errBadQuery)
	}
	return d.config.Cases.Record(r.Context(), r.PathValue("case"), int(evidence))
}
