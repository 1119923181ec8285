// Command inspect is the module behind inspect_file. It takes every file for
// malware that was built to break its parsers.
package main

import (
	"errors"
	"io"

	"cordon/modules/sdk"
)

type args struct {
	Path   string `json:"path"`
	View   string `json:"view" enum:"summary,imports,strings" default:"summary"`
	Filter string `json:"filter,omitempty" help:"Text in an import or string"`
	Offset int    `json:"offset,omitempty" paging:"true"`
	Resume string `json:"resume,omitempty" default:"none"`
}

func init() {
	sdk.Tool("inspect_file",
		"Answer any question about one suspicious file: real type, size, signature, packing, compile time, imports.",
		inspect)
}

func main() {}

func inspect(a args) (sdk.Text, error) {
	result, err := sdk.NewResult(a.Offset)
	if err != nil {
		return nil, err
	}
	f, err := sdk.Open(a.Path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	switch a.View {
	case "imports":
		return listImports(result, f, a)
	case "strings":
		return listStrings(result, f, a)
	}
	if a.Filter != "" {
		result.Note = "filter was not used: it is for view=strings and view=imports"
	}
	return summarise(result, f)
}

// timely ends any parser's work when time is short, and says so in the result, whatever the parser makes of it.
type timely struct {
	file   io.ReaderAt
	result *sdk.Result
}

var errOutOfTime = errors.New("time ran out")

func (t timely) ReadAt(p []byte, offset int64) (n int, err error) {
	if sdk.TimeIsShort() {
		return 0, t.expire()
	}
	n, err = t.file.ReadAt(p, offset)
	if sdk.CodeOf(err) == sdk.Timeout {
		return n, t.expire()
	}
	return n, err
}

func (t timely) expire() error {
	t.result.Incomplete("stopped at the time limit, so there may be more; raise limits.call_seconds")
	return errOutOfTime
}
