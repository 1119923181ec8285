package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"cordon/modules/internal/tabletest"
	"cordon/modules/sdk/finding"
)

func TestTheVerdictCountsNoFileThatWasNotRead(t *testing.T) {
	x := tabletest.New[finding.Summary](t, "find_secrets", map[string]string{
		"app/a.py": "\nURL = 'postgres://shop:" + "q8ZrT2mWx9Lk@db.shop.test/shop'\n", "app/.env": "A=1\n",
		"other/.env": "A=1\n", "other/b.py": "pass\n",
	})
	x.Withheld = map[string]bool{"app/.env": true, "other/.env": true}
	found := x.Ask("path=app")
	assert.Equal(t, 1, found.Totals.Unrated)
	assert.Equal(t, "1 likely secret: url password in app/a.py on line 2. Not read, and likely to hold more: app/.env.",
		found.Verdict)
	assert.Empty(t, x.Ask("path=other").Verdict)
}
