package codec

import (
	"bytes"
	"encoding/json"
	"math"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/hostfuncs/abi"
)

type message struct {
	abi.ScanRequest
	Path   string           `json:"path"`
	Limits abi.Limits       `json:"limits,omitzero"`
	Size   int64            `json:"size,omitempty"`
	Small  uint8            `json:"small,omitempty"`
	Ratio  float64          `json:"ratio"`
	At     time.Time        `json:"at,omitzero"`
	Addr   netip.Addr       `json:"addr,omitzero"`
	Next   *message         `json:"next,omitempty"`
	Counts map[string][]int `json:"counts"`
	Raw    json.RawMessage  `json:"raw,omitempty"`
	Plain  bool
}

func reference[T any](t *testing.T, value T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	require.NoError(t, encoder.Encode(value))
	return bytes.TrimSpace(out.Bytes())
}

func FuzzTheCodecAgreesWithTheLibrary(f *testing.F) {
	for _, seed := range []string{
		`{}`, `{"path":"é<\n\u2028\ud83d\ude00\ud83d\u0001\\\/","count":true,"limits":{"result_bytes":4096},"size":-9}`,
		`{"hints":[{"kind":"run","data":"AP8="},{}],"ratio":1e-7,"at":"2026-03-14T12:00:00+02:00","addr":"::1"}`,
		`{"next":{"ratio":1.5e21,"Plain":true},"counts":{"b":[1,2],"a":[],"c":null},"raw":[{"a":"]"}],"small":255}`,
		`{"size":9223372036854775808}`, `{"size":1.5,}`, `{"path":"`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var want, got message
		_ = Decode(data, new(message)) // whatever it is, this must end
		if json.Unmarshal(data, &want) != nil {
			want = message{Path: string(data)}
		}
		want.Raw = reference(t, want.Raw)
		text := reference(t, want)
		encoded, err := Append(nil, &want)
		require.NoError(t, err)
		require.Equal(t, string(text), string(encoded))

		hosts, err := json.MarshalIndent(want, "", " ")
		require.NoError(t, err)
		require.NoError(t, Decode(hosts, &got))
		var libraries message
		require.NoError(t, json.Unmarshal(hosts, &libraries))
		got.Raw, libraries.Raw = nil, nil
		require.Equal(t, libraries, got)
	})
}

func TestRowsOfAnyTypeAreWrittenAsTheLibraryWould(t *testing.T) {
	type lead struct{ A, B int }
	row := []any{nil, "a", 1, float32(0.1), [2]int{1, 2}, map[int]string{10: "a", 9: "b"}, struct {
		*lead
		B string
	}{}, time.Second, &lead{1, 2}}
	encoded, err := Append(nil, &row)
	require.NoError(t, err)
	assert.Equal(t, string(reference(t, row)), string(encoded))

	for _, value := range []any{math.NaN(), func() {}} {
		_, err := Append(nil, &value)
		assert.ErrorContains(t, err, "has no JSON")
	}
}

func TestAValueThatDoesNotFitIsAnError(t *testing.T) {
	for _, text := range []string{`{"small":256}`, `{"size":"1"}`, `{"path":1}`, `{"count":1}`, `{} {}`, `{"a":}`, ``} {
		assert.Error(t, Decode([]byte(text), new(message)), text)
	}
	var m message
	require.NoError(t, Decode([]byte(`{"later":{"a":[1,"}"]},"size":3}`), &m))
	assert.EqualValues(t, 3, m.Size)
}
