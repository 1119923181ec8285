package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	"cordon/scripts/specimen"
)

func gzipped(t *testing.T, content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, content)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

// collection returns the files of a small triage collection. One is large enough to be shared between parts.
func collection(t *testing.T) map[string]string {
	files := map[string]string{
		"var/log/auth.log":      strings.Repeat("sshd: Accepted key of root\n", 200_000) + "Failed from 203.0.113.66\n",
		"var/log/auth.log.1.gz": gzipped(t, "Failed from 198.51.100.20\n"),
		"var/log.txt":           "\xff\xfeF\x00a\x00i\x00l\x00e\x00d\x00\n\x00",
		"var/mixed.log":         strings.Repeat("plain\n", 2000) + "F\x00a\x00i\x00l\x00e\x00d\x00\n\x00",
		"home/a/.env":           "TOKEN=Failed canary 192.0.2.99\n",
		"home/a/deploy.sh":      "password = \"Zx81kQp0vLm2Rt7Y\"\n",
		"bin/tool":              "\x7fELF\x00\x01\x00\x02",
		"empty":                 "",
	}
	for _, format := range specimen.LogFormats {
		files["logs/"+format.File] = string(format.Write(specimen.Accesses(1, 50)))
	}
	var events []specimen.Event
	for _, a := range specimen.Accesses(2, 9000) {
		events = append(events, specimen.Logon{Time: a.Time, User: a.User, Address: a.Source, Type: 3}.Event())
	}
	files["logs/Security.evtx"] = string(specimen.EVTX(events))
	files["logs/vss/Security.evtx.gz"] = gzipped(t, string(specimen.EVTX(events[:700])))
	for i := range 300 {
		files[fmt.Sprintf("www/%d.log", i)] = fmt.Sprintf("GET http://evil%d.example.com/ Failed\n", i%7)
	}
	return files
}

// archivesOf packs files in the random order of their map, with no entries for folders.
func archivesOf(t *testing.T, files map[string]string) map[string]string {
	var zipped, tarred bytes.Buffer
	zips, tars := zip.NewWriter(&zipped), tar.NewWriter(&tarred)
	for name, content := range files {
		member, err := zips.Create(name)
		require.NoError(t, err)
		require.NoError(t, tars.WriteHeader(&tar.Header{Name: "./" + name, Size: int64(len(content))}))
		_, err = io.WriteString(io.MultiWriter(member, tars), content)
		require.NoError(t, err)
	}
	require.NoError(t, zips.Close())
	require.NoError(t, tars.Close())
	return map[string]string{"c.zip": zipped.String(), "c.tar": tarred.String(), "c.tgz": gzipped(t, tarred.String())}
}

func serveTree(t *testing.T, files map[string]string) *harness.Server {
	root := harness.Tree(t, files)
	return harness.Start(t, harness.Options{Args: []string{"--root", root, "--toolsets", "files,triage,review"}})
}

