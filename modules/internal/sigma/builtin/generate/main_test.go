package main

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestIndexFollowsTheRules(t *testing.T) {
	want, err := indexOf("../rules")
	require.NoError(t, err)
	got, err := os.ReadFile("../rules.index")
	require.NoError(t, err)
	require.True(t, bytes.Equal(want, got), "rules.index is out of date: run make generate")
}
