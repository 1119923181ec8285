package dashboard

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"cordon/runtime/approvals"
)

var errBadQuery = errors.New("bad query")

func asJSON[T any](answer func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		value, err := answer(r)
		switch {
		case errors.Is(err, errNotModified):
			w.WriteHeader(http.StatusNotModified)
		case errors.Is(err, errBadQuery):
			http.Error(w, err.Error(), http.StatusBadRequest)
		case errors.Is(err, approvals.ErrNotPending), errors.Is(err, ErrNotFound):
			http.Error(w, err.Error(), http.StatusNotFound)
		case errors.Is(err, errRevoked):
			http.Error(w, err.Error(), http.StatusConflict)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		default:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(value) // Only a browser that has gone makes this fail.
		}
	}
}

func asText(contentType, text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, text) // Only a browser that has gone makes this fail.
	}
}

// A query reads a request's parameters. Each is removed as it is read, so that
// finish can refuse a misspelt one, which would otherwise select everything.
type query struct {
	values url.Values
	err    error
}

func queryOf(r *http.Request) *query {
	values, err := url.ParseQuery(r.URL.RawQuery)
	return &query{values, err}
}

func (q *query) text(name string) string {
	defer q.values.Del(name)
	return q.values.Get(name)
}

func (q *query) position(name string, otherwise int64) int64 {
	text := q.text(name)
	if text == "" {
		return otherwise
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		q.err = fmt.Errorf("%s must be a whole number", name)
	}
	return n
}

// minutes reads up to limit times, which must be in order, and rounds each down to its minute.
func (q *query) minutes(name string, limit int) (minutes []int64) {
	for text := range strings.FieldsFuncSeq(q.text(name), func(r rune) bool { return r == ',' }) {
		parsed, err := time.Parse(time.RFC3339, text)
		if err != nil {
			q.err = fmt.Errorf("%s takes times such as 2026-05-04T09:30:00Z", name)
			return nil
		}
		minutes = append(minutes, minuteOf(parsed))
	}
	if len(minutes) > limit || !slices.IsSorted(minutes) {
		q.err = fmt.Errorf("%s takes at most %d times, oldest first", name, limit)
	}
	return minutes
}

func (q *query) minute(name string, otherwise int64) int64 {
	return append(q.minutes(name, 1), otherwise)[0]
}

// finish returns what is wrong with the query, once every parameter has been read.
func (q *query) finish() error {
	for name := range q.values {
		q.err = fmt.Errorf("there is no parameter %.64q", name)
	}
	if q.err != nil {
		return fmt.Errorf("%w: %w", errBadQuery, q.err)
	}
	return nil
}
