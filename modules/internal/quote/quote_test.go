package quote

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALineLosesItsSecretsAndNothingElse(t *testing.T) {
	for line, want := range map[string]string{
		"GET https://me:hunter2@a.example/x?token=hunter3 200": "GET …@a.example/x 200",
		"ftp://me:hun/ter2@a.example":                          "…@a.example",
		"curl -u me:hunter2 --user me:hunter2 -u root":         "curl -u me:… --user me:… -u root",
		"curl -sSu me:hunter2 -ume:hunter2 --user=me:hunter2":  "curl -sSu me:… -ume:… --user=me:…",
		`curl --user 'me:hun ter 2' token="hun ter2" a`:        "curl --user 'me:… token=… a",
		"run --password hunter2 --api-token=hunter2 DB_PASS=x": "run --password … --api-token=… DB_PASS=…",
		"Failed password for root, why? me@a.example":          "Failed password for root, why? me@a.example",
		"a http://me:" + strings.Repeat("hunter2", 99) + "@b":  "a …",
	} {
		assert.Equal(t, want, Line(line, 100))
	}
	assert.Equal(t, "abcde…", Line("abcdefghijkl", 8))
}
