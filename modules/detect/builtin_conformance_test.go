//go:build conformance

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/tabletest"
)

func TestConformanceBuiltinRulesRaiseNoAlarmOnOrdinaryLogs(t *testing.T) {
	logs := tabletest.PublicData(t, "evtx.tar.xz")
	read := 0
	for name, log := range logs {
		if !strings.HasSuffix(name, ".evtx") {
			continue
		}
		read++
		assert.Empty(t, builtinHits(t, log, "high", "title"), name)
	}
	require.Equal(t, 7, read)
}

// The rules were written without these logs, so the figures estimate how they do on attacks that are new to them.
func TestConformanceBuiltinRulesOnAttackLogs(t *testing.T) {
	logs := tabletest.PublicData(t, "evtx-fields.tar.xz")
	for _, level := range []string{"low", "medium", "high"} {
		read, flagged := 0, 0
		for name, log := range logs {
			if !strings.HasSuffix(name, ".evtx") {
				continue
			}
			read++
			if len(builtinHits(t, log, level, "rule")) > 0 {
				flagged++
			}
		}
		require.Equal(t, 96, read)
		assert.Positive(t, flagged, level)
		fmt.Printf("Built-in rules at %s or above: %d of %d attack logs\n", level, flagged, read)
	}
}
