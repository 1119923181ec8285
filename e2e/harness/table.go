package harness

import (
	"encoding/json"

	"github.com/stretchr/testify/require"
)

// Rows makes a call that must give a table, and reads each row into the fields that are named as its columns.
func Rows[Row any](s *Server, tool string, args Args) []Row {
	table := JSON[struct {
		Columns []string
		Rows    [][]json.RawMessage
	}](s, tool, args)
	rows := make([]Row, len(table.Rows))
	for i, cells := range table.Rows {
		require.Len(s.t, cells, len(table.Columns))
		byName := map[string]json.RawMessage{}
		for j, name := range table.Columns {
			byName[name] = cells[j]
		}
		object, err := json.Marshal(byName)
		require.NoError(s.t, err)
		require.NoError(s.t, json.Unmarshal(object, &rows[i]))
	}
	return rows
}
