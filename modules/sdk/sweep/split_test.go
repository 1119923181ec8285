//go:build !wasip1

package sweep

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/hostfuncs/abi"
	"cordon/modules/sdk/sdktest"
)

func TestAStreamIsNotDividedBetweenParts(t *testing.T) {
	host := sdktest.New()
	sdktest.Handle(host, "files_read", func(r abi.ReadRequest) (abi.ReadResponse, error) {
		return abi.ReadResponse{Stream: r.Path == "x.zip/a.evtx"}, nil
	})
	s := splitter{Sweep: &Sweep{Divisible: func(string) bool { return true }}}
	assert.True(t, s.canDivide("a.evtx"))
	assert.False(t, s.canDivide("x.zip/a.evtx"))
}
