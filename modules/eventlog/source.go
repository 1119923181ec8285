package main

import (
	"errors"
	"strings"

	"cordon/modules/internal/evidence"
	"cordon/modules/internal/evtx"
	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/sweep"
)

func (q *query) readFiles() error {
	var format record.Format = inParts{q}
	if q.names.settled { // only a call's first reading has parts
		format = q
	}
	read, err := q.ReadFiles(q.result, format, q.args.Path, q.args.Resume)
	if errors.Is(err, evtx.ErrNotEVTX) {
		return sdk.Errorf(sdk.Invalid,
			"%v; unpack it if it is an archive, use search_text if it is text, or ask inspect_file what it is", err)
	} else if err != nil {
		return err
	}
	q.files, q.partial = read.Files, read.Partial()
	if q.files == 0 && !q.partial {
		causes := append(q.result.Sentences(), "give path for a saved log, or channel for a live one")
		return sdk.Errorf(sdk.NotFound, "no .evtx file could be read there; %s", strings.Join(causes, "; "))
	}
	return nil
}

// add takes one event.
func (q *query) add(e *evtx.Event, at record.Place) {
	if !q.names.settled {
		q.names.learn(e)
	}
	q.event.Event = e
	q.Add(&q.event, &at)
}

// Accepts makes a query the record.Format of event logs.
func (q *query) Accepts(path string) bool { return strings.HasSuffix(strings.ToLower(path), ".evtx") }

// Read implements record.Format.
func (q *query) Read(s *sweep.Sweep, _ *record.Answer) error {
	return evidence.Events(s, &q.damage,
		func(e *evtx.Event) { q.add(e, record.Place{Path: s.At.Path, Offset: e.Offset}) })
}

// Load implements record.Format. An event from a live channel has its XML in its place.
func (q *query) Load(at record.Place) (_ record.Record, err error) {
	if at.Text != "" {
		q.event.Event, err = evtx.ParseXML([]byte(at.Text))
		return &q.event, err
	}
	f, err := sdk.Open(at.Path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	log, err := evtx.Open(f, f.Size, new(evtx.Damage))
	if err != nil {
		return nil, err
	}
	q.event.Event, err = log.EventAt(at.Offset)
	return &q.event, err
}
