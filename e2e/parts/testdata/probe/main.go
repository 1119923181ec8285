// Command probe is a module that reports what its parts and its preparing run can do.
package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"cordon/modules/sdk"
)

const osv = sdk.Data("osv")

type args struct {
	Pieces string `json:"pieces,omitempty"`
	Hold   bool   `json:"hold,omitempty"`
}

func init() {
	sdk.Tool("in_parts", "Do each piece in a part.", inParts)
	sdk.Tool("show_index", "Show the index.", showIndex)
	osv.Prepare(prepare)
}

func main() {}

var held []byte

func work(piece []byte) ([]byte, error) {
	switch verb, rest, _ := strings.Cut(string(piece), ":"); verb {
	case "read":
		return sdk.ReadText(rest, 100)
	case "crash":
		panic("as asked")
	case "hold":
		held = make([]byte, 150<<20)
		time.Sleep(200 * time.Millisecond)
	case "slow":
		time.Sleep(200 * time.Millisecond)
	case "spin":
		for {
			held = held[:0]
		}
	}
	return piece, nil
}

func inParts(a args) (sdk.Text, error) {
	var out []byte
	job := sdk.NewJob(work, func(piece, outcome []byte, err error) bool {
		out = fmt.Appendf(out, "%s%s;", outcome, sdk.CodeOf(err))
		return string(piece) != "last"
	})
	if a.Hold {
		held = make([]byte, 150<<20)
	}
	for _, piece := range sdk.List(a.Pieces) {
		job.Add([]byte(piece))
	}
	job.Finish()
	return out, nil
}

// prepare copies the set's one file, and notes what else it could reach.
func prepare(index io.Writer) error {
	f, err := osv.Open("a.txt")
	if err != nil {
		return err
	}
	text, err := f.ReadAll(100)
	if string(text) == "slow" {
		time.Sleep(1500 * time.Millisecond)
	}
	_, rootErr := sdk.ReadText("a.txt", 100)
	_, policyErr := sdk.Policy()
	_, feedsErr := sdk.Data("feeds").Open("a.txt")
	fmt.Fprintf(index, "%s; %v; %v; %v", text, rootErr, policyErr, sdk.CodeOf(feedsErr))
	return err
}

func showIndex(args) (sdk.Text, error) {
	index, err := osv.Index()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(index)
}
