package connect

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACredentialIsFoundUnderLayersOfEscapes(t *testing.T) {
	const credential = `tok/en+ 9&"é😀xyzzy`
	inJSON := func(text string) string {
		quoted, _ := json.Marshal(text)
		return strings.ReplaceAll(string(quoted), "/", `\/`)
	}
	r, inURL := redactorOf(credential), url.QueryEscape(credential)
	echoes := []string{
		inJSON(credential), inJSON(inJSON(credential)), html.EscapeString(html.EscapeString(credential)),
		inURL, strings.ToLower(inURL), strings.ReplaceAll(url.PathEscape(credential), "%2F", "/"),
		url.QueryEscape(url.PathEscape(credential)),
	}
	for _, before := range []string{"", "a", "ab", "Bearer "} {
		around := []byte(before + credential + "\r\n")
		echoes = append(echoes, base64.StdEncoding.EncodeToString(around), base64.URLEncoding.EncodeToString(around))
	}
	for _, echo := range echoes {
		safe, places := r.apply([]byte(echo))
		assert.Equal(t, 1, places, echo)
		assert.LessOrEqual(t, len(safe), len(redacted)+18, echo)
	}
	_, places := r.apply([]byte(`tok/en+ 9&"é😀xyzz`))
	assert.Zero(t, places)
}
