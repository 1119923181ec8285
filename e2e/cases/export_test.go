package cases

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cordon/e2e/harness"
	store "cordon/hostfuncs/cases"
)

// A forgedCase is a case's file, with what a faulty module could store and case_add never would.
type forgedCase struct{ changes []string }

// add takes no path for a note.
func (c *forgedCase) add(path, record string, facts ...string) {
	digest := ""
	if path != "" {
		digest = strings.Repeat("ab", 32)
	}
	joined := strings.NewReplacer("\t", "\v", "\n", "\f", "\r", "\f").Replace(strings.Join(facts, "\x1f"))
	rest := fmt.Sprintf("\t1773565200000\tcaseadd\t%q\t1\t%s\t%s\t%s", path, digest, joined, record)
	sum := crc32.Checksum([]byte(rest), crc32.MakeTable(crc32.Castagnoli))
	c.changes = append(c.changes, fmt.Sprintf("%08x%s\n", sum, rest))
}

// addText adds a note and a record that have one text in every field.
func (c *forgedCase) addText(t *testing.T, text string, when time.Time) {
	record, err := json.Marshal(map[string][][]string{"fields": {{text, text}}})
	require.NoError(t, err)
	var entities, findings, micros string
	for _, kind := range []string{"host", "account", "address", "domain", "file", "process", text} {
		entities += kind + ":" + text + "\x1e"
	}
	for _, level := range []string{"high", "feed", text} {
		findings += strings.Join([]string{text, text, level, "impact," + text, "T1110," + text}, "\x1d") + "\x1e"
	}
	if !when.IsZero() {
		micros = fmt.Sprint(when.UnixMicro())
	}
	n := fmt.Sprint(len(c.changes) + 1)
	c.add("/"+text, string(record), "record", micros, n, n, text, text, text, "", "", entities, findings)
	c.add("", "", "note", "", "", "", "", "", text, text, text)
}

func (c *forgedCase) save(t *testing.T, home, name string) {
	header := fmt.Sprintf(`{"cordon_case":1,"name":%q,"owner":"","opened":1773565200001}`+"\n", name)
	file := filepath.Join(store.StoreIn(filepath.Join(home, "data")).Folder, store.ID("", name)+".case")
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(t, os.WriteFile(file, []byte(header+strings.Join(c.changes, "")), 0o600))
}

func hostileTextsFile(t *testing.T) string {
	return filepath.Join(harness.Checkout(t), "modules", "casebook", "testdata", "hostile.json")
}

func forgeCases(t *testing.T, home string) {
	data, err := os.ReadFile(hostileTextsFile(t))
	require.NoError(t, err)
	var texts []string
	require.NoError(t, json.Unmarshal(data, &texts))
	var hostile, odd forgedCase
	for i, text := range texts {
		hostile.addText(t, text, time.Date(2026, 3, 14, 1, i, 0, i%2*1000, time.UTC))
	}
	hostile.save(t, home, "hostile")

	odd.addText(t, "untimed.example", time.Time{})
	odd.addText(t, "fe80::1%eth0", time.Date(1601, 1, 1, 0, 0, 0, 0, time.UTC))
	odd.addText(t, "::ffff:192.0.2.1", time.Date(30828, 1, 1, 0, 0, 0, 0, time.UTC))
	for _, domain := range []string{
		"_ldap._tcp.example.com", "r3---sn.example", "xn--bcher-kva.example", "xn--ls8h.example", "xn--a.example",
		"bücher.example", "a..example", strings.Repeat("long.", 60) + "example",
	} {
		odd.addText(t, domain, time.Date(1969, 1, 1, 0, 0, 0, 0, time.UTC))
	}
	odd.save(t, home, "odd")
	(&forgedCase{}).save(t, home, "empty")
	(&forgedCase{[]string{odd.changes[0], "0" + odd.changes[1]}}).save(t, home, "damaged")
}

// exportSamples returns a folder with NAME.FORMAT for the lab's break-in and for each forged case.
func exportSamples(t *testing.T, formats ...string) string {
	lab, folder := t.TempDir(), t.TempDir()
	harness.WriteLab(t, lab)
	s := harness.Start(t, harness.Options{Args: []string{"--root", lab, "--toolsets", "triage,cases"}})
	refs := "desk/Downloads/invoice.pdf"
	for _, row := range harness.Rows[struct{ Ref string }](s, "detect_attacks", nil) {
		refs += "," + row.Ref
	}
	s.OK("case_add", harness.Args{"case": "lab", "note": "It guessed a password.", "refs": refs})
	forgeCases(t, s.Home)
	for _, name := range []string{"lab", "hostile", "odd", "empty", "damaged"} {
		for _, format := range formats {
			cmd := exec.CommandContext(t.Context(), harness.Binary(t), "case", "export", name, "--format", format)
			cmd.Env, cmd.Stderr = harness.Environ(s.Home), t.Output()
			out, err := cmd.Output()
			require.NoError(t, err)
			harness.Write(t, filepath.Join(folder, name+"."+format), string(out))
		}
	}
	return folder
}

// installedForExports returns the path of something that .ci/run installs.
func installedForExports(t *testing.T, path string) string {
	userHome, _ := os.UserHomeDir()
	path = filepath.Join(cmp.Or(os.Getenv("TOOLS"), filepath.Join(userHome, ".cache", "cordon-ci")), path)
	if _, err := os.Stat(path); err != nil {
		harness.Missing(t, path+" is missing; .ci/run installs it")
	}
	return path
}

func TestOtherProgramsReadTheExports(t *testing.T) {
	python := installedForExports(t, "exports/bin/python")
	folder := exportSamples(t, "md", "csv", "jsonl", "stix")
	readers := exec.CommandContext(t.Context(), python, "testdata/exports.py", folder, hostileTextsFile(t))
	out, err := readers.CombinedOutput()
	require.NoError(t, err, string(out))
}

func TestTheReportInChromium(t *testing.T) {
	node, chromium := harness.Need(t, "node"), harness.Need(t, "chromium")
	packages := installedForExports(t, "browser/node_modules")
	browser := exec.CommandContext(t.Context(), node, "testdata/report.js", chromium, exportSamples(t, "html"))
	browser.Env = append(os.Environ(), "NODE_PATH="+packages)
	out, err := browser.CombinedOutput()
	require.NoError(t, err, string(out))
}
