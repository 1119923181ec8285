package policy

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/hostfuncs"
	"cordon/hostfuncs/abi"
)

func TestNoBuiltinCouldSendOutWhatItReads(t *testing.T) {
	p := Defaults("")
	p.Connectors = map[string]hostfuncs.Connector{
		"manager": {Kind: hostfuncs.WazuhManager}, "intel": {Kind: hostfuncs.TAXII}, "any": {Kind: hostfuncs.PlainHTTP},
	}
	given := map[string][]string{}
	for _, b := range Builtins {
		if slices.Contains(b.Grant, abi.NetHTTP) {
			assert.Len(t, b.Grant, 1, b.Name)
			given[b.Name] = p.ConnectorsFor(b.Name)
		}
	}
	assert.Equal(t, map[string][]string{"siem": {"manager"}}, given)
}
