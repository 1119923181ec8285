// Package take makes a case's evidence of a log's record. It trusts nothing in the record.
package take

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"cordon/modules/internal/casefile"
	"cordon/modules/internal/logs"
	"cordon/modules/sdk"
	"cordon/modules/sdk/wire"
)

// Record copies an entry, with its time, host and entities.
func Record(e *logs.Entry) (*casefile.Item, error) {
	fields := fieldsOf(e)
	it := &casefile.Item{
		Kind: casefile.LogRecord, Time: e.Time(), Number: e.Place.Number, Identity: Identity(e), Format: e.Format.Name,
		Host: casefile.Plain(logs.Host.Value(e), 100), Summary: casefile.Plain(summary(e), 240),
	}
	it.SetEntities(entitiesOf(e))
	var err error
	it.Record, err = encode(fields)
	return it, err
}

func fieldsOf(e *logs.Entry) []logs.Field {
	if e.Windows != nil {
		return slices.Concat(e.Fields(), e.Windows.System())
	}
	return e.Fields()
}

// Identity digests a record's fields and its time of day. Its year may have been assumed, and is left out.
func Identity(e *logs.Entry) string {
	var w wire.Writer
	w.Text(e.Time().Format("01-02T15:04:05.999999999"))
	for _, f := range fieldsOf(e) {
		w.Text(f.Name)
		w.Text(f.Value)
	}
	sum := sha256.Sum256(w.Data)
	return hex.EncodeToString(sum[:16])
}

// IsOf reports whether an item that was loaded with its record is a true copy of an entry.
func IsOf(it *casefile.Item, e *logs.Entry) bool {
	record, err := encode(fieldsOf(e))
	return err == nil && it.Identity == Identity(e) && it.Record == record
}

// encode shortens the longest values until the copy fits in an entry.
func encode(fields []logs.Field) (string, error) {
	const room, mostFields = sdk.MaxCaseEntryBytes / 2, 1000
	for longest := room; ; longest /= 2 {
		c := casefile.Copy{Clipped: len(fields) > mostFields}
		for _, f := range fields[:min(len(fields), mostFields)] {
			c.Fields = append(c.Fields, [2]string{sdk.Clip(f.Name, longest), sdk.Clip(f.Value, longest)})
			c.Clipped = c.Clipped || max(len(f.Name), len(f.Value)) > longest
		}
		if text, err := sdk.JSON(c); err != nil || len(text) <= room {
			return string(text), err
		}
	}
}

// summary says in a line what a record is: its kind of event, and the values that say most.
func summary(e *logs.Entry) string {
	if e.Format == logs.Text {
		return e.Fields()[0].Value
	}
	const most = 4
	var values []string
	for _, f := range e.MainFields() {
		switch {
		case f.Name == "message":
			return cmp.Or(e.Format.Event[0].Value(e), e.Format.Name) + ": " + f.Value
		case len(values) < most:
			values = append(values, f.Name+"="+sdk.Clip(f.Value, 120))
		}
	}
	return e.Kind() + ": " + strings.Join(values, ", ")
}
