package sweep_test

import (
	"fmt"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/sdktest"
	"cordon/modules/sdk/sweep"
)

// A sweep stops by itself when time is short, and then puts a resume in the result.
func ExampleSweep_Run() {
	type args struct {
		Path   string `json:"path,omitempty"`
		Resume string `json:"resume,omitempty"`
	}
	type totals struct {
		Lines int `json:"lines"`
	}
	isLog := func(path string) bool { return strings.HasSuffix(path, ".log") }
	sdk.Tool("count_lines", "Count the lines of logs.", func(a args) (sdk.Text, error) {
		result, err := sdk.NewResult(0)
		if err != nil {
			return nil, err
		}
		s, err := sweep.New(result, a.Path, a.Resume)
		if err != nil {
			return nil, err
		}
		var total totals
		err = s.Run(isLog, func() error {
			file, err := sdk.OpenText(s.At.Path)
			if err != nil {
				return err
			}
			defer file.Close()
			s.Lines(file, func(sweep.Line) { total.Lines++ })
			return nil
		})
		if err != nil {
			return nil, err
		}
		return result.Object(total)
	})

	host := sdktest.New()
	host.Files = map[string]string{"a.log": "one\ntwo\n", "old/b.log": "three\n"}
	fmt.Println(host.Call("count_lines", `{}`))
	// Output: {"lines":3} <nil>
}