func TestAnArchiveAnswersLikeItsUnpackedFolder(t *testing.T) {
	files, unpacked := collection(t), map[string]string{}
	for name, content := range files {
		unpacked["c.dir/"+name] = content
	}
	calls := []struct {
		tool, path string
		args       harness.Args
		want       string
	}{
		{"list_files", "$", harness.Args{"depth": 3}, "withheld file"},
		{"list_files", "$/var", harness.Args{"glob": "log/*", "sort": "size"}, "auth.log.1.gz"},
		{"read_text_file", "$/var/log/auth.log", harness.Args{"tail_lines": 1}, "203.0.113.66"},
		{"read_text_file", "$/var/log/auth.log.1.gz", harness.Args{}, "198.51.100.20"},
		{"read_text_file", "$/home/a/.env", harness.Args{}, "policy withholds"},
		{"hash_file", "$/var/log/auth.log", harness.Args{}, "sha256"},
		{"search_text", ".", harness.Args{"pattern": "Failed", "exclude": "logs"}, "encoding=utf-16le"},
		{"search_text", "$", harness.Args{"pattern": "Failed", "glob": "var/**", "context": 1}, "198.51.100.20"},
		{"search_text", ".", harness.Args{"pattern": `evil\d`, "group_by": "match", "exclude": "1*"}, "evil3"},
		{"extract_indicators", ".", harness.Args{}, `"ipv4":43`},
		{"extract_indicators", "$", harness.Args{}, "encoding=utf-16le"},
		{"query_event_log", "$/logs", harness.Args{}, "700 events that another file has too"},
		{"query_event_log", "$/logs", harness.Args{"preset": "logons"}, "then got in"},
		{"query_event_log", "$/logs", harness.Args{"group_by": "source", "distinct": "user"}, `"groups":40`},
		{"query_event_log", "$/logs/vss", harness.Args{"sort": "oldest", "limit": 2}, `"records":700`},
		{"query_wazuh_alerts", "$/logs/findings.json", harness.Args{"min_level": 3, "group_by": "user"}, "deploy"},
		{"show_event", "$/logs/Security.evtx#40", harness.Args{"view": "around"}, "this one"},
		{"show_event", "$/logs/vss/Security.evtx.gz#699", harness.Args{}, "LogonType"},
		{"show_event", "$/logs/trail.json#7", harness.Args{}, "e-7"},
		{"find_secrets", "$", harness.Args{}, "deploy.sh"},
	}
	times := regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]{8}Z`)
	answers := func(s *harness.Server, name string) (all []string) {
		for _, c := range calls {
			place := "path"
			if c.tool == "show_event" {
				place = "ref"
			}
			c.args[place] = strings.ReplaceAll(c.path, "$", name)
			text, _ := s.Try(c.tool, c.args)
			assert.Contains(t, text, c.want, name)
			assert.NotContains(t, text, "192.0.2.99", name)
			text = strings.ReplaceAll(text, name, "$")
			if c.tool == "list_files" {
				text = times.ReplaceAllString(text, "TIME")
			}
			all = append(all, text)
		}
		return all
	}
	want := answers(serveTree(t, unpacked), "c.dir")
	for name, content := range archivesOf(t, files) {
		s := serveTree(t, map[string]string{name: content})
		assert.Equal(t, want, answers(s, name), name)

		assert.Contains(t, s.OK("list_files", harness.Args{}), fmt.Sprintf(`[["%s","archive",%d,`, name, len(content)))
		assert.Contains(t, s.OK("hash_file", harness.Args{"path": name}), fmt.Sprintf(`"bytes":%d`, len(content)))
		assert.Contains(t, s.Fail("read_text_file", harness.Args{"path": name}), "is an archive")
		review := s.OK("find_secrets", harness.Args{"path": "."})
		assert.Contains(t, review, "archives not entered: "+name)
		assert.NotContains(t, review, "deploy.sh")
		left, _ := os.ReadDir(s.Home + "/cache/unpacked")
		assert.Empty(t, left)
	}
}

func TestEveryToolThatReadsTextTakesAnEncoding(t *testing.T) {
	wide := func(text string) string { return string(specimen.Text("", text).Value) }
	s := serveTree(t, map[string]string{
		"a.log":  wide("Mar 14 02:00:00 web01 sshd[7]: Failed password for root from 203.0.113.66 port 22 ssh2\n"),
		"a.json": wide(string(specimen.Alert{Time: time.Now(), Rule: 5760, Source: "203.0.113.66"}.AppendLine(nil))),
		"a.ini":  wide("password = \"Zx81kQp0vLm2Rt7Y\"\n"), "Dockerfile": wide("FROM debian:latest\n"),
		"feed.txt": "203.0.113.66\n",
	})
	for _, c := range []struct {
		tool string
		args harness.Args
		want string
	}{
		{"query_event_log", harness.Args{"path": "a.log"}, "203.0.113.66"},
		{"show_event", harness.Args{"ref": "a.log#1"}, "203.0.113.66"},
		{"query_wazuh_alerts", harness.Args{"path": "a.json"}, "5760"},
		{"extract_indicators", harness.Args{"path": "a.log"}, "a.log:1"},
		{"match_threat_intel", harness.Args{"path": "a.log", "feed": "feed.txt"}, "a.log:1"},
		{"find_secrets", harness.Args{"path": "a.ini"}, `"line":1`},
		{"check_container_config", harness.Args{"path": "Dockerfile"}, `"line":1`},
	} {
		text, _ := s.Try(c.tool, c.args)
		assert.Contains(t, text, "encoding=utf-16le", c.tool)
		c.args["encoding"] = "utf-16le"
		assert.Contains(t, s.OK(c.tool, c.args), c.want, c.tool)
	}
}
