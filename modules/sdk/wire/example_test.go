package wire_test

import (
	"fmt"

	"cordon/modules/sdk/wire"
)

// Values are taken in the order in which they were added.
func Example() {
	var w wire.Writer
	w.Text("auth.log")
	w.Int(42)
	sent := w.Data

	r := wire.Reader{Data: sent}
	fmt.Println(r.Text(), r.Int())
	// Output: auth.log 42
}
