package record_test

import (
	"fmt"

	"cordon/modules/sdk"
	"cordon/modules/sdk/record"
	"cordon/modules/sdk/sdktest"
)

// A pattern's named groups are the fields that a caller can filter and group by.
func ExampleAsk() {
	doors := record.Pattern(`(?P<user>\w+) (?P<action>opened|closed)`)
	sdk.Tool("query_doors", "List or count uses of a door.", func(a record.Args) (sdk.Text, error) {
		return record.Ask(a, doors, "user")
	})

	host := sdktest.New()
	host.Files["door.log"] = "guard opened\nguard closed\n"
	fmt.Println(host.Call("query_doors", `{"path":"door.log","where":"action=closed"}`))
	// Output: {"records":2,"matched":1,"columns":["user","ref"],"rows":[["guard","door.log#2"]]} <nil>
}
