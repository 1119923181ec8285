package sdk

import (
	"bufio"
	"io"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
)

// preparers holds closures, so that a module which prepares nothing does not import data_put.
var preparers = map[string]func() error{}

// Prepare registers the function that turns the set into an index. Call it from init.
//
// Cordon runs it ahead of the first call, and again once the set's files or the module have changed. That
// run has ten minutes, and can read this set and nothing else. What it could not read belongs in the index.
func (d Data) Prepare(write func(index io.Writer) error) {
	manifest.Prepares = append(manifest.Prepares, string(d))
	preparers[string(d)] = func() error {
		index := bufio.NewWriterSize(indexWriter{}, 256<<10)
		if err := write(index); err != nil {
			return err
		}
		return index.Flush()
	}
}

type indexWriter struct{}

func (indexWriter) Write(p []byte) (int, error) {
	for n := 0; n < len(p); n += 1 << 20 {
		block := abi.Payload{Body: p[n:min(n+1<<20, len(p))]}
		if _, err := link.Call[abi.Empty](link.DataPut, abi.Bytes{Payload: block}); err != nil {
			return n, err
		}
	}
	return len(p), nil
}

// Index opens what Prepare's function wrote, or says why the set could not be prepared.
func (d Data) Index() (*io.SectionReader, error) {
	index, err := link.Call[abi.IndexResponse](link.DataIndex, abi.IndexRequest{Set: string(d)})
	return io.NewSectionReader(indexReader(d), 0, index.Size), err
}

type indexReader string

func (set indexReader) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		request := abi.IndexRequest{Set: string(set), Offset: offset + int64(n), Length: min(len(p)-n, 1<<20)}
		r, err := link.CallInto[abi.IndexResponse](link.DataIndex, request, &scratch)
		if err != nil {
			return n, err
		}
		if len(r.Body) == 0 {
			return n, io.EOF
		}
		n += copy(p[n:], r.Body)
	}
	return n, nil
}
