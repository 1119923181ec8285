package sdk

import (
	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
	"cordon/modules/sdk/internal/walk"
)

// The kinds of Entry.
const (
	KindFile    = abi.File
	KindFolder  = abi.Folder
	KindLink    = abi.Link
	KindSpecial = abi.Special
)

// GlobAdvice is what to tell a model whose glob chose no file.
const GlobAdvice = "the glob chose no file; write it like *.log,*.txt or src/**/*.go, relative to path, and use exclude to leave files out"

// Walk visits the entries under a folder, depth first and by name, until visit
// returns false or time is short. A file's path visits that file. Links are
// reported and not entered. An archive is a folder, with Entry.Archive set. It needs files.list.
func Walk(s Selection, visit func(Entry) bool) (Coverage, error) {
	return list(link.FilesList, "", s, visit)
}

// Stat describes one path, following links. An archive is a folder, as in Walk. It needs files.list.
func Stat(path string) (Entry, error) { return stat(link.FilesList, "", path) }

func list(f link.Func, set string, s Selection, visit func(Entry) bool) (Coverage, error) {
	selection, tables, err := s.Request(set)
	if err != nil {
		return Coverage{}, err
	}
	request := abi.ListRequest{Selection: selection, NamesOnly: s.NamesOnly, Payload: abi.Payload{Body: tables}}
	return walk.Batches(f, set, request, func(rows []byte) bool {
		for len(rows) > 0 {
			var e Entry
			if e, rows = abi.NextEntry(rows); !visit(e) {
				return false
			}
		}
		return true
	})
}

func stat(f link.Func, set, path string) (Entry, error) {
	selection := abi.Selection{Set: set, Path: path, Archives: abi.EnterNamed}
	batch, err := link.Call[abi.Batch](f, abi.ListRequest{Selection: selection, Self: true})
	if err != nil {
		return Entry{}, err
	}
	e, _ := abi.NextEntry(batch.Body)
	return e, nil
}

// Data is a data set that policy names, such as "osv". Its methods work like
// the functions of the same name, and need data.read.
type Data string

// Walk visits the set's entries.
func (d Data) Walk(s Selection, visit func(Entry) bool) (Coverage, error) {
	return list(link.DataList, string(d), s, visit)
}

// Stat describes one path in the set.
func (d Data) Stat(path string) (Entry, error) { return stat(link.DataList, string(d), path) }

// Open opens a file's raw bytes.
func (d Data) Open(path string) (*File, error) {
	return open(link.DataRead, abi.ReadRequest{Set: string(d), Path: path})
}

// OpenText opens a file's text.
func (d Data) OpenText(path string) (*File, error) {
	return open(link.DataRead, abi.ReadRequest{Set: string(d), Path: path, Text: true})
}
