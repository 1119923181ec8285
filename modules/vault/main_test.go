package main

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/sdktest"
)

type recentCalls struct {
	abi.Calls
	NotChecked []string `json:"not_checked"`
}

func TestRecentCallsArePagedWithoutGaps(t *testing.T) {
	host := sdktest.New()
	host.Limits.ResultBytes = 512
	sdktest.Handle(host, "audit_recent", func(r abi.CallsRequest) (calls abi.Calls, _ error) {
		for seq := r.Before - 1; seq > 0; seq-- {
			calls.Records = append(calls.Records, abi.CallRecord{Seq: seq, Tool: "hash_file", Status: "ok", Details: []byte("{}")})
		}
		return calls, nil
	})
	next := uint64(30)
	for page := (recentCalls{Calls: abi.Calls{Before: 31}}); page.Before > 0; {
		text, err := host.Call("audit_recent", fmt.Sprintf(`{"before":%d}`, page.Before))
		require.NoError(t, err)
		assert.LessOrEqual(t, len(text), 512)
		page = recentCalls{}
		require.NoError(t, json.Unmarshal([]byte(text), &page))
		assert.Equal(t, page.Before > 0, len(page.NotChecked) == 1)
		assert.NotContains(t, text, "next_offset")
		for _, record := range page.Records {
			require.Equal(t, next, record.Seq)
			next--
		}
	}
	assert.Zero(t, next)
}
