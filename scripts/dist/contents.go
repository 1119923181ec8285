package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cordon/runtime/policy"
)

//go:embed manifest.json
var manifestTemplate string

// manifest describes a bundle. The format cannot choose by processor, which is
// why each target has a bundle of its own.
func manifest(version, goos, program string) file {
	platform := strings.Replace(goos, "windows", "win32", 1)
	text := strings.NewReplacer("@VERSION@", version, "@PROGRAM@", program, "@PLATFORM@", platform).Replace(manifestTemplate)
	return file{name: "manifest.json", data: []byte(text)}
}

// notices gathers the licences of all that is linked into the binary or its
// modules. Most of them ask for that.
func notices(goos, goarch string) ([]byte, error) {
	list := []string{"list", "-deps", "-f", `{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}{{"\t"}}{{.Dir}}{{end}}{{end}}`}
	host, err := goCommand(goos, goarch, append(list, "./cmd/cordon")...)
	if err != nil {
		return nil, err
	}
	for _, b := range policy.Builtins {
		list = append(list, "./modules/"+b.Name)
	}
	guests, err := goCommand("wasip1", "wasm", list...)
	if err != nil {
		return nil, err
	}
	// Some distributions move Go's own licence out of its folder; x/sys has the same text.
	standard, err := goCommand(goos, goarch, "list", "-m", "-f", `Go's standard library{{"\t"}}{{.Dir}}`, "golang.org/x/sys")
	if err != nil {
		return nil, err
	}
	scripts, err := vendoredScripts()
	if err != nil {
		return nil, err
	}
	isNotice := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)
	var text bytes.Buffer
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(standard + host + guests + scripts))) {
		library, folder, _ := strings.Cut(strings.TrimSpace(line), "\t")
		entries, _ := os.ReadDir(folder) // reported below
		before := text.Len()
		for _, entry := range entries {
			if entry.IsDir() || !isNotice.MatchString(entry.Name()) {
				continue
			}
			notice, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(&text, "==== %s: %s\n\n%s\n", library, entry.Name(), notice)
		}
		if library != "" && text.Len() == before {
			return nil, fmt.Errorf("found no licence for %s in %s", library, folder)
		}
	}
	return text.Bytes(), nil
}

// vendoredScripts lists the libraries of the dashboard's page, each with its folder, as notices lists Go's.
func vendoredScripts() (lines string, err error) {
	const folder = "runtime/dashboard/page/third_party"
	libraries, err := os.ReadDir(folder)
	for _, library := range libraries {
		lines += library.Name() + "\t" + filepath.Join(folder, library.Name()) + "\n"
	}
	return lines, err
}
