package main

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheNoticesHaveTheDashboardsLibraries(t *testing.T) {
	t.Chdir("../..")
	text, err := notices(runtime.GOOS, runtime.GOARCH)
	require.NoError(t, err)
	assert.Regexp(t, `==== cytoscape-[\d.]+: LICENSE\s+Copyright .* The Cytoscape Consortium`, string(text))
}
