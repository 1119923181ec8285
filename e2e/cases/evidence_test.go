package cases

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
)

func TestACorrelationFollowsALogAcrossItsFiles(t *testing.T) {
	var guesses string
	for second := range 25 {
		guesses += fmt.Sprintf("2026-03-14T01:40:%02dZ web01 sshd[7]: Failed password for deploy from 203.0.113.66 "+
			"port 22 ssh2\n", second)
	}
	s := serveCases(t, harness.Tree(t, map[string]string{
		"old/auth.log.1": guesses, "auth.log": accepted, "node_modules/secure": guesses + accepted,
	}), harness.Options{})
	for _, ref := range []string{"auth.log#1", "node_modules/secure#26"} {
		assert.Contains(t, s.OK("case_add", arguments{"case": ref, "note": "In.", "refs": ref}),
			"succeeded after password guessing", ref)
	}
}

func TestTheTimelineHasEachEventOnce(t *testing.T) {
	const request = `198.51.100.7 - - [14/Mar/2026:01:00:00 +0000] "GET /x HTTP/1.1" 200 5 "-" "curl"` + "\n"
	s := serveCases(t, harness.Tree(t, map[string]string{
		"a/access.log": request, "b/access.log": request + request, "copy/access.log": request,
		"a,b.log": strings.Replace(accepted, "36Z", "36", 1),
	}), harness.Options{})
	const refs = "a/access.log#1,b/access.log#1,copy/access.log#1,a,b.log#1"
	s.OK("case_add", arguments{"case": "c", "refs": refs, "note": ""})
	s.OK("case_add", arguments{"case": "c", "refs": "a,b.log#1", "timezone": "Asia/Tokyo", "note": ""})
	var got []string
	for _, row := range timelineOf(s, "c") {
		got = append(got, row.Time+" "+row.Ref)
	}
	assert.Equal(t, []string{"2026-03-13T16:40:36Z a,b.log#1",
		"2026-03-14T01:00:00Z a/access.log#1", "2026-03-14T01:00:00Z b/access.log#1"}, got)
}

func TestACaseSaysWhatItDidNotLookAt(t *testing.T) {
	var addresses []string
	for n := range 150 {
		addresses = append(addresses, fmt.Sprint("198.51.100.", n+1))
	}
	s := serveCases(t, harness.Tree(t, map[string]string{
		"many.json": `{"peers":"` + strings.Join(addresses, " ") + `"}` + "\n", "auth.log": accepted,
	}), harness.Options{})
	assert.Contains(t, s.OK("case_add", arguments{"case": "c", "note": "All.", "refs": "many.json#1,auth.log"}),
		"no rule is run on a whole file")
	s.OK("case_show", arguments{"case": "c", "entity": "198.51.100.77"})
	assert.Contains(t, s.Fail("case_show", arguments{"case": "c", "entity": "198.51.100.150"}), "more entities than")
}

func TestTheOperatorHearsOfAGrownProgramAndADamagedCase(t *testing.T) {
	root, home := harness.Tree(t, map[string]string{"x.exe": "MZ"}), harness.Home(t)
	serveCases(t, root, harness.Options{Home: home}).
		OK("case_add", arguments{"case": "Break In 2", "note": "Dropped.", "refs": "x.exe"})
	assert.Contains(t, mustOperate(t, home, "case", "verify", "Break In 2"), "Intact")
	harness.Write(t, filepath.Join(root, "x.exe"), "MZ and more")
	out, err := operate(t, home, "case", "verify", "break-in-2")
	require.Error(t, err)
	assert.Contains(t, out, "x.exe has changed")

	stored, _ := filepath.Glob(filepath.Join(home, "data", "cases", "*.case"))
	require.Len(t, stored, 1)
	text, err := os.ReadFile(stored[0])
	require.NoError(t, err)
	harness.Write(t, stored[0], strings.Replace(string(text), "Dropped", "Cropped", 1))
	assert.Contains(t, mustOperate(t, home, "case", "list"), "break-in-2: INCOMPLETE: 1 change to the case damaged")
}
