package main

import (
	"bytes"
	"encoding/csv"
	"strconv"
	"strings"
	"unicode"

	"cordon/modules/internal/casefile"
	"cordon/modules/sdk"
)

func init() { formats["csv"] = format{write: writeCSV, records: true} }

// csvColumns are the fields of an event.
var csvColumns = []string{
	"message", "datetime", "timestamp_desc", "data_type", "case", "host", "level", "findings", "tactics", "techniques",
	"entities", "ref", "file_sha256", "record", "clipped",
}

// maxCellBytes keeps a cell within Excel's 32,767 characters. Excel spills the rest into new cells.
const maxCellBytes = 32000

func writeCSV(c *casefile.Case) ([]byte, error) {
	var out bytes.Buffer
	w := csv.NewWriter(&out)
	if err := w.Write(csvColumns); err != nil {
		return nil, err
	}
	for e := range eventsOf(c) {
		if err := w.Write(csvRow(e)); err != nil {
			return nil, err
		}
	}
	w.Flush()
	return out.Bytes(), w.Error()
}

func csvRow(e event) []string {
	list := func(items []string) string { return strings.Join(items, " | ") }
	fields := make([]string, len(e.Record))
	for i, field := range e.Record {
		fields[i] = field[0] + ": " + field[1]
	}
	row := []string{
		e.Message, e.Datetime, e.TimestampDesc, e.DataType, e.Case, e.Host, e.Level, list(e.Findings), list(e.Tactics),
		list(e.Techniques), list(e.Entities), e.Ref, e.SHA256, list(fields),
	}
	isClipped := e.Clipped
	for i, text := range row {
		text = defuse(visible(text))
		row[i] = sdk.Clip(text, maxCellBytes)
		isClipped = isClipped || len(text) > maxCellBytes
	}
	return append(row, strconv.FormatBool(isClipped))
}

// defuse puts an apostrophe before what a spreadsheet could take for a formula. In many countries it
// splits a line at semicolons, so each of those may open a cell too.
func defuse(text string) string {
	const signs = "=+-@＝＋－＠﹦﹢﹣﹫−"
	isSkipped := func(r rune) bool { return unicode.IsSpace(r) || r == '"' }
	parts := strings.Split(text, ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeftFunc(part, isSkipped), signs) == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
