//go:build conformance

package intel

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/modules/internal/tabletest"
)

// The bundles' patterns are simple enough for a regular expression to give the
// known answer: each listed value is found with its links, and a near miss is not.
func TestConformanceSTIX(t *testing.T) {
	listed := regexp.MustCompile(`(?:ipv4-addr:value|domain-name:value|file:hashes.md5) = '([^' /]+)(/\d+)?'`)
	unevaluatedGap := regexp.MustCompile(`(\d+) feed indicators? not evaluated`)
	var values, found, links, named, rejected, indicators, counted, unevaluated int
	for name, text := range tabletest.PublicData(t, "stix.tar.xz") {
		var bundle struct{ Objects []map[string]any }
		require.NoError(t, json.Unmarshal([]byte(text), &bundle))
		byID, targets := map[any]map[string]any{}, map[any][]any{}
		for _, o := range bundle.Objects {
			if byID[o["id"]] = o; o["relationship_type"] == "indicates" {
				targets[o["source_ref"]] = append(targets[o["source_ref"]], o["target_ref"])
			}
			if o["type"] == "indicator" {
				indicators++
			}
		}
		x := tool(t, map[string]string{"feed": text, "log": ""})
		if !listed.MatchString(text) {
			x.Refuses("2 feed indicators not evaluated", "path=log", "feed=feed")
			counted, unevaluated = counted+2, unevaluated+2
			continue
		}
		r := x.Ask("path=log", "feed=feed")
		counted += r.Feed.Indicators
		if m := unevaluatedGap.FindStringSubmatch(r.Gaps()); m != nil {
			n, _ := strconv.Atoi(m[1]) // digits
			unevaluated += n
		}
		for _, o := range bundle.Objects {
			for _, m := range listed.FindAllStringSubmatch(fmt.Sprint(o["pattern"]), -1) {
				values++
				x.Files["log"] = "seen " + m[1] + " today"
				rows := strings.Join(tabletest.Rows(x.Ask("path=log", "feed=feed").Table, "indicator", "linked_to"), "\n")
				if assert.Contains(t, rows, m[1]+m[2]+"|", name) {
					found++
				}
				for _, target := range targets[o["id"]] {
					if links++; assert.Contains(t, rows, byID[target]["name"], m[1]) {
						named++
					}
				}
				x.Files["log"] = "1" + m[1] + "5 " + m[1] + "555"
				if assert.Empty(t, x.Ask("path=log", "feed=feed").Rows, m[1]) {
					rejected++
				}
			}
		}
	}
	require.Positive(t, values)
	assert.Equal(t, indicators, counted)
	fmt.Printf("STIX: %d of %d indicators counted (%d not evaluated); %d of %d values found; %d of %d links named; %d of %d near misses refused\n",
		counted, indicators, unevaluated, found, values, named, links, rejected, values)
}
