package sdktest

import (
	"bytes"
	"time"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/internal/link"
)

// An outcome is a part's result, or an index.
type outcome struct {
	data []byte
	err  error
}

func (h *Host) part(r abi.PartRequest) (result abi.Bytes, err error) {
	if r.Collect {
		result.Body, err = h.outcomes[0].data, h.outcomes[0].err
		h.outcomes = h.outcomes[1:]
		return result, err
	}
	h.Parts++
	call := h.call
	call.Part, call.Body = true, bytes.Clone(r.Body)
	data, err := link.Run(call)
	h.outcomes = append(h.outcomes, outcome{bytes.Clone(data), err})
	return result, nil
}

func (h *Host) prepare(set string) {
	outer := h.call
	h.draft, h.call.Prepare, h.call.Milliseconds = nil, set, time.Hour.Milliseconds()
	_, err := link.Run(h.call)
	h.indexes[set], h.call, h.outcomes = outcome{h.draft, err}, outer, nil
}

func (h *Host) put(r abi.Bytes) (abi.Empty, error) {
	h.draft = append(h.draft, r.Body...)
	return abi.Empty{}, nil
}

func (h *Host) readIndex(r abi.IndexRequest) (abi.IndexResponse, error) {
	index := h.indexes[r.Set]
	rest := index.data[min(r.Offset, int64(len(index.data))):]
	body := abi.Payload{Body: rest[:min(r.Length, len(rest))]}
	return abi.IndexResponse{Size: int64(len(index.data)), Payload: body}, index.err
}
