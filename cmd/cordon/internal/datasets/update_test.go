package datasets

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const catalogue = `{"vulnerabilities":[{"cveID":"CVE-2020-1"}]}`

// updateFrom returns what the update said.
func (f *fixture) updateFrom(server *httptest.Server) string {
	mirror, err := parseMirror(server.URL)
	require.NoError(f.t, err)
	f.client.Transport = server.Client().Transport
	f.out.Reset()
	_, err = f.update(f.t.Context(), f.set, mirror)
	require.NoError(f.t, err)
	return f.out.String()
}

func serve(t *testing.T, start func(http.Handler) *httptest.Server, handler http.HandlerFunc) *httptest.Server {
	server := start(handler)
	t.Cleanup(server.Close)
	return server
}

func sendCatalogue(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(catalogue)) }

func TestAMirrorNeedsHTTPSOrLoopback(t *testing.T) {
	for _, good := range []string{"https://m.example/a/", "http://127.0.0.1:1", "http://[::1]:1", "http://localhost"} {
		_, err := parseMirror(good)
		assert.NoError(t, err, good)
	}
	for _, bad := range []string{
		"http://m.example", "http://127.0.0.1.example", "http://192.0.2.1", "ftp://localhost", "file:///srv", "/srv",
		"https://user:CANARY@m.example", "https://m.example/?key=CANARY", "https://user:CANARY@m example",
	} {
		_, err := parseMirror(bad)
		require.Error(t, err, bad)
		assert.NotContains(t, err.Error(), "CANARY")
	}
	for _, set := range Sets {
		for _, published := range set.downloads {
			assert.Regexp(t, "^https://", published.url)
		}
	}
}

func TestARedirectMustLeadToHTTPS(t *testing.T) {
	redirectTo := func(target *httptest.Server) *httptest.Server {
		return serve(t, httptest.NewTLSServer, http.RedirectHandler(target.URL, http.StatusFound).ServeHTTP)
	}
	f := newFixture(t, "kev")
	assert.Contains(t, f.updateFrom(redirectTo(serve(t, httptest.NewServer, sendCatalogue))), "which is not https")
	loop := serve(t, httptest.NewServer, http.RedirectHandler("/again", http.StatusFound).ServeHTTP)
	assert.Contains(t, f.updateFrom(loop), "redirects over 10 times")
	assert.Empty(t, f.seen())
	assert.Contains(t, f.updateFrom(redirectTo(serve(t, httptest.NewTLSServer, sendCatalogue))), "installed")
}

func TestWhatIsUnchangedIsNotDownloaded(t *testing.T) {
	for header, condition := range map[string]string{"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"} {
		f, value := newFixture(t, "kev"), published.Format(http.TimeFormat)
		var sent atomic.Int32
		server := serve(t, httptest.NewServer, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get(condition) == value {
				w.WriteHeader(http.StatusNotModified)
				return
			}
			sent.Add(1)
			w.Header().Set(header, value)
			sendCatalogue(w, r)
		})
		assert.Contains(t, f.updateFrom(server), "installed")
		assert.Contains(t, f.updateFrom(server), "unchanged")
		assert.EqualValues(t, 1, sent.Load())

		installed := f.holdings()[0]
		assert.Equal(t, header == "Last-Modified", installed.Newest.Equal(published))
		require.NoError(t, os.Remove(filepath.Join(installed.Path, installed.Name)))
		assert.Contains(t, f.updateFrom(server), "installed", "a deleted file comes back")
		assert.Len(t, f.seen(), 1)
	}
}

func TestADownloadIsBounded(t *testing.T) {
	forever := func(chunk []byte) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil {
				_, _ = w.Write(chunk)
				_ = http.NewResponseController(w).Flush()
				time.Sleep(time.Millisecond)
			}
		}
	}
	const brief = 50 * time.Millisecond
	for _, c := range []struct {
		cause   string
		tighten func(*limits)
		handler http.HandlerFunc
	}{
		{"the download is over 1.0 KiB", func(l *limits) { l.bytes = 1024 }, forever(make([]byte, 512))},
		{"sent nothing for 50ms", func(l *limits) { l.stall = brief }, forever(nil)},
		{"sent nothing for 50ms", func(l *limits) { l.stall = brief },
			func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
		{"took over 50ms", func(l *limits) { l.download = brief }, forever([]byte(" "))},
		{"answered 304", func(*limits) {},
			func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotModified) }},
	} {
		f := newFixture(t, "kev")
		f.limits.download = 10 * time.Second
		c.tighten(&f.limits)
		assert.Contains(t, f.updateFrom(serve(t, httptest.NewServer, c.handler)), c.cause)
		assert.Empty(t, f.seen())
	}
}

func TestTheBarIsRedrawnOnlyOnATerminal(t *testing.T) {
	var plain, terminal bytes.Buffer
	(&bar{out: &plain, name: "a.zip", total: 2048}).show(1024)
	assert.Equal(t, "  a.zip: 1.0 KiB of 2.0 KiB\n", plain.String())
	(&bar{out: &terminal, name: "a.zip", total: 2048, columns: 47}).show(1024)
	assert.Equal(t, "\r  [==========          ] 1.0 KiB of 2.0 KiB  a", terminal.String())
}
