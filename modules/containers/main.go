// Command containers is the module of check_container_config. It reads
// Dockerfiles, Compose files and Kubernetes manifests, and trusts none.
package main

import (
	"errors"
	"fmt"

	"cordon/modules/containers/check"
	"cordon/modules/sdk"
	"cordon/modules/sdk/finding"
	"cordon/modules/sdk/scan"
)

type args struct {
	Path     string `json:"path,omitempty" default:"." help:". is all files"`
	Encoding string `json:"encoding,omitempty"`
	Offset   int    `json:"offset,omitempty" paging:"true"`
}

const (
	maxYAML, maxDockerfile = 32 << 20, 1 << 20
	// maxFindings keeps a result within the module's memory.
	maxFindings = 100_000
	yamlFiles   = "*.{yaml,yml,json},*.{yaml,yml}.{j2,tpl,tmpl,template,erb,gotmpl}"
)

var (
	relevantYAML  = scan.MustCompile(check.YAMLPattern)
	dockerfileish = scan.MustCompile(`^(?i)FROM\s`)
)

func init() {
	sdk.Tool("check_container_config",
		"Answer any question about a Dockerfile, Docker Compose or Kubernetes: images, ports, problems.",
		checkContainers)
	sdk.Warm[finding.Summary]()
	sdk.Warm[finding.Finding]()
}

func checkContainers(a args) (sdk.Text, error) {
	if err := sdk.UseEncoding(a.Encoding); err != nil {
		return nil, err
	}
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	files, coverage, err := candidates(a.Path)
	if err != nil {
		return nil, err
	}
	finding.Skip(result, coverage)
	var total check.Report
	stop := func() bool { return sdk.TimeIsShort() || len(total.Findings) > maxFindings }
	for _, file := range files {
		report := file.check(stop)
		for i := range report.Findings {
			report.Findings[i].Path = file.path
		}
		for i := range report.Facts {
			report.Facts[i].Path = file.path
		}
		total.Add(report)
		if errors.Is(report.Unchecked, check.ErrStopped) {
			result.Incomplete("stopped at the limit on time or findings; check fewer files at once")
		}
		if report.Unchecked != nil {
			result.Item("file", "checked in part or not at all", file.path+" ("+report.Unchecked.Error()+")")
		}
	}
	if total.Dockerfiles+total.Services+total.Workloads+total.AccessObjects == 0 {
		result.NotChecked("found no Dockerfile, Compose service or Kubernetes workload that could be read")
		return finding.Nothing(result)
	}
	checked := fmt.Sprintf("%s, %s, %s", sdk.Count(total.Dockerfiles, "Dockerfile"),
		sdk.Count(total.Services, "Compose service"), sdk.Count(total.Workloads, "Kubernetes workload"))
	if total.AccessObjects > 0 {
		checked += ", " + sdk.Count(total.AccessObjects, "RBAC or Service object")
	}
	summary := finding.Summary{Checked: checked}
	if a.Offset == 0 {
		total.Findings, _ = finding.Rank(total.Findings, finding.Unrated)
		summary.Verdict = sdk.Sentences(tellFindings(total.Findings), tellFacts(total.Facts), result.TellGaps())
	}
	return summary.List(result, total.Findings, finding.Unrated)
}

type candidate struct {
	path         string
	isDockerfile bool
}

func (c candidate) check(stop func() bool) check.Report {
	if stop() {
		return check.Report{Unchecked: check.ErrStopped}
	}
	limit := maxYAML
	if c.isDockerfile {
		limit = maxDockerfile
	}
	text, err := sdk.ReadText(c.path, limit)
	switch {
	case err != nil:
		return check.Report{Unchecked: err}
	case c.isDockerfile:
		return check.Dockerfile(text)
	}
	return check.YAML(c.path, text, stop)
}

// candidates finds Dockerfiles by name. YAML and JSON are slow to parse in a
// guest, so the host's scan first picks out those that mention a container.
func candidates(path string) (files []candidate, coverage sdk.Coverage, err error) {
	entry, err := sdk.Stat(path)
	if path != "" && err != nil {
		return nil, coverage, err
	}
	selection := sdk.Selection{Path: path, Exclude: finding.Vendored, SkipVCS: true, NamesOnly: true}
	// A build or a backup would repeat the project's findings.
	selection.SkipArchives = true
	if err == nil && entry.Kind != sdk.KindFolder { // a file that was asked for may have any name
		isDockerfile := check.IsDockerfile(path)
		if !isDockerfile {
			_, err = dockerfileish.Count(scan.Options{Selection: selection}, func([]byte, int64) { isDockerfile = true })
		}
		return []candidate{{entry.Path, isDockerfile && !check.IsYAML(path)}}, coverage, err
	}

	selection.Glob = "*dockerfile*,*containerfile*"
	listed, err := sdk.Walk(selection, func(e sdk.Entry) bool {
		if e.Kind != sdk.KindFolder && check.IsDockerfile(e.Path) {
			files = append(files, candidate{e.Path, true})
		}
		return true
	})
	if err != nil {
		return nil, coverage, err
	}
	selection.Glob = yamlFiles
	coverage, err = relevantYAML.Count(scan.Options{Selection: selection}, func(path []byte, _ int64) {
		files = append(files, candidate{path: string(path)})
	})
	coverage.TimedOut = coverage.TimedOut || listed.TimedOut
	return files, coverage, err
}

func main() {}
