package sdk_test

import (
	"bufio"
	"fmt"
	"strings"

	"cordon/modules/sdk"
	"cordon/modules/sdk/sdktest"
)

// A tool's schema comes from its argument struct. A module registers it in init;
// its tests call it through sdktest.
func ExampleTool() {
	type args struct {
		Name  string `json:"name" help:"Whom to greet"`
		Style string `json:"style" enum:"plain,loud" default:"plain"`
	}
	sdk.Tool("greet", "Greet someone.", func(a args) (sdk.Text, error) {
		if a.Style == "loud" {
			a.Name = strings.ToUpper(a.Name)
		}
		return sdk.Text("Hello, " + a.Name), nil
	})

	fmt.Println(sdktest.New().Call("greet", `{"name":"world"}`))
	// Output: Hello, world <nil>
}

// A tool passes the host's errors on, since they tell the model what to try instead.
func ExampleHash() {
	host := sdktest.New()
	host.Files["hello.txt"], host.Files[".env"], host.Withheld[".env"] = "hello\n", "", true

	digests, _ := sdk.Hash("hello.txt", "md5")
	fmt.Println(digests.MD5, digests.Bytes)
	_, err := sdk.Hash(".env", "md5")
	fmt.Println(sdk.CodeOf(err))
	// Output:
	// b1946ac92492d2347c6235b4d2611184 6
	// denied
}

// Each read is a host call, so small reads go through a buffer.
func ExampleOpenText() {
	sdktest.New().Files["hosts"] = "127.0.0.1 localhost\n# a comment\n"

	file, err := sdk.OpenText("hosts")
	if err != nil {
		panic(err)
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		fmt.Printf("%q\n", lines.Text())
	}
	fmt.Println(lines.Err())
	// Output:
	// "127.0.0.1 localhost"
	// "# a comment"
	// <nil>
}

// A tool that walks a tree returns one page of rows, and says what it left out.
func ExampleWalk() {
	type args struct {
		Path   string `json:"path,omitempty"`
		Offset int    `json:"offset,omitempty" paging:"true"`
	}
	type totals struct {
		Scripts int `json:"scripts"`
	}
	sdk.Tool("list_scripts", "List shell scripts.", func(a args) (sdk.Text, error) {
		result, err := sdk.NewResult(a.Offset)
		if err != nil {
			return nil, err
		}
		var scripts []string
		coverage, err := sdk.Walk(sdk.Selection{Path: a.Path}, func(e sdk.Entry) bool {
			if e.Kind == sdk.KindFile && strings.HasSuffix(e.Path, ".sh") {
				scripts = append(scripts, e.Path)
			}
			return true
		})
		if err != nil {
			return nil, err
		}
		result.Skip(coverage)
		return result.List(totals{len(scripts)}, "paths", len(scripts), func(i int) any { return scripts[i] })
	})

	host := sdktest.New()
	host.Files = map[string]string{"build.sh": "", "ci/lint.sh": "", "ci/test.sh": "", "README": ""}
	host.Limits.ResultBytes = 80
	fmt.Println(host.Call("list_scripts", `{}`))
	fmt.Println(host.Call("list_scripts", `{"offset":2}`))
	// Output:
	// {"scripts":3,"paths":["build.sh","ci/lint.sh"],"next_offset":2} <nil>
	// {"scripts":3,"paths":["ci/test.sh"]} <nil>
}

// A test answers any other host function itself.
func ExampleProcesses() {
	sdktest.Handle(sdktest.New(), "system_processes", func(struct{}) (none sdk.Listing[sdk.Process], err error) {
		return none, sdk.Errorf(sdk.Denied, "host queries are switched off")
	})

	_, err := sdk.Processes()
	fmt.Println(err)
	// Output: denied: host queries are switched off
}
