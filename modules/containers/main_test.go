package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/modules/internal/tabletest"
)

func TestFilesLeftAtTheDeadlineAreNamed(t *testing.T) {
	x := tabletest.New[tabletest.Table](t, "check_container_config", map[string]string{"Dockerfile": "FROM a"})
	x.Time = 0
	assert.Regexp(t, `^INCOMPLETE: .*; NOT CHECKED: .*; 1 file checked in part or not at all: Dockerfile`,
		x.Ask("path=.").Gaps())
}

func TestTheImagesInUseAreNamed(t *testing.T) {
	x := tabletest.New[tabletest.Table](t, "check_container_config", map[string]string{
		"Dockerfile": "FROM go:1 AS build\nFROM build\n", "compose.yaml": "services: {db: {image: 'db:16'}}",
	})
	assert.Equal(t, "images in use: go:1 in Dockerfile; db:16 in compose.yaml", x.Ask("path=.").Note)
}
